"""First version, for clean tables."""

import io
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from mixwright.core.data.schema import Schema
from mixwright.core.errors import InputError
from mixwright.core.plain import Frame


@dataclass(frozen=True, eq=False)
class Rows:
    table: Frame
    original: Frame
    warnings: tuple[str, ...]
    notes: tuple[str, ...] = ()
    name: str = ""
    path: str = ""


def load(source):
    if isinstance(source, pd.DataFrame):
        return source
    return pd.read_excel(source, engine="calamine") if ".xls" in Path(source).suffix else pd.read_csv(source)


def read_rows(source, schema: Schema) -> Rows:
    if isinstance(source, Rows):
        return source
    original = load(source)
    table = original.rename(columns=str.strip).reset_index(drop=True)
    if missing := [c.name for c in schema.inputs if c.name not in table]:
        raise InputError(f"No column for {', '.join(missing)}.")
    table = table[[c.name for c in schema.columns if c.name in table]]
    table = table.astype({c.name: float for c in schema.inputs if c.categories is None})
    path = "" if isinstance(source, pd.DataFrame) else str(source)
    return Rows(table, original, ("",) * len(table), (), Path(path).name, path)


def read_pasted(text: str, schema: Schema) -> Rows:
    return read_rows(pd.read_csv(io.StringIO(text), sep="\t"), schema)
