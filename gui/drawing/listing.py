"""A table as data, for the window, the report and the workbook alike."""

import datetime
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from mixwright.gui.units import Units

PER_ROW = "per row"  # as a column's unit: each row's own, from the column called "Unit"


@dataclass(frozen=True, eq=False)
class Listing:
    """The frame's index is not shown. Its values are in core's units, and its column names carry no unit."""

    title: str
    frame: pd.DataFrame
    units: Mapping[str, str] = field(default_factory=dict)  # by column
    help: Mapping[str, str] = field(default_factory=dict)  # by column
    note: str = ""
    exact: bool = False  # show numbers as they are, not rounded to what matters in their column
    tone: Callable[[int, int], str] | None = None  # of (row, column): "good", "warning", "error", "muted" or ""
    tip: Callable[[int, int], str] | None = None
    numeric: frozenset[int] = frozenset()  # columns of text to line up as numbers
    spreads: frozenset[str] = frozenset()  # PER_ROW columns of differences: 10 °C more is 18 °F more, not 50

    def shown(self, units: Units) -> pd.DataFrame:
        """In the user's units, which the headers name."""
        frame, headers = self.frame.copy(deep=False), []
        for name in self.frame.columns:
            unit = self.units.get(name, "")
            if unit == PER_ROW:
                frame[name] = [units.show(*pair) for pair in zip(self.frame[name], self.frame["Unit"], strict=True)]
                frame[name] -= [units.show(0, own) if name in self.spreads else 0 for own in self.frame["Unit"]]
                frame["Unit"] = self.frame["Unit"].map(units.name)
            elif unit and pd.api.types.is_numeric_dtype(frame[name]):
                frame[name] = units.show(frame[name].to_numpy(), unit)
            headers.append(str(name) if unit == PER_ROW else units.label(str(name), unit))
        return frame.set_axis(headers, axis="columns")

    def formatter(self, column: pd.Series) -> Callable[[Any], str]:
        """How the cells of one shown column are spelt."""
        if self.units.get(column.name) == PER_ROW and not self.exact:
            return lambda cell: cell_text(cell, _decimals(np.array([cell], float)))
        decimals = None if self.exact or column.dtype.kind != "f" else _decimals(column.to_numpy())
        if decimals and str(column.name).endswith("(MPa)"):
            decimals = min(decimals, 2)  # no press reads finer
        return lambda cell: cell_text(cell, decimals)


def _decimals(values: np.ndarray) -> int:
    """Enough for three digits of a typical value; none for whole numbers."""
    sizes = np.abs(values[np.isfinite(values) & (values != 0)][:1000])
    if (sizes == sizes.round()).all():
        return 0
    typical = np.quantile(sizes, 0.25)
    return int(np.clip(2 - np.floor(np.log10(typical)), 1 if typical < 1000 else 0, 3))


def cell_text(cell: Any, decimals: int | None = None) -> str:
    if pd.isna(cell):
        return ""
    if isinstance(cell, bool | np.bool_):
        return "yes" if cell else "no"
    if isinstance(cell, float | np.floating):
        return f"{cell:.7g}" if decimals is None else f"{cell:z.{decimals}f}"
    if isinstance(cell, datetime.datetime):
        return f"{cell:%Y-%m-%d %H:%M}".removesuffix(" 00:00")
    return str(cell)
