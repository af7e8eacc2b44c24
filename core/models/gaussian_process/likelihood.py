"""Learning the Gaussian process's kernel: the most probable parameters, given the results and log-normal priors."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.linalg import block_diag, lapack
from scipy.optimize import minimize

from mixwright.core.models.gaussian_process.cells import Cells
from mixwright.core.models.gaussian_process.kernel import PARTS, Trend, age_likeness, rank_marks

BLOCK = 400  # cells; blocks count as independent, so that the cost grows in step with the data
AGE_WEIGHT = 1.0
LEADING = 8  # times the usual prior weight, in the trend
NOISE = 0.03
JITTER = 1e-4
REACH = 9.0  # no log parameter strays further from its prior, so that no trial step overflows


@dataclass(frozen=True, eq=False)
class Kernel:
    ages: np.ndarray  # parts × the parameters of `age_likeness`
    weights: np.ndarray  # parts × inputs
    noise: float
    marks: np.ndarray

    @classmethod
    def from_logs(cls, logs: np.ndarray, marks: np.ndarray) -> Self:
        ages, weights = np.hsplit(np.exp(logs[:-1]).reshape(len(PARTS), -1), [-len(marks)])
        return cls(ages, weights, float(np.exp(logs[-1])), marks)

    def noise_of(self, cells: Cells) -> np.ndarray:
        return self.noise / cells.count + JITTER

    def covariance(self, these: Cells, those: Cells) -> np.ndarray:
        covariance = np.zeros((len(these), len(those)))
        for part, ages, weights in zip(PARTS, self.ages, self.weights, strict=True):
            views = part.view(these.recipes, self.marks), part.view(those.recipes, self.marks)
            term = these.by_knot @ age_likeness(these.knots, ages)[0] @ those.by_knot.T
            term *= part.between(*views, weights).take(those.recipe, axis=1).take(these.recipe, axis=0)
            covariance += term
        return covariance


def learn_kernel(cells: Cells, leading: Sequence[int], steps: int) -> Kernel:
    """The inputs in `leading` are expected to matter most."""
    marks = rank_marks(cells.recipes)
    centre, spread = _prior(len(marks), leading)
    costs = [block_cost(block, marks) for block in cells.neighbourhoods(BLOCK)]

    def kernel_at(scores: np.ndarray) -> tuple[Kernel, np.ndarray]:
        """Scores are in units of the prior's spread, which conditions the search."""
        shares = np.tanh(spread @ scores / REACH)
        return Kernel.from_logs(centre + REACH * shares, marks), 1 - shares**2

    def cost(scores: np.ndarray) -> tuple[float, np.ndarray]:
        kernel, slope = kernel_at(scores)
        values, gradients = zip(*(each(kernel) for each in costs), strict=True)
        return sum(values) + scores @ scores / 2, (sum(gradients) * slope) @ spread + scores

    limits = {"maxfun": steps, "maxiter": steps}
    return kernel_at(minimize(cost, np.zeros(len(centre)), jac=True, method="L-BFGS-B", options=limits).x)[0]


def _prior(width: int, leading: Sequence[int]) -> tuple[np.ndarray, np.ndarray]:
    """The mean of the log parameters, and a square root of their covariance."""
    medians = []
    for part in PARTS:
        weights = np.full(width, part.weight / width)
        weights[list(leading)] *= LEADING if isinstance(part, Trend) else 1
        medians += [part.level, part.growth, part.bend, AGE_WEIGHT, *weights]
    # A part's three variances rise and fall together in some measure, and so do its weights.
    of_ages = block_diag(1.5**2 + np.diag([0, 0.7, 0.7]) ** 2, 1)
    of_weights = 1 + 0.8**2 * np.eye(width)
    return np.log([*medians, NOISE]), np.linalg.cholesky(block_diag(*[of_ages, of_weights] * len(PARTS), 1.5**2))


def block_cost(cells: Cells, marks: np.ndarray) -> Callable[[Kernel], tuple[float, np.ndarray]]:
    """The negative log likelihood of these cells, and its gradient by the log parameters."""
    # Single precision halves the time, and is ample for all but the factorisation.
    likenesses = [part.within(part.view(cells.recipes, marks).astype(np.float32)) for part in PARTS]
    by_knot, by_recipe = cells.by_knot.astype(np.float32), cells.by_recipe

    def cost(kernel: Kernel) -> tuple[float, np.ndarray]:
        parts, covariance = [], np.diag(kernel.noise_of(cells))
        for likeness, ages, weights in zip(likenesses, kernel.ages, kernel.weights, strict=True):
            of_recipes, pullback = likeness(weights.astype(np.float32))
            of_knots, slopes = age_likeness(cells.knots, ages)
            recipe_factor = of_recipes.take(cells.recipe, axis=1).take(cells.recipe, axis=0)
            age_factor = by_knot @ of_knots.astype(np.float32) @ by_knot.T
            covariance += recipe_factor * age_factor
            parts.append((recipe_factor, age_factor, slopes, pullback))
        root, failed = lapack.dpotrf(covariance.T, lower=True, overwrite_a=True)
        if failed:  # a step too far, from which the search backs off
            return 1e3 * len(cells), np.zeros(kernel.ages.size + kernel.weights.size + 1)
        solved = lapack.dpotrs(root, cells.mean, lower=True)[0]
        value = cells.mean @ solved / 2 + np.log(root.diagonal()).sum()

        inverse = lapack.dpotri(root, lower=True, overwrite_c=True)[0].astype(np.float32).T
        pull = (inverse + np.triu(inverse, 1).T - np.outer(solved, solved).astype(np.float32)) / 2
        gradient = []
        for recipe_factor, age_factor, slopes, pullback in parts:
            gradient.append((slopes * (by_knot.T @ (pull * recipe_factor) @ by_knot)).sum(axis=(1, 2)))
            gradient.append(pullback(by_recipe @ (by_recipe @ (pull * age_factor)).T))
        return value, np.concatenate([*gradient, [kernel.noise * (pull.diagonal() / cells.count).sum()]])

    return cost
