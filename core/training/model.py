"""A trained model: a strength for each row, with how far to trust it."""

from dataclasses import dataclass, replace
from functools import cached_property
from os import PathLike

import numpy as np
import pandas as pd

from mixwright.core.data.rows import Rows, read_rows
from mixwright.core.data.schema import Schema
from mixwright.core.models.registry import MODELS
from mixwright.core.plain import Arrays, Frame, Scalar
from mixwright.core.training.early_results import pool
from mixwright.core.training.fitting import bounded_strength, ceiling
from mixwright.core.training.intervals import FEWEST_GROUPS, Calibration
from mixwright.core.training.range_warnings import RangeCheck
from mixwright.core.training.tested import Tested

Source = str | PathLike[str] | pd.DataFrame | Rows


@dataclass(frozen=True, eq=False)
class Model:
    key: str
    settings: dict[str, Scalar]  # as fitted
    arrays: Arrays
    tuning: Frame  # each point of the grid, with its inner RMSE
    tested: Tested
    by_mix: Calibration | None = None
    by_source: Calibration | None = None

    @property
    def title(self) -> str:
        return MODELS[self.key].title

    @property
    def schema(self) -> Schema:
        return self.tested.schema

    @property
    def fingerprint(self) -> str:
        return self.tested.fingerprint

    @property
    def ranges(self) -> pd.DataFrame:
        return self.tested.ranges

    @property
    def interval_note(self) -> str:
        count = self.tested.mix_count
        if count < FEWEST_GROUPS:
            return f"No intervals: {count} mixes are too few to calibrate them. At least {FEWEST_GROUPS} are needed."
        if self.by_mix is None:
            return "No intervals: this model was trained without calibration."
        if self.by_source is None:
            return f"Intervals are calibrated on {count} held-out mixes, and hold for new mixes of the same materials."
        return (
            "Intervals are calibrated on held-out sources, so they allow for a new laboratory's materials. A row that "
            "names a known source, or whose materials you say are the same, gets the narrower interval for a new mix."
        )

    def predict(
        self, rows: Source, *, known: Source | None = None, confidence: float = 0.9, same_materials: bool = False
    ) -> pd.DataFrame:
        return self._assess(rows, known, None, confidence, same_materials).drop(columns="basis")

    def forecast(
        self, rows: Source, *, required: float | None = None, confidence: float = 0.9, same_materials: bool = False
    ) -> pd.DataFrame:
        rows = read_rows(rows, self.schema)
        return self._assess(rows, rows, required, confidence, same_materials)

    def chance(
        self, rows: Source, required: float, *, known: Source | None = None, same_materials: bool = False
    ) -> np.ndarray:
        return self._assess(rows, known, required, 0.9, same_materials)["chance"].to_numpy()

    def strength(self, table: pd.DataFrame) -> np.ndarray:
        return bounded_strength(self.key, self.arrays, self.schema, table, self.ceiling)

    def interval(
        self, table: pd.DataFrame, confidence: float = 0.9, same_materials: bool = False
    ) -> tuple[np.ndarray, np.ndarray]:
        predicted = self.strength(table)
        lower, upper, _ = self._bounds(table, predicted, np.zeros(len(table)), confidence, same_materials, 0)
        return lower, upper

    def is_outside(self, table: pd.DataFrame) -> np.ndarray:
        return self._range_check.is_outside(table)

    def nearest(self, table: pd.DataFrame, count: int) -> np.ndarray:
        space = self.tested.space
        return space.first_rows[space.neighbours(space.locate(table), count)[1]]

    def nearest_results(self, row: pd.DataFrame, count: int = 5) -> pd.DataFrame:
        mixes = self.tested.mixes
        return self.tested.table.iloc[
            np.concatenate([np.flatnonzero(mixes == mixes[r]) for r in self.nearest(row, count)[0]])
        ]

    @cached_property
    def ceiling(self) -> float:
        return ceiling(self.tested.strength)

    @cached_property
    def _range_check(self) -> RangeCheck:
        return RangeCheck(self.tested)

    def _bounds(self, table, predicted, shift, confidence, same, required):  # type: ignore
        if self.by_mix is None:
            return (np.full(len(table), np.nan),) * 3
        thin = self.tested.space.thinness(table)
        belief = self.by_mix.belief(predicted, thin)
        belief = replace(belief, scale=belief.scale * np.where(shift == 0, 1, 0.6))
        return (*belief.interval(confidence), belief.chance(required))

    def _assess(self, source, known, required, confidence, same):  # type: ignore
        rows = read_rows(source, self.schema)
        predicted, shift = self.strength(rows.table), np.zeros(len(rows.table))
        if known is not None and self.schema.target in (results := read_rows(known, self.schema).table):
            results = results.dropna(subset=self.schema.target)
            mine, theirs = pool(self.schema, rows.table, results)
            residuals = pd.Series(
                np.sqrt(results[self.schema.target].to_numpy(float)) - np.sqrt(self.strength(results))
            )
            shift = 0.85 * residuals.groupby(theirs).mean().reindex(mine).fillna(0).to_numpy()
            predicted = np.maximum(np.sqrt(predicted) + shift, 0) ** 2
        lower, upper, chance = self._bounds(rows.table, predicted, shift, confidence, same, required or 0)
        warning = [
            f"{a} {b}".strip() for a, b in zip(rows.warnings, self._range_check.warnings(rows.table), strict=True)
        ]
        out = {
            "predicted": predicted,
            "lower": lower,
            "upper": upper,
            "warning": warning,
            "basis": np.where(shift == 0, "", "Updated"),
        }
        return pd.DataFrame(out | ({} if required is None else {"chance": chance}), index=rows.original.index)
