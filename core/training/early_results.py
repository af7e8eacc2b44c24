"""A strength curve redrawn through measured results."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from mixwright.core.data.mixes import number_rows
from mixwright.core.data.roles import Role
from mixwright.core.training.gain import Gain, Steps
from mixwright.core.training.loads import Pools
from mixwright.core.training.tested import Tested

NEARNESS = 4  # the power by which a result's weight falls with its distance in log age


@dataclass(frozen=True, eq=False)
class Curves:
    tested: Tested
    strength: Callable[[pd.DataFrame], np.ndarray]

    def anchors(self, known: pd.DataFrame, pools: Pools) -> pd.DataFrame:
        """Each pool's mean `measured` and `predicted` strength at each `age`.

        The data says nothing about gain outside the tested ages, so ACI 209 carries such a result to the nearest of
        them. `carried` is the logarithm of its factor.
        """
        true_ages = self.tested.ages_of(known)
        ages = true_ages.clip(*self.tested.usual_ages[[0, -1]])
        factors = _aci_209(ages) / _aci_209(true_ages)
        results = {
            "true_age": true_ages,
            "age": ages,
            "carried": np.abs(np.log(factors)),
            "measured": known[self.tested.schema.target].to_numpy(float) * factors,
            "predicted": self.strength(self._at(known, np.arange(len(known)), ages)),
        }
        pooled = pd.DataFrame(results).iloc[pools.members["row"]].assign(pool=pools.members["pool"].to_numpy())
        return pooled.groupby(["pool", "true_age"], as_index=False).mean()

    def update(
        self, table: pd.DataFrame, predicted: np.ndarray, pools: np.ndarray, anchors: pd.DataFrame, gain: Gain
    ) -> np.ndarray:
        """Each row's strength, given its pool's anchors.

        The whole curve is forecast at the usual ages and read off in between, so that it never falls with age and a
        row's number does not depend on which other rows were asked for.
        """
        schema, knots = self.tested.schema, self.tested.usual_ages
        others = [pd.factorize(table[c.name])[0] for c in schema.inputs if c.role is not Role.AGE]
        curve_of_row = number_rows(np.column_stack([pools, *others]))
        firsts = np.unique(curve_of_row, return_index=True)[1]
        grid = self._at(table, firsts.repeat(len(knots)), np.tile(knots, len(firsts)))
        plain = self.strength(grid).reshape(-1, len(knots))

        links = pd.DataFrame({"curve": np.arange(len(firsts)), "pool": pools[firsts]}).merge(anchors, on="pool")
        curve, ages = links["curve"].to_numpy(), links["age"].to_numpy()
        starts = self._at(table, firsts[curve], ages)
        expected = self.strength(starts)
        # The model's own ratio bridges any difference in weights, curing or shape between a result and the row.
        known = links["measured"].to_numpy() * (expected + 1) / (links["predicted"].to_numpy() + 1)
        cells = curve[:, None] * len(knots) + np.arange(len(knots))
        per_link = (ages, known, expected, knots, plain[curve], self.tested.space.thinness(starts))
        shaped = (values if values is knots or values.ndim == 2 else values[:, None] for values in per_link)
        steps = Steps(*(np.broadcast_to(values, cells.shape).ravel() for values in (*shaped, cells)))
        curves = _merge(gain.forecast(steps, schema, grid).reshape(cells.shape), knots / ages[:, None], curve)

        place = np.interp(np.log(self.tested.ages_of(table)), np.log(knots), np.arange(len(knots)))
        below, above = np.floor(place).astype(int), np.ceil(place).astype(int)
        low, high = curves[curve_of_row, below], curves[curve_of_row, above]
        # Beyond the tested ages the curve keeps the model's own shape.
        growth = (predicted + 1) / (plain[curve_of_row, below] + 1)
        is_beyond = (self.tested.ages_of(table) < knots[0]) | (self.tested.ages_of(table) > knots[-1])
        return np.where(is_beyond, low * growth, low + (high - low) * (place - below))

    def _at(self, table: pd.DataFrame, rows: np.ndarray, ages: np.ndarray) -> pd.DataFrame:
        picked = table.iloc[rows].reset_index(drop=True)
        return picked.assign(**{self.tested.age_name: ages}) if self.tested.age_name else picked


def nearest_anchors(pools: np.ndarray, ages: np.ndarray, anchors: pd.DataFrame) -> pd.DataFrame:
    """For each row, the anchor of its pool that is nearest in log age."""
    rows = pd.DataFrame({"pool": pools, "asked": np.log(ages)}).sort_values("asked")
    tested = anchors.assign(log_age=np.log(anchors["true_age"])).sort_values("log_age")
    found = pd.merge_asof(rows, tested, left_on="asked", right_on="log_age", by="pool", direction="nearest")
    return found.set_axis(rows.index).sort_index()


def _merge(forecasts: np.ndarray, age_ratios: np.ndarray, curve: np.ndarray) -> np.ndarray:
    """Curves × knots, from a forecast per anchor and knot. Where results disagree, the later and lower one holds."""
    rising = np.where(age_ratios > 1, np.maximum.accumulate(forecasts, axis=1), forecasts)
    weights = (np.abs(np.log(age_ratios)) + 0.1) ** -NEARNESS
    starts = np.flatnonzero(np.diff(curve, prepend=-1))
    means = np.add.reduceat(weights * rising, starts) / np.add.reduceat(weights, starts)
    return np.minimum.accumulate(means[:, ::-1], axis=1)[:, ::-1]


def _aci_209(ages: np.ndarray) -> np.ndarray:
    return ages / (4 + 0.85 * ages)
