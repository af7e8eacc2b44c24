"""The schema that follows from the readings of a dataset's files."""

from dataclasses import replace

import numpy as np
import pandas as pd

from mixwright.core.data import units
from mixwright.core.data.reading.fields import Draft, having
from mixwright.core.data.reading.matching import missing_error
from mixwright.core.data.reading.pipeline import Reading
from mixwright.core.data.reading.strengths import tests_of
from mixwright.core.data.reading.tables import Columns, described_material
from mixwright.core.data.reading.understanding import AGE, SPECIMEN
from mixwright.core.data.roles import MATERIALS, PROPORTIONS, Role
from mixwright.core.data.schema import Column, Schema
from mixwright.core.errors import InputError


def first_schema(reading: Reading) -> Schema:
    """With an age and a specimen wherever headers or dates give them; `final_schema` drops those that never change."""
    strengths = having(reading.drafts, Role.STRENGTH)
    target = replace(column_of(strengths[0]), header=strengths[0].header if len(strengths) == 1 else "")
    columns = [column_of(draft) for draft in reading.drafts if draft.name not in ("", target.name)]
    names, tests = {column.name for column in columns}, tests_of(reading.drafts)
    if not any(column.role is Role.AGE for column in columns):
        if reading.values.dated_ages is not None or any(age is not None for age, _ in tests):
            why = "From the strengths' headers." if any(age for age, _ in tests) else "From the cast and test dates."
            name = AGE if AGE not in names else "Age at test"
            columns.append(Column(name, Role.AGE, True, units.DAYS, file_unit=units.DAYS, reason=why))
    if any(specimen for _, specimen in tests):
        name = SPECIMEN if SPECIMEN not in names else "Specimen shape"
        columns.append(Column(name, Role.SPECIMEN, True, reason="From the strengths' headers.", categories=()))
    return Schema((*columns, target), target.name)


def column_of(draft: Draft) -> Column:
    unit, file_unit = ("" if draft.is_text else unit for unit in (draft.table_unit, draft.unit))
    return Column(
        name=draft.name,
        role=draft.role,
        is_input=draft.is_input,
        unit="" if unit == units.FRACTION else unit,
        header=draft.header,
        file_unit="" if file_unit == unit == units.FRACTION else file_unit,
        reason=draft.reason,
        categories=() if draft.is_text and draft.is_input else None,
        typical=None
        if draft.is_text
        else draft.typical
        and float(
            units.convert(draft.typical, draft.unit, unit) if unit in units.alternatives(draft.unit) else draft.typical
        ),
    )


def widened(schema: Schema, reading: Reading) -> Schema:
    """The schema with the materials and labels that an appended file brings. It may lack only properties."""
    needed = schema.inputs_with(*MATERIALS, *PROPORTIONS, Role.AGE)
    if missing := [column for column in needed if reading.column(column) is None]:
        raise missing_error(missing, reading.drafts)
    if schema.name_of(Role.AGE) is None and len(np.unique(reading.results.age[reading.results.age > 0])) > 1:
        raise InputError("It has results at several ages, but the first file gives no ages. Add an age column there.")
    names = {column.name for column in schema.columns}
    new = [
        column_of(draft)
        for draft in reading.drafts
        if draft.name and draft.name not in names and draft.role is not Role.AGE
    ]
    return replace(schema, columns=(*schema.columns[:-1], *new, schema.columns[-1]))


def final_schema(schema: Schema, columns: Columns) -> Schema:
    """With what only the results that are learnt from can tell."""
    age, kept = None, []
    for column in schema.columns:
        values = columns[column.name]
        known = values[pd.notna(values)]
        if not column.header and column.is_input and len(pd.unique(known)) == 1 and "dates" not in column.reason:
            age = float(known[0]) if column.role is Role.AGE else age
        elif column.categories is not None:
            kept.append(replace(column, categories=tuple(sorted(set(known))), has_unknowns=len(known) < len(values)))
        elif values.dtype.kind == "f":
            material = described_material(column, schema.inputs, columns) if column.is_input else ""
            applies = columns[material] != 0 if material else np.ones(len(values), dtype=bool)
            positives = values[applies & (values > 0)]
            typical = float(np.median(positives)) if positives.size else 0.0
            unknown = np.isnan(values) | ((values == 0) & (column.role is Role.PARTICLE_SIZE))
            kept.append(
                replace(column, describes=material, typical=typical, has_unknowns=bool((unknown & applies).any()))
            )
        else:
            kept.append(replace(column, typical=None))
    return Schema(tuple(kept), schema.target, age)
