"""Everything in a Dataset, derived from its parts and the user's word on single rows."""

import hashlib
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from mixwright.core.data.checks import Checker
from mixwright.core.data.columns import final_schema, first_schema, widened
from mixwright.core.data.limits import MOST_RESULTS, too_many_results
from mixwright.core.data.mixes import group_mixes
from mixwright.core.data.origins import Origins
from mixwright.core.data.part import Part
from mixwright.core.data.reading.cells import spelling
from mixwright.core.data.reading.pipeline import Reading, read_sheet
from mixwright.core.data.reading.strengths import tests_of
from mixwright.core.data.reading.tables import Columns, as_frame, with_known_categories, without_inapplicable
from mixwright.core.data.reading.values import SHARES
from mixwright.core.data.roles import DATES, LABELS, MATERIALS, Role
from mixwright.core.data.rows import Rows, rows_of
from mixwright.core.data.schema import Column, Schema
from mixwright.core.data.sheet import Cell, cell_at
from mixwright.core.data.sifting import BY_USER, NO_RESULT, sift
from mixwright.core.data.source import naming
from mixwright.core.errors import InputError


def derive(
    parts: tuple[Part, ...], exclusions: tuple[Cell, ...], confirmations: tuple[Cell, ...], first: Reading | None = None
) -> dict[str, Any]:
    """The fields of a Dataset. `first` is the reading of the first part, where it is already made."""
    readings, schema = _read(parts, first)
    parts = tuple(map(_as_read, parts, readings))
    everywhere = Origins(parts, pd.concat(map(_origins, range(len(parts)), readings), ignore_index=True))
    columns = {c.name: np.concatenate([_values(reading, c) for reading in readings]) for c in schema.columns}
    if len(parts) > 1:
        columns = with_known_categories(
            columns, final_schema(schema, {name: values[: len(readings[0].rows)] for name, values in columns.items()})
        )
    sifted = sift(readings, schema, columns, everywhere, exclusions, confirmations)
    kept = sifted.reasons == ""
    with naming(parts[0].title):
        _refuse_if_useless(schema, sifted.reasons, everywhere)

    columns = {name: values[kept] for name, values in columns.items()}
    schema = final_schema(schema, columns)
    origins = Origins(parts, everywhere.frame[kept].reset_index(drop=True))
    notes = [
        note + everywhere.of(at).replace(" of ", " (", 1) + ")" * bool(at)
        for at, one in enumerate(readings)
        for note in (*_corrections(parts[at]), *one.notes)
    ]
    notes += _gaps(schema, columns, origins, readings)
    notes += [
        f"Left out, for {reason}: {everywhere.places(np.flatnonzero(sifted.reasons == reason))}.".replace(
            "for excluded", "excluded"
        )
        for reason in dict.fromkeys(sifted.reasons[~kept])
    ]
    table = as_frame(without_inapplicable({column.name: columns[column.name] for column in schema.columns}, schema))
    mixes = group_mixes(schema, table)
    spread = np.concatenate([reading.results.spread for reading in readings])[kept]
    checks = [*sifted.checks, *Checker(schema, table, mixes, origins, spread).all()]
    confirmed = set(confirmations)
    return {
        "parts": parts,
        "exclusions": exclusions,
        "confirmations": confirmations,
        "table": table,
        "schema": schema,
        "mix_ids": mixes,
        "origins": origins.frame,
        "excluded": _excluded(everywhere, sifted.reasons),
        "untested": _untested(parts, readings, schema, sifted.reasons == NO_RESULT),
        "checks": tuple(check for check in checks if check.holds or not confirmed.issuperset(check.cells)),
        "reading_notes": tuple(notes),
        "fingerprint": _fingerprint(schema, table, mixes),
    }


def schema_of(parts: tuple[Part, ...]) -> Schema:
    """What a further file is matched to."""
    return _read(parts, None)[1]


def _read(parts: tuple[Part, ...], first: Reading | None) -> tuple[list[Reading], Schema]:
    with naming(parts[0].title):
        readings = [first or read_sheet(parts[0].corrected_sheet, parts[0].options)]
    schema = first_schema(readings[0])
    for part in parts[1:]:
        with naming(part.title):
            readings.append(read_sheet(part.corrected_sheet, part.options, schema))
            schema = widened(schema, readings[-1])
    return [_without_headings(reading) for reading in readings], schema


def _without_headings(reading: Reading) -> Reading:
    """A row that only gives the recipe of the rows below it is no untested mix."""
    values, results = reading.values, reading.results
    is_heading = np.isin(reading.rows, values.recipe_rows[values.recipe_rows != values.rows])
    return replace(reading, results=results[~(is_heading & np.isnan(results.strength) & np.isnan(results.age))])


def _as_read(part: Part, reading: Reading) -> Part:
    layout = reading.layout
    return replace(
        part,
        header_row=layout.header_row + 1,
        header_rows=tuple(row + 1 for row in layout.header_rows),
        fields=tuple(draft.finished() for draft in reading.drafts),
        rows=layout.rows,
    )


def _origins(part: int, reading: Reading) -> pd.DataFrame:
    results = reading.results
    places = {
        "part": part,
        "row": reading.rows,
        "recipe_row": reading.values.recipe_rows[results.index],
        "column": results.column,
    }
    return pd.DataFrame(places, dtype=np.int32).assign(is_unfolded=len(tests_of(reading.drafts)) > 1)


def _values(reading: Reading, column: Column) -> np.ndarray:
    """A column that one of several files lacks is none of a material, and otherwise unknown."""
    if (values := reading.column(column)) is not None:
        return values
    is_none = column.is_input and column.role in (*MATERIALS, *SHARES)
    filling = (
        np.datetime64("NaT", "s")
        if column.role in DATES
        else 0.0
        if is_none
        else None
        if column.typical is None
        else np.nan
    )
    return np.full(len(reading.rows), filling)


def _refuse_if_useless(schema: Schema, reasons: np.ndarray, origins: Origins) -> None:
    if not schema.inputs:
        raise InputError("No column is an input. A model needs the mixes' materials or ratios beside their strength.")
    if not (reasons == "").any():
        why = "; ".join(
            f"{reason} in {origins.places(np.flatnonzero(reasons == reason))}" for reason in dict.fromkeys(reasons)
        )
        raise InputError(f"No result can be used: {why}.")
    if (reasons == "").sum() > MOST_RESULTS:
        raise too_many_results()


def _corrections(part: Part) -> list[str]:
    return [
        f"You corrected {address} from “{spelling(part.sheet.cells[cell_at(address)])}” to “{text}”."
        for address, text in part.corrections.items()
    ]


def _gaps(schema: Schema, columns: Columns, origins: Origins, readings: list[Reading]) -> list[str]:
    notes = []
    for column in schema.inputs:
        values = columns[column.name]
        absent = columns[column.describes] == 0 if column.describes else np.zeros(len(values), dtype=bool)
        if absent.any():
            where = origins.places(np.flatnonzero(absent))
            notes.append(f"“{column.name}” does not apply where “{column.describes}” is 0: {where}.")
        if column.has_unknowns:
            unknown = pd.isna(values) | ((values == 0) & (column.role is Role.PARTICLE_SIZE))
            notes.append(
                f"“{column.name}” is unknown in {origins.places(np.flatnonzero(unknown & ~absent))}; the models fill it in."
            )
        if column.role in (*MATERIALS, *SHARES):
            lacking = [
                part.title
                for part, reading in zip(origins.parts, readings, strict=True)
                if reading.draft(column) is None
            ]
            notes += [f"{title} has no “{column.name}”: read as none." for title in lacking]
    return notes


def _excluded(everywhere: Origins, reasons: np.ndarray) -> pd.DataFrame:
    left_out = Origins(everywhere.parts, everywhere.frame[reasons != ""].reset_index(drop=True))
    why, frame = reasons[reasons != ""], left_out.frame
    texts = as_frame({"address": np.array(left_out.addresses(), dtype=object), "reason": why})
    return texts.assign(
        part=frame["part"],
        row=frame["row"],
        column=frame["column"].where(frame["is_unfolded"], -1),
        by_user=why == BY_USER,
    )


def _untested(parts: tuple[Part, ...], readings: list[Reading], schema: Schema, is_untested: np.ndarray) -> Rows:
    shares = np.split(is_untested, np.cumsum([len(reading.rows) for reading in readings])[:-1])
    found = [
        rows_of(replace(reading, results=reading.results[share], notes=[]), schema, part.file, part.path)
        for part, reading, share in zip(parts, readings, shares, strict=True)
    ]
    found = [rows for rows in found if len(rows.table)] or found[:1]
    return replace(
        found[0],
        table=pd.concat([rows.table for rows in found], ignore_index=True),
        original=pd.concat([rows.original for rows in found], ignore_index=True),
        warnings=tuple(warning for rows in found for warning in rows.warnings),
        usable=np.concatenate([rows.usable for rows in found]),
    )


def _fingerprint(schema: Schema, table: pd.DataFrame, mixes: np.ndarray) -> str:
    """Of all that a model or its validation depends on."""
    digest = hashlib.sha256(f"{schema.age}".encode() + mixes.astype("<i8").tobytes())
    for column in schema.columns:
        if column.is_input or column.role in (Role.STRENGTH, Role.CAST_DATE, *LABELS):
            values = table[column.name]
            digest.update(f"{column.name, column.role.value, column.is_input, column.unit, column.describes}".encode())
            digest.update(
                "\0".join(values.fillna("")).encode() if values.dtype == "str" else values.to_numpy().tobytes()
            )
    return digest.hexdigest()
