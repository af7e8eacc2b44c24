"""Errors on new mixes, in MPa: the figures of docs/accuracy.md.

Usage: python tests/benchmarks/accuracy.py TABLE.csv ...
A table holds the inputs, then the strength, then the columns `mix`, `fold_mixes` and `fold_rows`.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from catboost import CatBoostRegressor

from mixwright.core import read_dataset, train

MODELS = ["blend", "gaussian-process", "gradient-boosting", "catboost"]


def predict(key, seen, inputs):
    if key == "catboost":
        peer = CatBoostRegressor(verbose=0, thread_count=1, allow_writing_files=False)
        return peer.fit(seen.iloc[:, :-1], seen.iloc[:, -1]).predict(inputs)
    return train(read_dataset(seen), key, calibrate=False).predict(inputs)["predicted"].to_numpy()


def errors(table):
    results = table.drop(columns=["mix", "fold_mixes", "fold_rows"])
    predicted = pd.DataFrame(np.nan, results.index, MODELS)
    for _, held in results.groupby(table["fold_mixes"]):
        for key in MODELS:
            predicted.loc[held.index, key] = predict(key, results.drop(held.index), held.iloc[:, :-1])
    return (predicted.sub(results.iloc[:, -1], axis=0) ** 2).mean(skipna=False) ** 0.5


if __name__ == "__main__":
    print(pd.DataFrame({Path(path).stem: errors(pd.read_csv(path)) for path in sys.argv[1:]}).T.round(2).to_string())
