"""First version, for clean tables."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mixwright.core.data.rows import Rows, read_rows
from mixwright.core.data.schema import Schema
from mixwright.core.plain import Array, Frame


@dataclass(frozen=True, eq=False)
class Dataset:
    table: Frame
    schema: Schema
    mix_ids: Array
    name: str
    path: str
    fingerprint: str
    checksum: str
    notes: tuple[str, ...] = ()
    checks: tuple[str, ...] = ()
    excluded: tuple[str, ...] = ()

    @property
    def inputs(self) -> list[str]:
        return [column.name for column in self.schema.inputs]

    @property
    def target(self) -> str:
        return self.schema.target

    @property
    def strength(self) -> np.ndarray:
        return self.table[self.target].to_numpy()

    @cached_property
    def addresses(self) -> list[str]:
        return [f"row {row + 2}" for row in range(len(self.table))]

    @property
    def untested(self) -> Rows:
        return read_rows(self.table.iloc[:0], self.schema)

    @property
    def summary(self) -> str:
        return f"{len(self.table)} results of {self.mix_ids.max() + 1} mixes."
