"""How alike two results are: a sum of parts, each the likeness of their recipes times the likeness of their ages.

The product form keeps the costly work to one pass per recipe, whatever the number of ages.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from mixwright.core.data.recipe import Amount

# Maps the gradient of a cost with respect to a matrix to its gradient with respect to the log parameters behind it.
Pullback = Callable[[np.ndarray], np.ndarray]
Differentiable = Callable[[np.ndarray], tuple[np.ndarray, Pullback]]

AGE_PARAMETERS = 4
ROUNDING = 0.003  # standard deviations; a far smaller change in an input is not a change of recipe


@dataclass(frozen=True)
class Part:
    """One likeness of recipes, with a weight per input. The fields are prior medians, for a standardised target."""

    level: float  # the variance that it gives to strength at all ages
    growth: float  # and to the rate of gain
    bend: float  # and to the bends of the age curve
    weight: float  # the sum of the inputs' weights

    def between(self, these: Amount, those: np.ndarray, weights: np.ndarray) -> Amount:
        raise NotImplementedError

    def within(self, recipes: np.ndarray) -> Differentiable:
        """`between` these recipes and themselves, as a function of the weights."""
        raise NotImplementedError


class Trend(Part):
    """Straight lines, which carry a prediction beyond the tested recipes."""

    def between(self, these: Amount, those: np.ndarray, weights: np.ndarray) -> Amount:
        return 1 + these @ (those * weights).T

    def within(self, recipes: np.ndarray) -> Differentiable:
        return lambda weights: (
            self.between(recipes, recipes, weights),
            lambda gradient: weights * (gradient @ recipes * recipes).sum(axis=0),
        )


class Smooth(Part):
    """Matérn 5/2: curvature, and the interplay of materials."""

    def between(self, these: Amount, those: np.ndarray, weights: np.ndarray) -> Amount:
        return _matern(_distance(these, those, weights))

    def within(self, recipes: np.ndarray) -> Differentiable:
        def at(weights: np.ndarray) -> tuple[np.ndarray, Pullback]:
            distance = _distance(recipes, recipes, weights)

            def pullback(gradient: np.ndarray) -> np.ndarray:
                pull = gradient * _matern_slope(distance)
                return 2 * weights * (pull.sum(axis=0) @ recipes**2 - (pull @ recipes * recipes).sum(axis=0))

            return _matern(distance), pullback

        return at


class Series(Part):
    """Falls steeply with the first small difference in an input, and slowly after that.

    Mixes of one series share some quantities exactly, and also share the materials and workmanship that no column names.
    """

    def between(self, these: Amount, those: np.ndarray, weights: np.ndarray) -> Amount:
        return np.exp(-(_gaps(these, those) @ weights - np.sqrt(ROUNDING) * weights.sum()))

    def within(self, recipes: np.ndarray) -> Differentiable:
        count = len(recipes)
        gaps = (_gaps(recipes, recipes) - ROUNDING**0.5).reshape(count**2, -1).T.copy()

        def at(weights: np.ndarray) -> tuple[np.ndarray, Pullback]:
            likeness = np.exp(-weights @ gaps).reshape(count, count)
            return likeness, lambda gradient: -weights * (gaps @ (gradient * likeness).ravel())

        return at


PARTS = (
    Trend(level=0.3, growth=0.03, bend=0.06, weight=1.0),
    Smooth(level=0.3, growth=0.015, bend=0.03, weight=0.5),
    Series(level=0.1, growth=0.005, bend=0.01, weight=3.0),
)


def age_likeness(knots: np.ndarray, parameters: np.ndarray) -> np.ndarray:
    """The covariance of the ages at `knots`, as its derivatives by the four log parameters. The first three sum to it."""
    level, growth, bend, weight = parameters
    squares = weight * np.subtract.outer(knots, knots) ** 2
    distance = np.sqrt(5 * squares)
    return np.array(
        [
            np.full_like(squares, level),
            growth * np.outer(knots, knots),
            bend * _matern(distance),
            bend * _matern_slope(distance) * squares,
        ]
    )


def _gaps(these: Amount, those: np.ndarray) -> Amount:
    return np.sqrt(np.abs(these[:, None, :] - those) + ROUNDING)


def _distance(these: Amount, those: np.ndarray, weights: np.ndarray) -> Amount:
    """√5 times the weighted Euclidean distance."""
    weights = 5 * weights
    squares = (these**2 @ weights)[:, None] + those**2 @ weights - these @ (2 * those * weights).T
    return np.sqrt(np.maximum(squares, 0.0))


def _matern(distance: Amount) -> Amount:
    return (1 + distance * (1 + distance / 3)) * np.exp(-distance)


def _matern_slope(distance: np.ndarray) -> np.ndarray:
    """By the weighted squared distance."""
    return -5 / 6 * (1 + distance) * np.exp(-distance)
