"""Changing a recipe as a laboratory would: one material makes room for another, and the ratios follow."""

import tomllib
from collections.abc import Mapping
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from mixwright.core.data.links import Names, find_links, find_traits
from mixwright.core.data.recipe import ratio
from mixwright.core.data.roles import ADDITIONS, AGGREGATES, MATERIALS, Role
from mixwright.core.data.schema import Schema
from mixwright.core.data.units import KG_M3
from mixwright.resources import RESOURCES

Values = dict[str, np.ndarray]

REPLACES = {Role.RECYCLED_COARSE: Role.COARSE_AGGREGATE, Role.RECYCLED_FINE: Role.FINE_AGGREGATE} | dict.fromkeys(
    ADDITIONS, Role.CEMENT
)
PASSES = 12  # changing the parts of a ratio moves its whole a little


@cache
def material_defaults() -> dict[Role, dict[str, Any]]:
    """The `gravity`, `co2` and `source` of each role that has them."""
    stated = tomllib.loads((RESOURCES / "materials.toml").read_text(encoding="utf-8"))
    return {Role(role): defaults for role, defaults in stated.items()}


def absolute_volume(masses: Mapping[str, Any], gravities: Mapping[str, float]) -> Any:
    """The m³ that these kilograms fill, without air."""
    return sum(mass / (1000 * gravities[name]) for name, mass in masses.items())


class Mixer:
    """Changes recipes by the rules that the tested table obeys. Every method works on all rows at once."""

    def __init__(self, schema: Schema, tested: pd.DataFrame) -> None:
        self.schema = schema
        self.links = {link.name: link for link in find_links(schema, tested)}
        self.traits = find_traits(schema, tested)
        self._masses = {c.name: c for c in schema.inputs_with(*MATERIALS) if c.categories is None}
        self._usual = tested[list(self._masses)].mean().fillna(0) + 1e-9
        defaults = material_defaults()
        self._gravity = {n: defaults[c.role]["gravity"] for n, c in self._masses.items() if c.role in defaults}

    def consistent(self, table: pd.DataFrame) -> pd.DataFrame:
        """The table with its ratios and totals computed afresh, and no property of a material that is absent."""
        values = self._numbers(table)
        table = table.assign(**{name: link(values) for name, link in self.links.items()})
        absent = {t.name: table[t.name].mask(table[t.material] == 0, t.absent) for t in self.traits}
        return table.assign(**absent)

    def introduced(self, before: pd.DataFrame, after: pd.DataFrame) -> pd.DataFrame:
        """`after`, with the usual properties for each material that the same row of `before` lacks."""
        usual = {}
        for trait in self.traits:
            stated = after[trait.name]
            is_new = (before[trait.material].to_numpy() == 0) & (after[trait.material] > 0)
            usual[trait.name] = stated.mask(is_new & (stated.isna() | (stated == trait.absent)), trait.usual)
        return after.assign(**usual)

    def substitute(self, table: pd.DataFrame, name: str, amounts: ArrayLike) -> pd.DataFrame:
        """The table with `name` set to `amounts` (one, or one per row), and what must change with it."""
        wanted = np.broadcast_to(amounts, len(table))
        values = self._numbers(table)
        before = dict(values)
        if name in self._masses:
            self._move(values, (name,), wanted.astype(float))
        elif link := self.links.get(name):
            for _ in range(PASSES):
                self._move(values, link.parts, wanted / link.scale * link.divisor(values))
        moved = {other: amount for other, amount in values.items() if amount is not before[other]}
        # A ratio that the change does not touch keeps the file's own rounding.
        followers = {n: k(values) for n, k in self.links.items() if moved.keys() & {*k.parts, *k.whole}}
        changed = self.introduced(table, table.assign(**(moved | followers | {name: wanted})))
        traits = [t for t in self.traits if t.material in {name, *moved, *followers}]
        return changed.assign(**{t.name: changed[t.name].mask(changed[t.material] == 0, t.absent) for t in traits})

    def rule(self, name: str) -> str:
        """What `substitute` does with this input, as a sentence."""
        label = self.schema[name].label
        moved = self.links[name].parts if name in self.links else (name,) if name in self._masses else ()
        through = f"{label} changes through {self._list(moved)}, which" if name in self.links else label
        if partners := self._partners(moved):
            basis = "for an equal volume" if self._by_volume(moved, partners) else "mass for mass"
            return f"{through} replaces {self._list(partners)}, {basis}."
        if fillers := self._fillers(moved):
            return f"{through} takes the place of {self._list(fillers)}, so that the absolute volume stays the same."
        if name in self.links:
            return f"{label} changes through {self._list(moved)}; the other materials stay as they are."
        return f"Only {label} changes; the other materials stay as they are."

    def _numbers(self, table: pd.DataFrame) -> Values:
        names = {*self._masses, *(name for link in self.links.values() for name in link.whole)}
        return {name: table[name].to_numpy(float) for name in names}

    def _list(self, names: Names) -> str:
        *most, last = (self.schema[name].label for name in names)
        return f"{', '.join(most)} and {last}" if most else last

    def _partners(self, names: Names) -> Names:
        replaced = {REPLACES.get(self._masses[name].role) for name in names}
        partners = (n for n, c in self._masses.items() if c.role in replaced and n not in names)
        return () if None in replaced else tuple(partners)

    def _by_volume(self, names: Names, partners: Names) -> bool:
        return all(self._masses[n].role in AGGREGATES and n in self._gravity for n in (*names, *partners))

    def _fillers(self, names: Names) -> Names:
        """The aggregates that give way. Only a recipe per cubic metre has a volume to keep."""
        known = {n for n in self._gravity if self._masses[n].unit in (KG_M3, "")}
        fillers = (n for n, c in self._masses.items() if n in known and c.role in AGGREGATES and n not in names)
        return tuple(fillers) if names and known >= set(names) else ()

    def _move(self, values: Values, names: Names, total: np.ndarray) -> None:
        """Bring these masses to `total`. Their partners give way as far as they can, and then the aggregates."""
        before = dict(values)
        self._share_out(values, names, total)
        added = {name: values[name] - before[name] for name in names}
        partners, fillers = self._partners(names), self._fillers(names)
        unmet = np.ones(len(total), bool)
        if partners and self._by_volume(names, partners):
            unmet = self._make_room(values, partners, absolute_volume(added, self._gravity))
        elif partners:
            left = sum(values[name] for name in partners) - sum(added.values())
            self._share_out(values, partners, np.maximum(left, 0))
            unmet = left < 0
        if fillers and unmet.any():
            changes = {n: values[n] - before[n] for n in (*names, *partners)}
            self._make_room(values, fillers, np.where(unmet, absolute_volume(changes, self._gravity), 0))

    def _share_out(self, values: Values, names: Names, total: np.ndarray) -> None:
        """Give these masses a new total in their present proportions; where all are 0, in the usual ones."""
        present = sum(values[name] for name in names)
        for name in names:
            usual = self._usual[name] / self._usual[list(names)].sum()
            values[name] = total * np.where(present > 0, ratio(values[name], present), usual)

    def _make_room(self, values: Values, names: Names, volume: np.ndarray) -> np.ndarray:
        """Take `volume` m³ out of these masses, or add it where negative. Returns the rows that had too little."""
        shares = dict(values)
        self._share_out(shares, names, np.ones(len(volume)))
        per_kg = absolute_volume({name: shares[name] for name in names}, self._gravity)
        left = sum(values[name] for name in names) - volume / per_kg
        values.update({name: shares[name] * np.maximum(left, 0) for name in names})
        return np.asarray(left < 0)
