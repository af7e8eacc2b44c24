"""From any point of the search to a batchable mix, and the verdict on it."""

from dataclasses import dataclass, fields

import numpy as np
import pandas as pd

from mixwright.core.data.roles import ADMIXTURES, AGGREGATES, PROPORTIONS, Role
from mixwright.core.data.traits import Trait
from mixwright.core.data.units import PERCENT
from mixwright.core.errors import InputError
from mixwright.core.mix_design.brief import Brief
from mixwright.core.mix_design.measures import Bound

NEIGHBOURS = 5  # the nearest tested mixes, whose median volume a proposal must fill
VOLUME_TOLERANCE = 0.01
PASSES = 3  # mending one limit disturbs the others a little
INSIDE = 0.003  # how far within a limit a ratio is aimed, so that rounding seldom takes it out
# The Recipe property that each kind of ratio or total states.
STATES = {
    Role.BINDER: "binder",
    Role.WATER_BINDER: "water_binder",
    Role.WATER_CEMENT: "water_cement",
    Role.ADDITION_SHARE: "addition_share",
    Role.RECYCLED_SHARE: "recycled_share",
    Role.ADMIXTURE_DOSE: "admixture_dose",
}


@dataclass(frozen=True, eq=False)
class Trials:
    """Mixes that have been judged, one per row of each array."""

    amounts: np.ndarray  # rounded; mixes × variables
    anchors: np.ndarray  # the tested mix that lends each its properties and categories
    burden: np.ndarray
    assured: np.ndarray  # mixes × demands: the lower end of the interval or, with none, the prediction
    fault: np.ndarray  # 0 where it meets the limits, fills the volume and lies among the tested mixes

    def __getitem__(self, rows: np.ndarray) -> "Trials":
        return Trials(*(getattr(self, field.name)[rows] for field in fields(self)))

    def __len__(self) -> int:
        return len(self.fault)

    @classmethod
    def joined(cls, parts: list["Trials"]) -> "Trials":
        return cls(*(np.concatenate([getattr(part, field.name) for part in parts]) for field in fields(cls)))


class Bench:
    """The variables are the inputs that give each material's mass. All else comes from an anchor: a tested mix."""

    def __init__(self, brief: Brief) -> None:
        self.brief, self._inventory, tested = brief, brief.inventory, brief.model.tested
        self._schema = tested.schema
        self.names = [ingredient.name for ingredient in self._inventory.ingredients]
        self._tested = self._inventory.account(self._numbers(tested.inputs))
        first_rows = np.unique(tested.mixes, return_index=True)[1]
        self.rows = first_rows[np.isfinite(self._tested.volume[first_rows])]
        if not len(self.rows):
            raise InputError("No tested mix has a known mass and specific gravity for each of its materials.")
        self._anchors = self._fixed(tested.inputs.iloc[self.rows].reset_index(drop=True))
        self.tested_amounts = tested.inputs[self.names].to_numpy(float)[self.rows]
        self.spread = self.tested_amounts.std(axis=0)
        self._least = np.where(self.tested_amounts > 0, self.tested_amounts, np.inf).min(axis=0)
        self._set_grid()

    def judge(self, points: np.ndarray, anchors: np.ndarray) -> Trials:
        # A trace of a material, less than was ever tested, is either none or the least.
        amounts = np.where(points < self._least / 2, 0, np.maximum(points, np.nan_to_num(self._least, posinf=0)))
        amounts = self._mended(amounts, self._tested.volume[self.rows[anchors]], anchors)
        amounts = self._mended(amounts, self.volume_wanted(self.table(amounts, anchors)), anchors)
        amounts = np.clip((np.round(amounts / self._step) * self._step).round(9), self.lowest, self.highest)

        table = self.table(amounts, anchors)
        account = self._inventory.account(self._numbers(table))
        gap = np.abs(account.volume / self.volume_wanted(table) - 1)
        fault = self.brief.excess(table, account) + 10 * np.maximum(gap - VOLUME_TOLERANCE, 0)
        fault += sum(np.maximum(-mass, 0) for mass in account.masses.values())
        # The distance from the anchor gives the search a way back among the tested mixes.
        away = np.abs(amounts - self.tested_amounts[anchors]) @ (1 / np.maximum(self.spread, self._step))
        fault += self.brief.model.is_outside(table) * 0.02 * (1 + away)
        predicted, lower, _ = self.brief.estimate(table)
        burden = self.brief.burden(account)
        fault = np.where(np.isfinite(fault + burden + account.co2 + predicted.sum(axis=1)), fault, 100)
        return Trials(amounts, anchors, burden, np.where(np.isnan(lower), predicted, lower), fault)

    def table(self, amounts: np.ndarray, anchors: np.ndarray) -> pd.DataFrame:
        """The model's inputs for these mixes, with every dependent column consistent."""
        before = self._anchors.iloc[anchors].reset_index(drop=True)
        columns = {name: cells.array for name, cells in before.items()} | self._values(amounts, anchors)
        table = pd.DataFrame(columns)
        traits = self._inventory.mixer.traits
        return table.assign(**{trait.name: self._trait(trait, before, table) for trait in traits}) if traits else table

    def volume_wanted(self, table: pd.DataFrame) -> np.ndarray:
        volumes = self._tested.volume[self.brief.model.nearest(table, NEIGHBOURS)]
        return np.ma.median(np.ma.masked_invalid(volumes), axis=1).filled(np.nan)

    def _trait(self, trait: Trait, before: pd.DataFrame, table: pd.DataFrame) -> pd.Series:
        is_fixed = trait.name in self.brief.choices or any(b.measure.name == trait.name for b in self.brief.bounds)
        return trait.cleared(table) if is_fixed else trait.carried(before, table)

    def _numbers(self, table: pd.DataFrame) -> dict[str, np.ndarray]:
        return {name: table[name].to_numpy(float) for name in self.names}

    def _values(self, amounts: np.ndarray, anchors: np.ndarray) -> dict[str, np.ndarray]:
        """The variables, and the ratios and totals that follow from them."""
        mixer, masses = self._inventory.mixer, self._inventory.masses
        values = dict(zip(self.names, amounts.T, strict=True))
        loose = [c for c in self._schema.inputs_with(*PROPORTIONS) if c.name not in (*values, *mixer.links)]
        if loose := [column for column in loose if column.role in STATES and column.categories is None]:
            # The file defines these in its own way, so they move from the anchor's value as the masses say.
            now = masses.recipe(masses(values))
            then = masses.recipe({name: mass[self.rows[anchors]] for name, mass in self._tested.masses.items()})
            for column in (column for column in loose if getattr(now, STATES[column.role]) is not None):
                shift = getattr(now, STATES[column.role]) - getattr(then, STATES[column.role])
                stated = self.brief.model.tested.inputs[column.name].to_numpy(float)[self.rows[anchors]]
                values[column.name] = np.maximum(stated + shift * (100 if column.unit == PERCENT else 1), 0).round(4)
        needed = {name for link in mixer.links.values() for name in link.whole} - values.keys() - mixer.links.keys()
        values |= {name: self._anchors[name].to_numpy(float)[anchors] for name in needed}
        return values | {name: value.round(4) for name, value in mixer.followers(values).items()}

    def _fixed(self, table: pd.DataFrame) -> pd.DataFrame:
        """With what the request fixes, among the inputs that the search does not move."""
        fixed = self.brief.choices | self.brief.conditions
        for bound in self.brief.bounds:
            if (name := bound.measure.name) in table and name not in (*self.names, *fixed):
                usual = table[name].fillna(table[name].median())
                fixed[name] = usual.clip(bound.lowest, bound.highest)
        return table.assign(**fixed)

    def _set_grid(self) -> None:
        """Whole kilograms, tenths for admixtures, and ratios to about two digits; within the range and the limits."""
        ranges = self.brief.model.ranges.loc[self.names]
        lowest, highest = (ranges[end].to_numpy(float, copy=True) for end in ("lowest", "highest"))
        fine = np.array([self._schema[name].role in (*ADMIXTURES, Role.ADMIXTURE_DOSE) for name in self.names])
        self._step = np.minimum(10 ** np.floor(np.log10(np.maximum(highest, 1e-3) / np.where(fine, 50, 20))), 1)
        self._step[fine] = np.minimum(self._step[fine], 0.1)
        self._own_bounds = [
            (self.names.index(b.measure.name), b) for b in self.brief.bounds if b.measure.name in self.names
        ]
        for place, bound in self._own_bounds:
            lowest[place], highest[place] = max(lowest[place], bound.lowest), min(highest[place], bound.highest)
        inner = np.ceil(lowest / self._step - 1e-9) * self._step, np.floor(highest / self._step + 1e-9) * self._step
        has_step = inner[0] <= inner[1]
        self.lowest = np.where(has_step, inner[0].round(9), lowest) + 0.0  # never -0
        self.highest = np.where(has_step, inner[1].round(9), highest)

    def _mended(self, amounts: np.ndarray, volume: np.ndarray, anchors: np.ndarray) -> np.ndarray:
        """Moved towards the limits, with the aggregates filling `volume`. What stays unmet counts as a fault."""
        volume = np.nan_to_num(volume, nan=1)
        lowest, highest = (np.tile(end, (len(amounts), 1)) for end in (self.lowest, self.highest))
        for place, bound in self._own_bounds:
            if bound.is_content:
                low, high = bound.ends(volume)
                lowest[:, place] = np.maximum(lowest[:, place], low * (1 + INSIDE)).clip(max=highest[:, place])
                highest[:, place] = np.minimum(highest[:, place], high * (1 - INSIDE)).clip(min=lowest[:, place])
        aggregates = [i.name for i in self._inventory.ingredients if i.role in AGGREGATES]
        fillers = np.array([self._schema[name].role in AGGREGATES for name in self.names]) & (
            self.lowest < self.highest
        )
        amounts = np.clip(amounts, lowest, highest)
        for _ in range(PASSES):
            for bound in (bound for bound in self.brief.bounds if bound.measure.grows_with):
                amounts = np.clip(amounts * self._correction(bound, amounts, volume, anchors), lowest, highest)
            masses = self._inventory.masses(dict(zip(self.names, amounts.T, strict=True)))
            lacking = volume - self._inventory.materials.air / 100 - self._inventory.solid_volume(masses)
            filled = self._inventory.solid_volume({name: masses[name] for name in aggregates})
            growth = np.nan_to_num(lacking / np.maximum(filled, 1e-3))
            amounts = np.clip(amounts * (1 + growth[:, None] * fillers), lowest, highest)
        return amounts

    def _correction(self, bound: Bound, amounts: np.ndarray, volume: np.ndarray, anchors: np.ndarray) -> np.ndarray:
        """A factor on each variable that brings one ratio or total within its limit."""
        measure, masses, values = bound.measure, self._inventory.masses, self._values(amounts, anchors)
        value = measure.value(values, masses.recipe(masses(values)))
        lowest, highest = bound.ends(volume)
        inset = np.minimum(INSIDE * np.abs(value), (highest - lowest) / 2)
        wanted = np.clip(value, lowest + inset, highest - inset)
        grown = np.nan_to_num(wanted / np.maximum(value, 1e-9), nan=1).clip(0, 1e3)
        factors = np.where(np.isin(self.names, measure.grows_with), grown[:, None], 1)
        if measure.at_cost_of:
            whole = 100 if measure.unit == PERCENT else 1
            shrunk = np.nan_to_num((whole - wanted) / np.maximum(whole - value, 1e-9), nan=1).clip(0, 1e3)
            factors = np.where(np.isin(self.names, measure.at_cost_of), shrunk[:, None], factors)
        return factors
