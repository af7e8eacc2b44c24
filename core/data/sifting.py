"""Which results are learnt from, and why the others are not."""

from dataclasses import dataclass

import numpy as np

from mixwright.core.data.checks import Check, one_by_one
from mixwright.core.data.origins import Origins
from mixwright.core.data.reading.cells import spelling
from mixwright.core.data.reading.pipeline import Reading
from mixwright.core.data.reading.tables import Columns
from mixwright.core.data.reading.unit_guesses import HIGHEST_STRENGTH
from mixwright.core.data.roles import MATERIALS, PROPORTIONS, Role
from mixwright.core.data.schema import Schema
from mixwright.core.data.sheet import Cell, places

BY_USER = "excluded by you"
NO_RECIPE = "no recipe"
NO_RESULT = "no result"
NO_AGE = "no age"
IMPOSSIBLE = "an impossible value, until it is corrected or confirmed"


@dataclass(frozen=True, eq=False)
class Sifted:
    reasons: np.ndarray  # per result, "" where it is learnt from
    checks: list[Check]


def sift(
    readings: list[Reading],
    schema: Schema,
    columns: Columns,
    origins: Origins,
    exclusions: tuple[Cell, ...],
    confirmations: tuple[Cell, ...],
) -> Sifted:
    age = next((columns[column.name] for column in schema.inputs_with(Role.AGE)), None)
    reasons = np.full(len(origins.frame), "", dtype=object)
    if age is not None:
        reasons[np.isnan(age)] = NO_AGE
    reasons[np.isnan(columns[schema.target])] = NO_RESULT
    reasons[np.concatenate([reading.lacks_recipe() for reading in readings])] = NO_RECIPE
    reasons[origins.named_by(exclusions)] = BY_USER

    highest = np.concatenate([reading.results.highest for reading in readings])
    impossible = [
        (schema.target, highest, highest > HIGHEST_STRENGTH, f"a strength of {{:g}} MPa is above {HIGHEST_STRENGTH}")
    ]
    for column in schema.inputs_with(*MATERIALS, *PROPORTIONS, Role.AGE):
        values = columns[column.name]
        is_age = column.role is Role.AGE
        what = "an age of {:g} days is not above 0" if is_age else "{:g} is negative"
        impossible.append((column.name, values, values <= 0 if is_age else values < 0, what))

    open_to_doubt = (reasons == "") & ~origins.named_by(confirmations)
    checks = []
    for name, values, found, what in impossible:
        held = np.flatnonzero(found & open_to_doubt)
        reasons[held] = IMPOSSIBLE
        checks += _held(held, name, values, what, origins)
    return Sifted(reasons, checks + _unreadable(readings, origins))


def _held(rows: np.ndarray, name: str, values: np.ndarray, what: str, origins: Origins) -> list[Check]:
    def check(row: int) -> Check:
        cell = origins.cell(row, name)
        text = (
            f"{origins.address(cell, capital=True)}: {what.format(values[row])}. Left out until corrected or confirmed."
        )
        return Check("impossible", text, (cell,), holds=True)

    return one_by_one("impossible", rows.tolist(), check, origins, holds=True)


def _unreadable(readings: list[Reading], origins: Origins) -> list[Check]:
    checks = []
    for part, reading in enumerate(readings):
        for draft, unreadable in reading.values.unreadable.items():
            if unreadable.any() and (draft.is_input or draft.role is Role.STRENGTH):
                rows = reading.layout.rows[unreadable]
                texts = ", ".join(
                    f"“{text}”" for text in list(dict.fromkeys(map(spelling, draft.cells.raw[unreadable][:50])))[:3]
                )
                where = places(rows, draft.position) + origins.of(part)
                cells = tuple(Cell(row, draft.position, part) for row in rows[:1000].tolist())
                checks.append(
                    Check("unreadable", f"“{draft.header}” is unknown in {where}: {texts} is no number.", cells)
                )
    return checks
