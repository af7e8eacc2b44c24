"""First version, for clean tables."""

import re
from pathlib import Path

import pandas as pd

from mixwright.core.data.dataset import Dataset
from mixwright.core.data.mixes import group_mixes
from mixwright.core.data.roles import MATERIALS, Role
from mixwright.core.data.rows import load
from mixwright.core.data.schema import Column, Schema

WORDS = {
    "strength": r"strength|^cs\b", "age": r"\bage\b|days", "curing": "curing", "property": "max|sio2|cao|na2o|material",
    "particle-size": "size", "addition-share": "replacement", "water-cement": r"w/c|wc ", "cement": "cement",
    "fly-ash": "fly", "slag": "slag|bfs", "silica-fume": "silica", "water": "water", "superplasticizer": r"superpl|^sp\b",
    "recycled-coarse": "recycled|rca", "coarse-aggregate": r"coarse|^n?ca\b", "fine-aggregate": r"fine|sand|^fa$",
    "source": r"^ref|source", "mix-code": "mark|code", "batch": "batch|ticket", "reference": "",
}  # fmt: skip


def read_dataset(source, *, sheet=None, header_row=None, target=None, inputs=None, roles=None, units=None) -> Dataset:
    table = load(source).rename(columns=str.strip).reset_index(drop=True)
    columns = []
    for name in table:
        role = Role(next(role for role, words in WORDS.items() if re.search(words, name.lower())))
        is_input = role not in (Role.STRENGTH, Role.SOURCE, Role.MIX_CODE, Role.BATCH, Role.REFERENCE)
        known = {Role.AGE: "days", Role.STRENGTH: "MPa", Role.ADDITION_SHARE: "%", Role.PARTICLE_SIZE: "µm"}
        unit = "kg/m³" if role in MATERIALS else known.get(role, "")
        columns.append(Column(name, role, is_input, unit, name, unit))
    table = table.astype({c.name: float for c in columns if c.is_input})
    schema = Schema(tuple(columns), next(c.name for c in columns if c.role is Role.STRENGTH))
    path = "" if isinstance(source, pd.DataFrame) else str(source)
    digest = str(pd.util.hash_pandas_object(table).sum())
    return Dataset(table, schema, group_mixes(schema, table), Path(path).name or "table", path, digest, digest)
