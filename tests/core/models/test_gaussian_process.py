import numpy as np
import pytest
from scipy.stats import multivariate_normal
from sklearn.utils.estimator_checks import check_estimator

from mixwright.core.models import gaussian_process
from mixwright.core.models.gaussian_process import GaussianProcess
from mixwright.core.models.gaussian_process.cells import MOST_KNOTS, Cells
from mixwright.core.models.gaussian_process.kernel import PARTS, rank_marks
from mixwright.core.models.gaussian_process.likelihood import Kernel, block_cost


def law(inputs):
    return np.sin(inputs[:, 0]) + inputs[:, 1] + 0.3 * inputs[:, 2]


def made_up(recipes, seed=0):
    """Two inputs and, in the last column, three ages."""
    rng = np.random.default_rng(seed)
    inputs = np.column_stack([rng.uniform(-2, 2, (recipes, 2)).repeat(3, axis=0), np.tile([-1, 0, 1], recipes)])
    return inputs, law(inputs) + rng.normal(0, 0.05, len(inputs))


def cells_of(inputs, target, mixes=None):
    return Cells.of(inputs[:, :2], inputs[:, 2], target, np.arange(len(target)) // 3 if mixes is None else mixes)


def test_it_is_a_scikit_learn_estimator():
    check_estimator(GaussianProcess(steps=3), on_skip=None)


def test_the_cost_is_the_likelihood_of_the_kernel_that_predicts_and_its_gradient_is_right():
    cells = cells_of(*made_up(12))
    marks = rank_marks(cells.recipes)
    logs = np.random.default_rng(1).normal(-1, 0.5, len(PARTS) * 6 + 1)

    def exact(logs):
        kernel = Kernel.from_logs(logs, marks)
        covariance = kernel.covariance(cells, cells) + np.diag(kernel.noise_of(cells))
        return -multivariate_normal(cov=covariance).logpdf(cells.mean) - len(cells) / 2 * np.log(2 * np.pi)

    value, gradient = block_cost(cells, marks)(Kernel.from_logs(logs, marks))
    assert value == pytest.approx(exact(logs), abs=1e-3)
    slopes = [(exact(logs + step) - exact(logs - step)) / 2e-5 for step in 1e-5 * np.eye(len(logs))]
    assert gradient == pytest.approx(slopes, abs=1e-3)


@pytest.mark.parametrize("limits", [{}, {"BATCH": 50}, {"MOST_EXACT": 100, "BASIS": 60, "BATCH": 50}])
def test_exact_and_approximate_fits_see_through_the_noise(monkeypatch, limits):
    for name, limit in limits.items():
        monkeypatch.setattr(gaussian_process, name, limit)
    model = GaussianProcess(age_column=2, random_state=0).fit(*made_up(150))
    new, _ = made_up(100, seed=1)
    assert np.sqrt(np.mean((model.predict(new) - law(new)) ** 2)) < 0.025
    assert len(model.arrays_["recipes"]) <= limits.get("BASIS", 150)


def test_it_never_falls_with_age_even_where_the_results_do():
    inputs, _ = made_up(30)
    model = GaussianProcess(age_column=2).fit(inputs, inputs[:, 0] * inputs[:, 2])
    ages = np.linspace(-2, 2, 41)
    falling, rising = (model.predict(np.column_stack([np.full((41, 2), first), ages])) for first in (-1, 1))
    assert np.ptp(falling) == 0
    assert np.diff(rising).min() >= 0
    assert np.ptp(rising) == pytest.approx(2, abs=0.1)


def test_it_recognises_a_series_by_a_shared_quantity():
    rng = np.random.default_rng(0)
    sand, offset = rng.uniform(600, 800, 30).repeat(5), rng.normal(0, 1, 30).repeat(5)
    inputs = np.column_stack([sand, np.tile(np.arange(5), 30)])
    target, held = offset - 0.1 * inputs[:, 1], inputs[:, 1] == 2
    assert GaussianProcess().fit(inputs[~held], target[~held]).score(inputs[held], target[held]) > 0.99


def test_repeats_become_one_cell():
    cells = cells_of(np.array([[1.0, 2, 0], [1, 2, 0], [1, 2, 1]]), np.array([10.0, 20, 40]))
    assert (cells.mean.tolist(), cells.count.tolist(), len(cells.recipes)) == ([15, 40], [2, 1], 1)


@pytest.mark.parametrize("whole_recipes", [False, True])
def test_a_sample_keeps_the_rare_mixes(whole_recipes):
    mixes = np.maximum(np.arange(500) - 489, 0).repeat(3)
    sample = cells_of(*made_up(500), mixes).sample(60, np.random.default_rng(0), whole_recipes=whole_recipes)
    assert (len(sample), set(sample.mix)) == (60, set(range(11)))
    assert (len(sample.recipes) == 20) == whole_recipes


def test_neighbourhoods_hold_each_cell_once():
    cells = cells_of(*made_up(100))
    blocks = cells.neighbourhoods(70)
    assert max(map(len, blocks)) <= 70
    assert np.sort(np.concatenate([block.mean for block in blocks])) == pytest.approx(np.sort(cells.mean))


def test_any_number_of_ages_gives_few_knots_that_span_them():
    ages = np.log(np.arange(1, 400))
    cells = cells_of(np.column_stack([np.zeros((399, 2)), ages]), ages)
    assert len(cells.knots) == MOST_KNOTS
    assert cells.by_knot @ cells.knots == pytest.approx(ages)
