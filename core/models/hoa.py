"""Horse herd optimisation (HOA): a search for the lowest cost within a box.

The printed velocities push the horses into the bounds, and do not converge. Here a horse grazes towards its own
best place and roams on the scale of the box, so the search favours no point, wherever the origin lies.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

GRAZING = 1.5
REDUCTION = 0.99  # of the velocity, per iteration
TOP_SPEED = 0.1  # of the box's side, per iteration
AGE_LIMITS = (0.1, 0.3, 0.6)  # the ranks, as shares of the herd, at which the classes α, β and γ end
BEHAVIOUR = np.array(
    [  # hierarchy, sociability, imitation, defence, roaming
        [1.5, 0.0, 0.0, -0.5, 0.0],  # α
        [0.9, 0.2, 0.0, -0.2, 0.0],  # β
        [0.5, 0.1, 0.3, -0.1, 0.05],  # γ
        [0.0, 0.0, 0.3, 0.0, 0.1],  # δ
    ]
)


@dataclass(frozen=True, eq=False)
class Herd:
    """The best place that each horse has found, best horse first. Leading axes are those of the bounds."""

    positions: np.ndarray  # (..., horses, variables)
    costs: np.ndarray  # (..., horses)

    @property
    def best(self) -> np.ndarray:
        return self.positions[..., 0, :]

    @property
    def cost(self) -> np.ndarray:
        return self.costs[..., 0]


def minimise(
    cost: Callable[[np.ndarray], np.ndarray],
    lower: ArrayLike,
    upper: ArrayLike,
    *,
    horses: int = 50,
    iterations: int = 150,
    start: np.ndarray | None = None,
    seed: int | np.random.Generator = 0,
) -> Herd:
    """Run one herd, or one for each leading index of bounds shaped (..., variables).

    `cost` takes all positions at once, (..., horses, variables), and returns (..., horses); NaN counts as the worst.
    `start`, (..., some, variables), places the first horses.
    """
    rng = np.random.default_rng(seed)
    low, high = np.broadcast_arrays(np.asarray(lower, float)[..., None, :], np.asarray(upper, float)[..., None, :])
    side = high - low
    shape = (*side.shape[:-2], horses, side.shape[-1])
    position = low + side * rng.random(shape)
    if start is not None:
        position[..., : start.shape[-2], :] = np.clip(start[..., :horses, :], low, high)

    behaviour = BEHAVIOUR[np.searchsorted(AGE_LIMITS, np.arange(horses) / horses, side="right")]
    # Weights over the ranks that give the herd's mean, and the means of its best tenth and its worst fifth.
    ranks = np.arange(horses)
    groups = np.array([ranks >= 0, ranks < 0.1 * horses, ranks[::-1] < 0.2 * horses], float)
    groups /= groups.sum(axis=1, keepdims=True)

    own_best, own_cost = position, np.full(shape[:-1], np.inf)
    for iteration in range(iterations + 1):
        found = cost(position)
        better = found < own_cost
        own_best, own_cost = np.where(better[..., None], position, own_best), np.where(better, found, own_cost)
        rank = own_cost.argsort(axis=-1, kind="stable").argsort(axis=-1)
        if iteration == iterations:
            break
        by_rank = np.moveaxis(groups[:, rank], 0, -2)
        leader = (rank == 0)[..., None, :] @ own_best
        targets = np.concatenate([leader, by_rank @ position], axis=-2)
        urges = behaviour[rank]
        pulls = rng.random((*shape[:-1], 4, shape[-1])) * (targets[..., None, :, :] - position[..., None, :])
        velocity = (
            GRAZING * rng.uniform(0.95, 1.05, shape) * (own_best - position)
            + (urges[..., None, :4] @ pulls)[..., 0, :]
            + urges[..., 4:] * rng.uniform(-1, 1, shape) * side * (1 - iteration / iterations) ** 2
        )
        step = np.clip(REDUCTION**iteration * velocity, -TOP_SPEED * side, TOP_SPEED * side)
        position = np.clip(position + step, low, high)

    order = rank.argsort(axis=-1)
    return Herd(np.take_along_axis(own_best, order[..., None], -2), np.take_along_axis(own_cost, order, -1))
