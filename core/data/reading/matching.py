"""The columns of a new file, matched to a schema by name and role, never by position."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from mixwright.core.data import units
from mixwright.core.data.options import Options
from mixwright.core.data.reading.fields import CHOSEN, Draft, first_drafts, having
from mixwright.core.data.reading.layout import Layout
from mixwright.core.data.reading.meaning import meaning
from mixwright.core.data.reading.role_guesses import settle_roles
from mixwright.core.data.reading.strengths import choose_strengths, tests_of
from mixwright.core.data.reading.understanding import table_name
from mixwright.core.data.reading.unit_guesses import LB_YD3, PER_VOLUME, drop_unfit_units, guess_strengths, volume_of
from mixwright.core.data.reading.values import SHARES
from mixwright.core.data.reading.vocabulary import squashed
from mixwright.core.data.roles import ADMIXTURES, DATES, LABELS, MATERIALS, PROPORTIONS, Role
from mixwright.core.data.schema import Column, Schema
from mixwright.core.data.sheet import quoted
from mixwright.core.errors import InputError

# Roles that many different things share. For the others, the role alone identifies a column.
BROAD_ROLES = {
    *(role for role in Role if role.startswith("other-")),
    *(Role.PROPERTY, Role.CATEGORY, Role.CURING, Role.PARTICLE_SIZE, Role.REFERENCE, Role.REPLICATE),
    *(Role.ADDITION_SHARE, Role.ADMIXTURE_DOSE),
}


def match(layout: Layout, schema: Schema, options: Options, to_learn: bool) -> tuple[list[Draft], list[str]]:
    """Drafts that carry the names, roles and units of the schema's columns; the rest have no name."""
    drafts = first_drafts(layout, options)
    settle_roles(drafts)
    pairs = _pairs(drafts, schema)
    notes = [
        f"“{draft.header}” is read as “{column.name}”."
        for draft, column in pairs.items()
        if column.is_input and squashed(draft.meaning.label) != squashed(column.label)
    ]
    for draft, column in pairs.items():
        draft.role, draft.reason, draft.name, draft.is_input = column.role, CHOSEN, column.name, column.is_input
        draft.is_text = (
            column.categories is not None or (column.role in (*LABELS, Role.REFERENCE) and not column.is_input)
        )
        draft.is_text |= not column.is_input and column.role not in DATES and column.typical is None
    for draft in having(drafts, Role.BATCH_VOLUME):
        drop_unfit_units([draft], options)
    notes += _adopt_units({draft: column for draft, column in pairs.items() if not draft.is_text}, drafts)
    for draft in having(drafts, *LABELS, *DATES):
        if not draft.name and not draft.cells.is_empty:
            draft.name, draft.is_text = draft.header, draft.role in LABELS
    _match_strengths(drafts, schema, layout, options, to_learn)
    if to_learn:
        _add_new_materials(drafts)
    for draft in pairs:
        draft.reason = f"Matches “{draft.name}”."
    return drafts, notes


def _pairs(drafts: list[Draft], schema: Schema) -> dict[Draft, Column]:
    def is_only_one(column: Column) -> bool:
        return column.role not in BROAD_ROLES and sum(other.role is column.role for other in schema.columns) == 1

    tests: tuple[Callable[[Draft, Column], bool], ...] = (
        lambda draft, column: draft.header == column.name,
        lambda draft, column: draft.header == column.header,
        lambda draft, column: squashed(draft.header) == squashed(column.header or column.name),
        lambda draft, column: squashed(draft.meaning.label) == squashed(column.label),
        lambda draft, column: column.is_input and _says_the_same(draft, column),
        lambda draft, column: draft.role is column.role and column.is_input and _says_part(draft, column),
        lambda draft, column: draft.role is column.role and is_only_one(column),
    )
    pairs: dict[Draft, Column] = {}
    columns = [
        column for column in schema.columns if column.name != schema.target and column.role is not Role.REPLICATE
    ]
    for test in tests:
        free = [draft for draft in drafts if draft not in pairs]
        fitting = [(d, c) for c in columns for d in free if test(d, c) and _may_be(d, c, drafts)]
        for draft, column in fitting:
            if sum(d is draft or c is column for d, c in fitting) == 1:
                pairs[draft] = column
                columns.remove(column)
    return pairs


def _says_the_same(draft: Draft, column: Column) -> bool:
    ours, theirs = meaning(column.header or column.name), draft.meaning
    return bool(ours.words) and (ours.words, ours.numbers, ours.age) == (theirs.words, theirs.numbers, theirs.age)


def _says_part(draft: Draft, column: Column) -> bool:
    """As "Max size" does of "Max aggregate size"."""
    ours, theirs = meaning(column.header or column.name), draft.meaning
    numbers_agree = not (ours.numbers and theirs.numbers) or ours.numbers == theirs.numbers
    return (
        numbers_agree
        and bool(ours.words and theirs.words)
        and (ours.words <= theirs.words or theirs.words <= ours.words)
    )


def _may_be(draft: Draft, column: Column, drafts: list[Draft]) -> bool:
    if draft.is_chosen and draft.role is not column.role:
        return False
    if draft.meaning.has("twofold") and draft.role is not column.role and having(drafts, column.role):
        return False  # "FA" means something else here
    unit = _unit_of(column)
    if not (draft.unit and unit and column.is_input) or draft.header == column.name:
        return True
    return not {draft.unit, PER_VOLUME.get(draft.unit)}.isdisjoint(units.alternatives(unit))


def _unit_of(column: Column) -> str:
    return column.unit or (units.FRACTION if column.role in PROPORTIONS else "")


def _adopt_units(pairs: dict[Draft, Column], drafts: list[Draft]) -> list[str]:
    notes = []
    masses = {draft: column for draft, column in pairs.items() if draft.is_mass and column.unit == units.KG_M3}
    bulk = {draft: column for draft, column in masses.items() if draft.role not in ADMIXTURES}
    sizes = [draft.typical / column.typical for draft, column in bulk.items() if draft.typical and column.typical]
    size = float(np.median(sizes)) if sizes else 1.0
    stated = [draft.unit for draft in bulk if draft.unit in (units.KG_M3, LB_YD3)]
    per_batch = volume_of(drafts) is not None and not 0.7 < size < 1.4

    for draft, column in pairs.items():
        unit = draft.table_unit = _unit_of(column)
        if (
            draft.header == column.name
            and not draft.unit_is_chosen
            and draft.unit in ("", draft.meaning.unit and meaning(column.name).unit)
            and not draft.cells.usual_unit
        ):
            draft.unit = unit
        elif draft.header == column.header and not draft.unit_is_chosen and not draft.cells.usual_unit:
            draft.unit = column.file_unit or unit
        elif not unit or (not column.is_input and draft.unit not in units.alternatives(unit)):
            draft.unit = unit
        elif not draft.unit and draft.positives.size:
            if draft in masses:
                draft.unit = (
                    stated[0]
                    if stated
                    else LB_YD3
                    if size > 1.4 and (len(sizes) > 2 or column.file_unit == LB_YD3)
                    else unit
                )
            else:
                draft.unit = unit if column.role is Role.AGE else _likeliest_unit(draft, column, unit)
            notes.append(f"No unit is given for “{draft.header}”: read as {draft.unit}.")
        draft.unit = draft.unit or unit
        if (
            draft in masses
            and draft.unit in PER_VOLUME
            and not (volume_of(drafts) and (per_batch or column.file_unit in PER_VOLUME))
        ):
            if not 0.4 < size < 2.5:
                raise InputError(f"“{draft.header}” is not per cubic metre. Give it in kg/m³, or add the batch volume.")
            draft.unit = PER_VOLUME[draft.unit]
    return notes


def _likeliest_unit(draft: Draft, column: Column, unit: str) -> str:
    """The one that brings its values nearest to those that the schema was made from."""
    offered = [unit, *([units.PERCENT, units.FRACTION] if unit in (units.PERCENT, units.FRACTION) else [])]
    offered += [column.file_unit] if column.file_unit in units.alternatives(unit) else []
    return min(
        offered,
        key=lambda one: abs(np.log(abs(units.convert(draft.typical, one, unit) / (column.typical or 1)) + 1e-9)),
    )


def _match_strengths(drafts: list[Draft], schema: Schema, layout: Layout, options: Options, to_learn: bool) -> None:
    target = schema[schema.target]
    namesake = next(
        (draft for draft in drafts if draft.header in (target.name, target.header) and not draft.name), None
    )
    if namesake and options.target is None and namesake.role is not Role.STRENGTH:
        options = replace(options, target=namesake.header)
    choose_strengths(drafts, options, required=to_learn)
    strengths = [draft for test in tests_of(drafts).values() for draft in test]
    if namesake in strengths and namesake and not namesake.unit:
        namesake.unit = units.MPA if namesake.header == target.name else target.file_unit
    if to_learn:
        drop_unfit_units(strengths, options)
        guess_strengths(drafts, layout.captions, options)
    for draft in strengths:
        draft.name, draft.table_unit = target.name, units.MPA
        if draft.unit not in units.alternatives(units.MPA):
            draft.unit = (
                "psi"
                if draft.typical > 700 and target.file_unit != "kPa"
                else _likeliest_unit(draft, target, units.MPA)
            )
    for draft in having(drafts, Role.AGE):
        if not draft.name and not draft.cells.is_empty:  # the schema has no age, but this file tells one
            draft.name, draft.unit, draft.table_unit = (
                draft.header,
                draft.unit if draft.unit in units.alternatives(units.DAYS) else units.DAYS,
                units.DAYS,
            )
    if not to_learn:
        _drop_other_tests(drafts, schema)


def _add_new_materials(drafts: list[Draft]) -> None:
    """A material that the earlier results did without becomes an input."""
    model = next((draft for draft in having(drafts, *MATERIALS) if draft.name), None)
    for draft in drafts:
        if draft.name or draft.role is Role.REPLICATE:
            continue
        if draft.positives.size and ((draft.role in SHARES and draft.unit) or (draft.role in MATERIALS and model)):
            if model and draft.role in MATERIALS:
                is_alike = draft.unit in units.alternatives(model.unit)
                draft.unit, draft.table_unit = draft.unit if is_alike else model.unit, model.table_unit
            else:
                draft.table_unit = units.PERCENT
            draft.name, draft.is_input = table_name(draft), True
        else:
            draft.reason = draft.reason or "The first file has no such column."


def _drop_other_tests(drafts: list[Draft], schema: Schema) -> None:
    """Columns per age or specimen unfold only where they stand in for an input that the file lacks."""
    lacking = {column.role for column in schema.inputs if column.name not in {draft.name for draft in drafts}}
    ages = [draft for draft in having(drafts, Role.AGE) if draft.name]
    only_age = {
        float(units.convert(age, draft.unit, units.DAYS)) for draft in ages for age in np.unique(draft.positives)[:2]
    } or {schema.age}
    tests = tests_of(drafts)
    one_shape = len({specimen for _, specimen in tests}) == 1
    for (age, _), test in tests.items():
        age_fits = age is None or Role.AGE in lacking or {age} == only_age or (only_age == {None} and len(tests) == 1)
        if not age_fits or not (one_shape or Role.SPECIMEN in lacking):
            for draft in test:
                draft.role, draft.name = Role.OTHER_RESULT, ""


def missing_error(missing: list[Column], drafts: list[Draft]) -> InputError:
    named = quoted((f"{c.name} ({c.unit})" if c.unit and c.label == c.name else c.name for c in missing), 30)
    spare = [draft.header for draft in drafts if not draft.name]
    zero = " Enter 0 for a material that the mixes do not hold." if any(c.role in MATERIALS for c in missing) else ""
    unused = f" These columns match no input: {quoted(spare)}." if spare else ""
    return InputError(
        f"It has no column for {named}. Add or rename {'it' if len(missing) == 1 else 'them'}.{zero}{unused}"
    )
