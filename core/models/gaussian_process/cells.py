"""Results as the Gaussian process sees them: one cell for each recipe and age."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy import sparse

MOST_KNOTS = 12


@dataclass(frozen=True, eq=False)
class Cells:
    """Sorted by recipe. An age curve is straight between the `knots`, which are tested ages."""

    recipes: np.ndarray  # distinct recipes × inputs
    knots: np.ndarray
    recipe: np.ndarray  # this and the rest: one entry per cell
    age: np.ndarray
    mix: np.ndarray
    mean: np.ndarray
    count: np.ndarray

    @classmethod
    def of(cls, inputs: np.ndarray, ages: np.ndarray, target: np.ndarray, mixes: np.ndarray) -> Self:
        recipes, recipe = np.unique(inputs, axis=0, return_inverse=True)
        tested, age = np.unique(ages, return_inverse=True)
        _, row, cell, count = np.unique(
            recipe * len(tested) + age, return_index=True, return_inverse=True, return_counts=True
        )
        mean = np.bincount(cell, target) / count
        return cls(recipes, _knots(tested), recipe[row], ages[row], mixes[row], mean, count)

    def __len__(self) -> int:
        return len(self.mean)

    def only(self, cells: np.ndarray) -> "Cells":
        cells = np.sort(cells)
        used, recipe = np.unique(self.recipe[cells], return_inverse=True)
        rest = (self.age, self.mix, self.mean, self.count)
        return Cells(self.recipes[used], self.knots, recipe, *(field[cells] for field in rest))

    def batches(self, most: int) -> list[np.ndarray]:
        return np.split(np.arange(len(self)), range(most, len(self), most))

    def sample(self, most: int, rng: np.random.Generator, *, whole_recipes: bool) -> "Cells":
        """Cells or recipes from each mix in turn, so that a plant's daily mixes cannot crowd out its rare ones."""
        if len(self) <= most:
            return self
        _, first, unit = np.unique(
            self.recipe if whole_recipes else np.arange(len(self)), return_index=True, return_inverse=True
        )
        mix, luck = self.mix[first], rng.random(len(first))
        order = np.lexsort((luck, mix))
        turn = np.empty(len(first))
        turn[order] = np.arange(len(first)) - np.searchsorted(mix[order], mix[order])
        return self.only(np.lexsort((rng.random(len(self)), rng.random(len(first))[unit], turn[unit]))[:most])

    def neighbourhoods(self, most: int) -> list["Cells"]:
        """Blocks of like recipes, of about `most` cells at most, cut across the direction of widest spread."""
        blocks = -(-len(self) // most)
        if blocks == 1 or len(self.recipes) == 1:
            return [self]
        centred = self.recipes - self.recipes.mean(axis=0)
        place = centred @ np.linalg.eigh(centred.T @ centred)[1][:, -1]
        order = np.argsort(place[self.recipe], kind="stable")
        halves = np.split(order, [len(self) * (blocks // 2) // blocks])
        return [block for half in halves for block in self.only(half).neighbourhoods(most)]

    @cached_property
    def by_knot(self) -> np.ndarray:
        """Cells × knots: the weights that interpolate each cell's age."""
        return np.column_stack([np.interp(self.age, self.knots, unit) for unit in np.eye(len(self.knots))])

    @cached_property
    def by_recipe(self) -> sparse.csr_array:
        """Recipes × cells: sums over each recipe's cells."""
        return sparse.csr_array((np.ones(len(self), np.float32), (self.recipe, np.arange(len(self)))))


def _knots(tested: np.ndarray) -> np.ndarray:
    """The tested ages, less those that lie closest to their neighbours."""
    knots = tested[np.unique(np.searchsorted(tested, np.linspace(tested[0], tested[-1], 100)))]
    while len(knots) > MOST_KNOTS:
        gaps = np.diff(knots)
        knots = np.delete(knots, 1 + np.argmin(gaps[1:] * gaps[:-1]))
    return knots
