"""What is wrong with each row to predict."""

from collections.abc import Iterator

import numpy as np

from mixwright.core.data import units
from mixwright.core.data.reading.cells import Kind, spelling
from mixwright.core.data.reading.fields import Draft, having
from mixwright.core.data.reading.meaning import meaning
from mixwright.core.data.reading.pipeline import Reading
from mixwright.core.data.reading.tables import Columns
from mixwright.core.data.reading.unit_guesses import HIGHEST_STRENGTH
from mixwright.core.data.reading.values import FAMILIES, SHARES
from mixwright.core.data.roles import MATERIALS, PROPORTIONS, Role
from mixwright.core.data.schema import Column, Schema
from mixwright.core.data.sheet import Cell

ESSENTIAL = (*FAMILIES, Role.BINDER, Role.WATER_CEMENT, Role.WATER_BINDER)

# The results that it concerns; its text, with {place} and {cell} for each; whether it rules out a prediction.
Doubt = tuple[np.ndarray, Draft | None, str, bool]


def doubts(reading: Reading, schema: Schema, columns: Columns) -> tuple[tuple[str, ...], np.ndarray]:
    """A warning per result, and whether it may be predicted at all."""
    index, rows = reading.results.index, reading.rows
    warnings, usable = [""] * len(index), np.ones(len(index), dtype=bool)
    found = [doubt for column in schema.inputs for doubt in _of_input(reading, column, columns)]
    for concerned, draft, text, is_fatal in sorted([*found, *_of_the_rest(reading, schema)], key=lambda d: not d[3]):
        usable &= ~(concerned & is_fatal)
        for at in np.flatnonzero(concerned).tolist():
            place = Cell(int(rows[at]), draft.position if draft else None)
            cell = spelling(draft.cells.raw[index[at]]) if draft else ""
            sentence = text.replace("{place}", str(place), 1).replace("{cell}", cell, 1)
            warnings[at] = f"{warnings[at] or ('No prediction.' if is_fatal else '')} {sentence}".lstrip()
    return tuple(warnings), usable


def _of_input(reading: Reading, column: Column, columns: Columns) -> Iterator[Doubt]:
    draft, index, values = reading.draft(column), reading.results.index, columns[column.name]
    name = f"“{draft.header if draft else column.name}”"
    if column.categories is not None:
        blank = np.equal(values, None)
        for unseen in sorted(set(values[~blank]) - set(column.categories))[:200]:
            yield values == unseen, draft, f"{name} is “{unseen}”, which the training data does not have.", False
        yield blank & (not column.has_unknowns), draft, f"{name} is blank in {{place}}.", False
        return

    unknown = np.isnan(values) & (columns[column.describes] != 0 if column.describes in columns else True)
    is_amount = column.role in (*MATERIALS, *PROPORTIONS)
    if unknown.any():
        unreadable = unknown & (reading.values.unreadable[draft][index] if draft else False)
        is_fatal = column.role is Role.AGE or (is_amount and not column.has_unknowns)
        mend = "Enter a number." if is_fatal else "The average of the training data stands in."
        yield unreadable, draft, f"{name} in {{place}} is “{{cell}}”, not a number. {mend}", is_fatal
        if column.role in ESSENTIAL or is_fatal or not column.has_unknowns:
            yield unknown & ~unreadable, draft, f"{name} is missing in {{place}}. {mend}", is_fatal
    if column.role is Role.AGE:
        yield values <= 0, draft, f"{name} in {{place}} must be more than 0.", True
    elif is_amount:
        yield values < 0, draft, f"{name} in {{place}} cannot be negative.", True
    if draft and column.role is Role.CEMENT:
        as_none = (draft.cells.kind[index] <= Kind.BLANK) & (values == 0)
        yield as_none, draft, f"{name} is blank in {{place}}, and taken as none.", False
    if draft and column.role in SHARES and draft.unit == units.PERCENT and (column.typical or 0) >= 5:
        if not draft.cells.usual_unit and not (values > 1).any():
            yield values > 0, draft, f"{name} in {{place}} is read as {{cell}} %, not as a fraction.", False


def _of_the_rest(reading: Reading, schema: Schema) -> Iterator[Doubt]:
    """What the file says of a mix that the model cannot take into account."""
    results = reading.results
    known = {column.role for column in schema.inputs}
    for draft in having(reading.drafts, *MATERIALS, *SHARES, Role.OTHER_PROPORTION):
        # A share may only restate masses that are inputs.
        named = draft.meaning.substance
        is_restated = draft.role not in MATERIALS and any(
            named <= meaning(c.header).substance for c in schema.inputs_with(*MATERIALS)
        )
        is_material = draft.role is not Role.OTHER_PROPORTION or draft.meaning.has("other", "recycled")
        if not draft.name and is_material and not is_restated:
            text = f"The training data has no “{draft.header}”, so its effect is left out."
            yield draft.cells.number[results.index] > 0, draft, text, False
    if Role.AGE not in known and not np.isnan(results.age).all():
        if schema.age is None:
            yield results.age > 0, None, "The training data gives no ages, so the age is left out.", False
        else:
            other = np.abs(results.age - schema.age) > 0.05 * schema.age
            yield other, None, f"The training data has results at {schema.age:g} days only.", True
    too_high = results.highest > HIGHEST_STRENGTH
    yield too_high, None, f"The measured strength in {{place}} is above {HIGHEST_STRENGTH} MPa, and is not used.", False
