"""A Gaussian process on derived inputs, whose strength never falls with age."""

from typing import Any

import numpy as np
from pydantic import Field
from scipy.linalg import cho_factor, cho_solve, cholesky

from mixwright.core.data.recipe import Amount
from mixwright.core.models.estimator import Network
from mixwright.core.models.gaussian_process_cells import Cells
from mixwright.core.models.gaussian_process_kernel import PARTS, age_likeness
from mixwright.core.models.gaussian_process_likelihood import JITTER, Kernel, learn_kernel
from mixwright.core.models.growth import CONCRETE_AWARE, DerivedSettings, age_column, growing
from mixwright.core.models.learner import Numbers, learner
from mixwright.core.plain import Arrays

MOST_FOR_KERNEL = 2000  # cells
MOST_EXACT = 3000
INDUCING = 1500
MOST_CELLS = 40_000
GAPS_AT_ONCE = 60_000  # recipes × recipes × inputs; more would leave the processor's cache


class GaussianProcessSettings(DerivedSettings):
    steps: int = Field(
        30, ge=1, le=200, title="Search steps", description="Steps spent on learning how much each input matters."
    )


class GaussianProcess(Network):
    """The prediction never falls as the input in `age_column` rises."""

    most_rows = 1_000_000

    def __init__(self, age_column: int | None = None, steps: int = 30, random_state: Any = None) -> None:
        self.age_column = age_column
        self.steps = steps
        self.random_state = random_state

    def _learn(self, inputs: np.ndarray, target: np.ndarray, mixes: np.ndarray, rng: np.random.Generator) -> Arrays:
        picks_age = (np.arange(inputs.shape[1]) == self.age_column).astype(float)
        recipe_columns = np.flatnonzero(picks_age == 0)
        cells = Cells.of(inputs[:, recipe_columns], inputs @ picks_age, target, mixes)
        kernel = learn_kernel(cells.sample(MOST_FOR_KERNEL, rng), self.steps)
        if len(cells) <= MOST_EXACT:
            basis, coefficients = cells, _solve_exactly(kernel, cells)
        else:
            basis = cells.sample(INDUCING, rng)
            coefficients = _solve_through(kernel, cells.sample(MOST_CELLS, rng), basis)
        loads = basis.by_recipe @ (coefficients[:, None] * basis.by_knot)
        curves = np.array([loads @ age_likeness(cells.knots, ages)[:3].sum(axis=0) for ages in kernel.ages])
        return {
            "picks_age": picks_age,
            "recipe_columns": recipe_columns,
            "recipes": basis.recipes,
            "weights": kernel.weights,
            "knots": cells.knots,
            "usual_knot": np.array(np.argmax(cells.count @ cells.by_knot)),
            "curves": curves,  # parts × recipes × knots
        }

    @staticmethod
    def _output(arrays: Arrays, inputs: Amount) -> Amount:
        """Starts at the most tested age, and takes only the gains of the curve on the way to the age asked for."""
        knots, usual = arrays["knots"], int(arrays["usual_knot"])
        recipes = inputs[:, arrays["recipe_columns"]]
        if isinstance(recipes, np.ndarray):
            distinct, recipe = np.unique(recipes, axis=0, return_inverse=True)
            pieces = _pieces(distinct, arrays["recipes"])
            curve = np.concatenate([_curve(arrays, piece) for piece in pieces])[recipe]
        else:
            curve = _curve(arrays, recipes)
        if len(knots) == 1:
            return curve[:, 0]
        reached = np.clip(((inputs @ arrays["picks_age"])[:, None] - knots[:-1]) / np.diff(knots), 0.0, 1.0)
        gains = np.maximum(curve[:, 1:] - curve[:, :-1], 0.0)
        return curve[:, usual] + (gains * (reached - (np.arange(len(knots) - 1) < usual))).sum(axis=1)


def _curve(arrays: Arrays, recipes: Amount) -> Amount:
    parts = zip(PARTS, arrays["weights"], arrays["curves"], strict=True)
    return sum(part.between(recipes, arrays["recipes"], weights) @ curves for part, weights, curves in parts)


def _pieces(these: np.ndarray, those: np.ndarray) -> list[np.ndarray]:
    size = GAPS_AT_ONCE // max(those.size, 1) + 1
    return np.split(these, range(size, len(these), size))


def _covariance(kernel: Kernel, these: Cells, those: Cells) -> np.ndarray:
    covariance = np.zeros((len(these), len(those)))
    for part, ages, weights in zip(PARTS, kernel.ages, kernel.weights, strict=True):
        pieces = _pieces(these.recipes, those.recipes)
        of_recipes = np.concatenate([part.between(piece, those.recipes, weights) for piece in pieces])
        of_ages = these.by_knot @ age_likeness(these.knots, ages)[:3].sum(axis=0) @ those.by_knot.T
        of_ages *= of_recipes.take(those.recipe, axis=1).take(these.recipe, axis=0)
        covariance += of_ages
    return covariance


def _solve_exactly(kernel: Kernel, cells: Cells) -> np.ndarray:
    covariance = _covariance(kernel, cells, cells)
    covariance[np.diag_indices(len(cells))] += kernel.noise_of(cells)
    return cho_solve(cho_factor(covariance.T, lower=True, overwrite_a=True), cells.mean)


def _solve_through(kernel: Kernel, cells: Cells, basis: Cells) -> np.ndarray:
    """The subset of regressors: all cells inform the coefficients of those in `basis`."""
    prior = _covariance(kernel, basis, basis) + JITTER * np.eye(len(basis))
    root = cholesky(prior, lower=True)
    gram, moment = np.zeros_like(prior), np.zeros(len(basis))
    for first in range(0, len(cells), INDUCING):
        some = cells.only(np.arange(first, min(first + INDUCING, len(cells))))
        scale = kernel.noise_of(some) ** -0.5
        design = _covariance(kernel, some, basis) * scale[:, None]
        gram += design.T @ design
        moment += (some.mean * scale) @ design
    return np.linalg.solve(gram + prior, moment)


def _learn(numbers: Numbers, settings: GaussianProcessSettings) -> Arrays:
    return GaussianProcess.learn(numbers, settings, age_column=age_column(numbers))


SPEC = growing(
    learner(
        _learn,
        GaussianProcess.evaluate,
        has_formula=True,
        title="Gaussian process",
        summary="Learns from the tested mixes most like the new one, and from the trends across all of them.",
        family=CONCRETE_AWARE,
        colour="#009E73",
        settings=GaussianProcessSettings,
    )
)
