"""Learning the Gaussian process's kernel: the most probable parameters, given the results and log-normal priors."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.linalg import block_diag, lapack
from scipy.optimize import minimize

from mixwright.core.models.gaussian_process_cells import Cells
from mixwright.core.models.gaussian_process_kernel import AGE_PARAMETERS, PARTS, age_likeness

BLOCK = 450  # cells; blocks are taken as independent, so that the cost grows in step with the data
NOISE = 0.03
JITTER = 1e-4


@dataclass(frozen=True, eq=False)
class Kernel:
    ages: np.ndarray  # parts × age parameters
    weights: np.ndarray  # parts × inputs
    noise: float

    @classmethod
    def from_logs(cls, logs: np.ndarray) -> Self:
        parts = np.exp(logs[:-1]).reshape(len(PARTS), -1)
        return cls(parts[:, :AGE_PARAMETERS], parts[:, AGE_PARAMETERS:], float(np.exp(logs[-1])))

    def noise_of(self, cells: Cells) -> np.ndarray:
        return self.noise / cells.count + JITTER


def learn_kernel(cells: Cells, steps: int) -> Kernel:
    centre, spread = _prior(cells.recipes.shape[1])
    costs = [block_cost(block) for block in cells.neighbourhoods(BLOCK)]

    def cost(scores: np.ndarray) -> tuple[float, np.ndarray]:
        """In units of the prior's spread, which conditions the search."""
        kernel = Kernel.from_logs(centre + spread @ scores)
        values, gradients = zip(*(each(kernel) for each in costs), strict=True)
        return sum(values) + scores @ scores / 2, sum(gradients) @ spread + scores

    found = minimize(
        cost,
        np.zeros(len(centre)),
        jac=True,
        method="L-BFGS-B",
        options={"maxfun": steps, "maxiter": steps},
    )
    return Kernel.from_logs(centre + spread @ found.x)


def _prior(width: int) -> tuple[np.ndarray, np.ndarray]:
    """The mean of the log parameters, and a square root of their covariance."""
    medians = [[part.level, part.growth, part.bend, 0.3, *[part.weight / width] * width] for part in PARTS]
    ages = np.diag([0, 1.5, 1.5, 1]) ** 2 + 1.5**2 * np.outer([1, 1, 1, 0], [1, 1, 1, 0])
    weights = np.eye(width) + 1
    return np.log(np.append(medians, NOISE)), np.linalg.cholesky(block_diag(*[ages, weights] * len(PARTS), 1.5**2))


def block_cost(cells: Cells) -> Callable[[Kernel], tuple[float, np.ndarray]]:
    """The negative log likelihood of these cells, and its gradient by the log parameters."""
    likenesses = [part.within(cells.recipes.astype(np.float32)) for part in PARTS]
    by_knot, by_recipe = cells.by_knot.astype(np.float32), cells.by_recipe
    repeats, squares = (cells.count - 1).sum(), cells.squares.sum()

    def cost(kernel: Kernel) -> tuple[float, np.ndarray]:
        parts, covariance = [], np.diag(kernel.noise_of(cells))
        for likeness, ages, weights in zip(likenesses, kernel.ages, kernel.weights, strict=True):
            of_recipes, pullback = likeness(weights.astype(np.float32))
            of_knots = age_likeness(cells.knots, ages)
            recipe_factor = of_recipes.take(cells.recipe, axis=1).take(cells.recipe, axis=0)
            age_factor = by_knot @ of_knots[:3].sum(axis=0, dtype=np.float32) @ by_knot.T
            covariance += recipe_factor * age_factor
            parts.append((recipe_factor, age_factor, of_knots, pullback))
        root, failed = lapack.dpotrf(covariance.T, lower=True, overwrite_a=True)
        if failed:
            return 1e12, np.zeros(kernel.ages.size + kernel.weights.size + 1)
        solved = lapack.dpotrs(root, cells.mean, lower=True)[0]
        value = cells.mean @ solved / 2 + np.log(root.diagonal()).sum()
        inverse = lapack.dpotri(root, lower=True, overwrite_c=True)[0].astype(np.float32)
        inverse += np.tril(inverse, -1).T
        solved = solved.astype(np.float32)
        pull = (inverse.T - np.outer(solved, solved)) / 2
        gradient = []
        for recipe_factor, age_factor, of_knots, pullback in parts:
            gradient.append((of_knots * (by_knot.T @ (pull * recipe_factor) @ by_knot)).sum(axis=(1, 2)))
            gradient.append(pullback(by_recipe @ (by_recipe @ (pull * age_factor)).T))
        noise = kernel.noise + JITTER
        value += (squares / noise + repeats * np.log(noise)) / 2
        by_noise = (pull.diagonal() / cells.count).sum() + (repeats - squares / noise) / (2 * noise)
        return value, np.concatenate([*gradient, [kernel.noise * by_noise]])

    return cost
