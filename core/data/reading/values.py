"""The cells of each column as the table holds them: numbers in the table's units, text or dates."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from mixwright.core.data import units
from mixwright.core.data.reading.cells import Kind
from mixwright.core.data.reading.dates import ages, read_dates
from mixwright.core.data.reading.fields import Draft, having
from mixwright.core.data.reading.unit_guesses import PER_VOLUME, volume_of
from mixwright.core.data.roles import ADDITIONS, AGGREGATES, DATES, INPUTS_BY_DEFAULT, LABELS, MATERIALS, RECIPE, Role
from mixwright.core.data.sheet import places

# Every concrete has some of each family, so a blank is none only where the rest of the family makes up for it.
FAMILIES = {
    Role.CEMENT: (Role.CEMENT, *ADDITIONS),
    Role.WATER: (Role.WATER,),
    Role.FINE_AGGREGATE: AGGREGATES[:2],
    Role.COARSE_AGGREGATE: AGGREGATES[2:],
}
SHARES = (Role.ADDITION_SHARE, Role.RECYCLED_SHARE, Role.ADMIXTURE_DOSE)
MORTAR = 1950  # kg/m³: a mix this heavy is complete without the missing aggregate


@dataclass
class Values:
    """An entry per row of data."""

    rows: np.ndarray  # in the sheet
    recipe_rows: np.ndarray  # where each row's recipe is written
    of: dict[Draft, np.ndarray] = field(default_factory=dict)
    unreadable: dict[Draft, np.ndarray] = field(default_factory=dict)
    dated_ages: np.ndarray | None = None
    notes: list[str] = field(default_factory=list)

    def note(self, draft: Draft, where: np.ndarray, what: str) -> None:
        if where.any() and (draft.is_input or draft.role is Role.STRENGTH):
            self.notes.append(f"“{draft.header}”: {what} in {places(self.rows[where], draft.position)}.")


def read_values(drafts: list[Draft], rows: np.ndarray, day_first: bool | None) -> Values:
    values = Values(rows, rows)
    _carry_down(drafts, values)
    used = [draft for draft in drafts if draft.name]
    for draft in used:
        if draft.is_text:
            values.of[draft] = _categories(draft) if draft.is_input or draft.role is Role.SOURCE else draft.cells.texts
        elif draft.role not in DATES:
            values.of[draft] = _numbers(draft, drafts, values)
    _blanks_as_none([draft for draft in used if not draft.is_text], values)

    dated = [*having(used, Role.CAST_DATE), *having(used, Role.TEST_DATE)]
    if dated:
        days, note = read_dates([draft.cells for draft in dated], day_first, ages_hang_on_it=not having(used, Role.AGE))
        values.of.update(zip(dated, days, strict=True))
        values.dated_ages = ages(*days) if len(days) == 2 else None
        values.notes += [note] if note else []
    return values


def _carry_down(drafts: list[Draft], values: Values) -> None:
    """A recipe, or a source, written once above the rows that it holds for."""
    count = len(values.rows)
    recipe = [draft for draft in having(drafts, *RECIPE) if draft.name]
    written = np.any([draft.cells.kind > Kind.EMPTY for draft in recipe], axis=0) if recipe else np.ones(count, bool)
    tested = np.any(
        [d.cells.filled for d in having(drafts, Role.AGE, Role.TEST_DATE, Role.SPECIMEN)] or [written], axis=0
    )
    above = np.maximum.accumulate(np.where(written, np.arange(count), 0))
    for code in having(drafts, Role.MIX_CODE) if not written.all() else []:
        # A row with a code of its own takes the recipe that was last written for that code.
        coded = pd.Series(np.where(written, np.arange(count), np.nan)).groupby(code.cells.texts).ffill().to_numpy()
        above = np.where(code.cells.filled, np.nan_to_num(coded, nan=-1), above).astype(int)
    bare = ~written & tested & (above >= 0) & written[above]
    # Among full rows, a lone one without a recipe has lost it, unless its code says which it is.
    if bare.any() and (
        bare.mean() >= 0.2 or any(code.cells.filled[bare].all() for code in having(drafts, Role.MIX_CODE))
    ):
        for draft in having(drafts, *INPUTS_BY_DEFAULT, *LABELS, Role.CAST_DATE, Role.BATCH_VOLUME):
            if draft.role is not Role.AGE:
                draft.cells = draft.cells[np.where(bare & (draft.cells.kind == Kind.EMPTY), above, np.arange(count))]
        values.recipe_rows = np.where(bare, values.rows[above], values.rows)
        values.notes.append(f"The recipe written above is carried down to {places(values.rows[bare])}.")

    for source in having(drafts, Role.SOURCE):
        named = source.cells.filled
        if count > 3 and named[0] and named.mean() <= 0.5 and source.cells.distinct > 0.8 * named.sum():
            source.cells = source.cells[np.maximum.accumulate(np.where(named, np.arange(count), 0))]
            values.notes.append(f"“{source.header}” is carried down to {places(values.rows[~named], source.position)}.")


def _categories(draft: Draft) -> np.ndarray:
    """Spellings that differ only in case become the first of them."""
    said_none = (draft.cells.kind == Kind.BLANK) & np.isin(draft.cells.raw, ["None", "none", "NONE", "NA"])
    codes, texts = pd.factorize(
        np.where(said_none & (draft.role is not Role.SOURCE), draft.cells.raw, draft.cells.texts)
    )
    first = {text.casefold(): text for text in reversed(texts)}
    return np.array([*(first[text.casefold()] for text in texts), None], dtype=object)[codes]


def _numbers(draft: Draft, drafts: list[Draft], values: Values) -> np.ndarray:
    cells = draft.cells
    numbers = cells.number.copy()
    unreadable = (cells.kind >= Kind.ERROR) & (cells.kind != Kind.NUMBER) | (np.abs(numbers) > 1e15)
    for unit in set(cells.unit[cells.unit.astype(bool)]) - {draft.unit} if draft.unit else ():
        theirs, full = cells.unit == unit, PER_VOLUME.get(unit, unit) if draft.unit not in PER_VOLUME else unit
        if full in units.alternatives(draft.unit):
            numbers[theirs] = units.convert(numbers[theirs], full, draft.unit)
            values.note(draft, theirs, f"converted from {unit}")
        else:
            unreadable |= theirs
    if draft.role in (Role.AGE, Role.STRENGTH, Role.REPLICATE):
        unreadable |= cells.is_range
    numbers[unreadable] = np.nan
    values.unreadable[draft] = unreadable
    values.note(draft, cells.loose & ~unreadable, "footnote marks and tolerances are dropped")
    values.note(draft, cells.is_range & ~unreadable, "a range is read as its middle")

    unit = draft.unit
    if draft.table_unit == units.KG_M3 and unit in PER_VOLUME and (volume := volume_of(drafts)):
        cubic_metres = units.convert(volume.cells.number, volume.unit, units.M3)
        numbers = units.convert(numbers, unit, units.KG_PER_BATCH) / np.where(cubic_metres > 0, cubic_metres, np.nan)
        values.note(draft, ~np.isnan(numbers), f"divided by “{volume.header}”")
    elif (converted := units.convert(numbers, unit, draft.table_unit)) is not numbers:
        changed = (converted != numbers) & ~np.isnan(numbers)
        numbers = converted
        if changed.any() and (draft.is_input or draft.role is Role.STRENGTH):
            span = places(values.rows[[0, -1]], draft.position).replace(", ", ":")
            values.notes.append(f"“{draft.header}”: converted from {unit} to {draft.table_unit} in {span}.")
    return numbers


def _blanks_as_none(drafts: list[Draft], values: Values) -> None:
    materials = having(drafts, *MATERIALS)
    masses = {draft: np.nan_to_num(values.of[draft]) for draft in materials}
    has_recipe = np.any([draft.cells.filled for draft in having(drafts, *RECIPE)], axis=0)
    for draft in having(drafts, *RECIPE):
        if not (blank := (draft.cells.kind <= Kind.BLANK) & has_recipe).any():
            continue
        if draft.role in FAMILIES:
            kin = sum((masses[other] for other in having(materials, *FAMILIES[draft.role])), np.zeros(len(blank)))
            if draft.role in AGGREGATES:
                whole = sum(masses.values()) >= MORTAR if draft.table_unit == units.KG_M3 else False
                blank &= (kin > 0) | (whole & (draft.role is Role.COARSE_AGGREGATE))
            else:
                blank &= kin >= 0.6 * np.median(kin[kin > 0]) if (kin > 0).any() else False
        elif draft.role not in (*MATERIALS, *SHARES) and not (
            draft.meaning.has("percent")
            and draft.role is Role.OTHER_PROPORTION
            and draft.meaning.has("other", "recycled", "replacement")
        ):
            continue
        values.of[draft][blank] = 0
        values.note(draft, blank, "a blank is read as none")
