"""The mixes from which an analysis starts."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from mixwright.core.data.roles import CONDITIONS, Role
from mixwright.core.training.tested import Tested

STANDARD_AGE = 28.0


def representative(tested: Tested, count: int) -> pd.DataFrame:
    """At most `count` tested rows, evenly spread from the weakest to the strongest. The index is the Dataset's."""
    by_strength = np.argsort(tested.strength, kind="stable")
    count = min(count, len(by_strength))
    return tested.inputs.iloc[by_strength[((np.arange(count) + 0.5) * len(by_strength) / count).astype(int)]]


def mean_mix(tested: Tested) -> pd.DataFrame:
    """One row with every input at its mean, or its commonest category. Nobody need have cast it."""
    columns = tested.inputs.items()
    return pd.DataFrame(
        {
            name: [cells.mean()] if tested.schema[name].categories is None else _commonest(cells)
            for name, cells in columns
        }
    )


def central_mix(tested: Tested, using: Sequence[str] = ()) -> pd.DataFrame:
    """The tested row nearest the middle of all mixes, at the age nearest 28 days. The index is the Dataset's.

    It is one that has the inputs in `using`, if any does: a powder's fineness cannot matter to a mix without powder.
    """
    schema, table, space = tested.schema, tested.inputs, tested.space
    needed = {name for each in using if schema[each].role not in CONDITIONS for name in (each, schema[each].describes)}
    cells = table[[name for name in table if name in needed]]
    lacking = (cells.isna() | (cells == 0)).sum(axis=1).to_numpy()
    remoteness = np.linalg.norm(space.points - np.median(space.points, axis=0), axis=1)[space.mix_of_row]
    age = age_input(tested)
    off_age = np.abs(table[age].to_numpy(float) - STANDARD_AGE) if age else np.zeros(len(table))
    return table.iloc[np.lexsort([off_age, remoteness, lacking])[:1]]


def age_input(tested: Tested) -> str | None:
    return next((c.name for c in tested.schema.inputs_with(Role.AGE) if c.categories is None), None)


def _commonest(cells: pd.Series) -> pd.Series:
    return cells.mode().reindex([0])
