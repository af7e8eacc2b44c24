import numpy as np
import pytest

from mixwright.core.models.hoa import minimise

LOWER, UPPER = np.full((12, 6), -100.0), np.full(6, 100.0)


def sphere(z):
    return (z**2).sum(axis=-1)


def rastrigin(z):
    return ((z / 20) ** 2 - 10 * np.cos(np.pi * z / 10) + 10).sum(axis=-1)


@pytest.mark.parametrize("optimum", [0, 60, (-90, 15, 70, -40, 95, 0)])
@pytest.mark.parametrize(("function", "share"), [(sphere, 0.001), (rastrigin, 0.7)])
def test_the_herd_beats_random_search_wherever_the_optimum_lies(function, share, optimum):
    herds = minimise(lambda x: function(x - optimum), LOWER, UPPER)
    as_many = np.random.default_rng(0).uniform(-100, 100, (12, 50 * 151, 6))
    assert np.median(herds.cost) < share * np.median(function(as_many - optimum).min(axis=1))


def test_moving_the_box_moves_the_search_with_it():
    here = minimise(sphere, LOWER[0], UPPER, iterations=20)
    there = minimise(lambda x: sphere(x - 1000), LOWER[0] + 1000, UPPER + 1000, iterations=20)
    assert there.best - 1000 == pytest.approx(here.best, abs=1e-6)


def test_each_herd_of_a_batch_finds_its_own_optimum():
    optima = np.array([[-50.0, 20], [80, 80], [0, -99]])
    herds = minimise(lambda x: sphere(x - optima[:, None]), np.full((3, 2), -100), UPPER[:2], horses=20, iterations=80)
    assert herds.best == pytest.approx(optima, abs=0.5)
    assert herds.costs == pytest.approx(np.sort(sphere(herds.positions - optima[:, None])))


def test_no_horse_leaves_the_box():
    visited = []
    herd = minimise(lambda x: visited.append(x) or x.sum(axis=-1), [1, 5, 2], [2, 5, 4], iterations=40)
    assert np.all((np.array(visited) >= [1, 5, 2]) & (np.array(visited) <= [2, 5, 4]))
    assert herd.best == pytest.approx([1, 5, 2])


def test_the_best_place_ever_visited_is_kept():
    costs = []
    herd = minimise(lambda x: costs.append(sphere(x)) or costs[-1], LOWER[0], UPPER, iterations=30)
    assert len(costs) == 31
    assert costs[0].min() > np.min(costs) == herd.cost


def test_a_start_is_kept_until_it_is_beaten():
    assert minimise(sphere, LOWER[0], UPPER, iterations=3, start=np.zeros((1, 6))).cost == 0


def test_a_place_without_a_cost_never_wins():
    herd = minimise(lambda x: np.where(x[:, 0] < 10, np.nan, sphere(x)), LOWER[0, :2], UPPER[:2])
    assert 100 <= herd.cost < 103
