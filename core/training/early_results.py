"""Measured results that inform the other rows of their batch or mix."""

import numpy as np
import pandas as pd

from mixwright.core.data.mixes import group_mixes, number_rows
from mixwright.core.data.roles import CONDITIONS, Role
from mixwright.core.data.schema import Schema


def label_loads(schema: Schema, table: pd.DataFrame, mixes: np.ndarray) -> np.ndarray:
    """A number per mixer load. Without a batch, the cast date and the very same weights tell a load."""
    marks = [c.name for c in schema.inputs if c.role not in CONDITIONS]
    marks += [name for name in [schema.name_of(Role.CAST_DATE)] if name in table]
    batches = _batches(schema, table)
    weights = number_rows(table[marks]) if marks else np.zeros(len(table), int)
    return number_rows(np.column_stack([mixes, batches, np.where(batches < 0, weights, -1)]))


def pool(schema: Schema, rows: pd.DataFrame, known: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    both = pd.concat([known, rows], ignore_index=True)
    loads = label_loads(schema, both, group_mixes(schema, both))
    return loads[len(known) :], loads[: len(known)]


def _batches(schema: Schema, table: pd.DataFrame) -> np.ndarray:
    name = schema.name_of(Role.BATCH)
    return pd.factorize(table[name])[0] if name in table else np.full(len(table), -1)
