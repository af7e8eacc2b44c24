"""The tested mixes that a proposal has to beat."""

import numpy as np
import pandas as pd

from mixwright.core.mix_design.brief import Brief, age_input

SAME_AGE = 0.05  # a result at 27 or 29 days counts for 28


def tested_mixes(brief: Brief) -> pd.DataFrame:
    """Those with a result at the first age, on the same specimen and curing. Indexed by a row of the dataset."""
    tested = brief.model.tested
    table, name = tested.inputs.reset_index(drop=True), age_input(tested)
    alike = np.ones(len(table), bool)
    for condition, value in brief.conditions.items():
        alike &= (table[condition].isna() if pd.isna(value) else table[condition] == value).to_numpy()
    at_age = [alike & (np.abs(table[name].to_numpy() / age - 1) <= SAME_AGE) if name else alike for age in brief.ages]
    rows = np.flatnonzero(at_age[0])
    mixes, first = np.unique(tested.mixes[rows], return_index=True)
    means = (pd.Series(tested.strength[some]).groupby(tested.mixes[some]).mean().reindex(mixes) for some in at_age)
    measured = np.column_stack(list(means))

    table = table.iloc[rows[first]]
    account = brief.inventory.account({i.name: table[i.name].to_numpy(float) for i in brief.inventory.ingredients})
    meets = (measured >= brief.required).all(axis=1) & (brief.excess(table, account) == 0)
    is_assured = meets.copy()
    if meets.any():
        is_assured[meets] = (brief.estimate(table[meets])[1] >= brief.required).all(axis=1)
    columns = {"measured": measured[:, 0], "burden": brief.burden(account), "meets": meets, "is_assured": is_assured}
    return pd.DataFrame(columns, index=table.index).dropna()
