"""What an engineer would query in a table of results."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np
import pandas as pd

from mixwright.core.data.mixes import near_copies, number_rows
from mixwright.core.data.origins import Origins
from mixwright.core.data.reading.meaning import meaning
from mixwright.core.data.recipe import Recipe
from mixwright.core.data.roles import AGGREGATES, CONDITIONS, MATERIALS, PROPORTIONS, Role
from mixwright.core.data.schema import Schema
from mixwright.core.data.sheet import Cell
from mixwright.core.data.units import KG_M3

MOST_PER_KIND = 100  # the rest are listed as one
MOST_CELLS = 1000
LIKELY_WATER_BINDER = (0.12, 1.3)
LIKELY_MASS = (1600, 2900)  # kg/m³
SHARP_FALL = 0.8
WIDEST_REPLICATES = 2  # highest over lowest
TITLES = {
    "impossible": "Impossible value",
    "unreadable": "Unreadable cell",
    "typo": "Probable typo",
    "water-binder": "Unlikely water/binder ratio",
    "mass": "Unlikely total mass",
    "fall": "Strength falls with age",
    "duplicate": "Duplicate",
    "constant": "Constant column",
    "specimens": "Cubes and cylinders",
    "near-copies": "Near copies",
}


@dataclass(frozen=True)
class Check:
    kind: str
    message: str
    cells: tuple[Cell, ...]
    holds: bool = False  # its row stays out of training until it is corrected or confirmed

    @property
    def title(self) -> str:
        return TITLES[self.kind]


def one_by_one(
    kind: str, rows: Iterable[int], check: Callable[[int], Check], origins: Origins, holds: bool = False
) -> list[Check]:
    """A check for each of the first rows, and one for all the rest."""
    rows = iter(rows)
    checks = list(dict.fromkeys(map(check, islice(rows, MOST_PER_KIND))))
    if rest := list(rows):
        cells = tuple(origins.cell(row) for row in rest[:MOST_CELLS])
        checks.append(Check(kind, f"{TITLES[kind]}: also {origins.places(rest)}.", cells, holds))
    return checks


@dataclass(frozen=True)
class Checker:
    """The checks that only warn, on the results that are learnt from."""

    schema: Schema
    table: pd.DataFrame
    mixes: np.ndarray
    origins: Origins
    spread: np.ndarray  # of each result's replicates

    def all(self) -> list[Check]:
        kinds = (self.typos, self.recipes, self.falls, self.duplicates, self.constants, self.specimens, self.copies)
        return [check for kind in kinds for check in kind()]

    def each(self, kind: str, where: np.ndarray, name: str | None, text: Callable[[int], str]) -> list[Check]:
        def check(row: int) -> Check:
            cell = self.origins.cell(row, name) if name else self.origins.recipe_row(row)
            return Check(kind, f"{self.origins.address(cell, capital=True)}: {text(row)}", (cell,))

        return one_by_one(kind, np.flatnonzero(where).tolist(), check, self.origins)

    def typos(self) -> Iterator[Check]:
        """A slipped decimal mark: far from the rest of its column, and back among them at a tenth or tenfold."""
        never_small = (Role.STRENGTH, Role.WATER, Role.WATER_CEMENT, Role.WATER_BINDER, Role.BINDER, Role.CEMENT)
        for column in self.schema.columns:
            if column.role is Role.STRENGTH or (column.is_input and column.role in (*MATERIALS, *PROPORTIONS)):
                values = self.table[column.name].to_numpy()
                if len(positives := values[values > 0]) < 8:
                    continue
                few = max(0.01, 1.5 / len(positives))
                low, high = np.quantile(positives, [few, 1 - few], method="nearest")
                too_high = values > (2 if column.role is Role.STRENGTH else 3) * high
                too_low = (values > 0) & (values < low / 4) & (column.role in never_small)
                usual = f"Most values of “{column.name}” lie between {low:.4g} and {high:.4g}."
                yield from self.each(
                    "typo", too_high | too_low, column.name, lambda row: f"{values[row]:.6g} may be a typo. {usual}"
                )
        wide = self.spread > WIDEST_REPLICATES
        yield from self.each(
            "typo", wide, self.schema.target, lambda row: f"one replicate is {self.spread[row]:.1f} times another."
        )

    def recipes(self) -> Iterator[Check]:
        inputs = [column for column in self.schema.inputs if column.categories is None]
        recipe = Recipe(self.schema, {column.name: self.table[column.name].to_numpy() for column in inputs})
        is_first = ~pd.Series(number_rows(self.origins.frame[["part", "recipe_row"]])).duplicated().to_numpy()
        is_first &= (
            ~pd.Series(
                number_rows(self.table[[c.name for c in inputs if c.role not in CONDITIONS] or self.schema.target])
            )
            .duplicated()
            .to_numpy()
        )
        is_activated = any(meaning(column.header).has("hydroxide", "silicate", "activator") for column in inputs)
        if (ratio := recipe.water_binder) is not None:
            odd = (ratio > LIKELY_WATER_BINDER[1]) | ((ratio < LIKELY_WATER_BINDER[0]) & (not is_activated))
            yield from self.each(
                "water-binder",
                odd & is_first,
                None,
                lambda row: f"a water/binder ratio of {ratio[row]:.3g} is unlikely.",
            )

        masses = self.schema.inputs_with(*MATERIALS)
        has_all = recipe.binder is not None and recipe.water is not None and recipe.mass(*AGGREGATES) is not None
        if has_all and all(column.unit == KG_M3 for column in masses):
            others = recipe.mass(*AGGREGATES, Role.OTHER_MATERIAL, Role.SUPERPLASTICIZER, Role.OTHER_ADMIXTURE)
            total = recipe.binder + recipe.water + others
            # Where most mixes are light, the file leaves a material out or the concrete is lightweight.
            usual = np.median(total[total > 0]) if (total > 0).any() else 0
            odd = (total < min(LIKELY_MASS[0], 0.7 * usual)) | (total > LIKELY_MASS[1])
            yield from self.each(
                "mass",
                odd & is_first,
                None,
                lambda row: f"the materials add up to {total[row]:,.0f} kg/m³; concrete weighs about 2,400.",
            )

    def falls(self) -> list[Check]:
        """Within a batch where there are batches: one weak load says nothing of the others."""
        if not (ages := self.schema.inputs_with(Role.AGE)):
            return []
        alike = [
            c.name
            for c in self.schema.columns
            if c.role in (Role.SPECIMEN, Role.CURING, Role.BATCH, Role.CAST_DATE, Role.SOURCE)
        ]
        series = number_rows(self.table[alike].assign(**{"": self.mixes}))
        results = pd.DataFrame(
            {"series": series, "age": self.table[ages[0].name], "strength": self.table[self.schema.target]}
        )
        means = (
            results.reset_index()
            .groupby(["series", "age"])
            .agg(strength=("strength", "mean"), row=("index", "first"))
            .reset_index()
        )
        age, strength, row = (means[name].to_numpy() for name in ("age", "strength", "row"))
        fallen = np.flatnonzero((np.diff(means["series"]) == 0) & (strength[1:] < SHARP_FALL * strength[:-1]))
        before = dict(zip(row[fallen + 1].tolist(), fallen.tolist(), strict=True))

        def check(later: int) -> Check:
            at = before[later]
            cells = tuple(self.origins.cell(int(one), self.schema.target) for one in (later, row[at]))
            fall = f"from {strength[at]:.1f} MPa at {age[at]:g} days ({self.origins.address(cells[1])}) to {strength[at + 1]:.1f} at {age[at + 1]:g}"
            return Check("fall", f"{self.origins.address(cells[0], capital=True)}: the strength falls {fall}.", cells)

        return one_by_one("fall", sorted(before), check, self.origins)

    def duplicates(self) -> list[Check]:
        """Loads with tickets or dates of their own are repeats, however alike."""
        same = [
            c.name for c in self.schema.columns if c.is_input or c.role in (Role.STRENGTH, Role.BATCH, Role.CAST_DATE)
        ]
        numbers = number_rows(self.table[same])
        first = np.unique(numbers, return_index=True)[1][numbers]

        def check(row: int) -> Check:
            copy, original = self.origins.cell(row), self.origins.cell(int(first[row]))
            text = (
                f"{self.origins.address(copy, capital=True)} repeats {self.origins.address(original)}, result and all."
            )
            return Check("duplicate", text, (copy,))

        return one_by_one("duplicate", np.flatnonzero(first != np.arange(len(first))).tolist(), check, self.origins)

    def constants(self) -> Iterator[Check]:
        for column in self.schema.inputs:
            if len(self.table) > 1 and self.table[column.name].nunique(dropna=column.categories is None) <= 1:
                text = f"“{column.name}” never changes, so the models cannot learn its effect."
                yield Check("constant", text, (self.origins.header(column.name),))

    def specimens(self) -> Iterator[Check]:
        for column in self.schema.columns:
            if column.role is Role.SPECIMEN and self.table[column.name].dtype == "str":
                texts = self.table[column.name].dropna().drop_duplicates()[:50]
                firsts = {
                    shape: row
                    for row, text in texts.items()
                    for shape in ("cube", "cylinder")
                    if meaning(text).has(shape)
                }
                if len(firsts) == 2:
                    remedy = "tells them apart." if column.is_input else "should be an input."
                    text = f"Cubes and cylinders are mixed, and cubes read about a quarter higher. “{column.name}” {remedy}"
                    yield Check(
                        "specimens", text, tuple(self.origins.cell(row, column.name) for row in firsts.values())
                    )

    def copies(self) -> Iterator[Check]:
        rows = near_copies(self.schema, self.table, self.mixes)
        if rows.size:
            text = (
                f"{len(rows):,} mixes lie within 2 % of another ({self.origins.places(rows)}). They count as different "
                "mixes, which can make the errors look small. If they are loads of one design, add a mix code."
            )
            yield Check("near-copies", text, tuple(self.origins.recipe_row(row) for row in rows[:MOST_CELLS].tolist()))
