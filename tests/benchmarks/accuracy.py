"""Errors of the concrete-aware models on new mixes: the figures of docs/accuracy.md.

python tests/benchmarks/accuracy.py TABLE.csv ...     tables with the columns `mix`, `fold_mixes` and `fold_rows`
python tests/benchmarks/accuracy.py --sources FILE    each source of 40 to 190 results alone, a mix left out in turn
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from catboost import CatBoostRegressor

from mixwright.core import read_dataset, train
from mixwright.core.data.roles import Role

MODELS = ("blend", "gaussian-process", "gradient-boosting")


def predict(key, seen, held):
    dataset = read_dataset(seen)
    if key == "catboost":
        peer = CatBoostRegressor(verbose=0, thread_count=1, allow_writing_files=False)
        return peer.fit(seen.iloc[:, :-1], seen.iloc[:, -1]).predict(held.iloc[:, :-1])
    return train(dataset, key, calibrate=False).predict(held)["predicted"].to_numpy()


def errors(results, folds, keys):
    """Pooled RMSE in MPa. Strength is the last column."""
    predicted = pd.DataFrame(np.nan, results.index, keys)
    for held in (folds == fold for fold in np.unique(folds)):
        for key in keys:
            predicted.loc[held, key] = predict(key, results[~held], results[held])
    return (predicted.sub(results.iloc[:, -1], axis=0) ** 2).mean(skipna=False) ** 0.5


def on_tables(paths):
    for path in paths:
        table = pd.read_csv(path)
        results = table.drop(columns=["mix", "fold_mixes", "fold_rows"])
        yield path.stem, errors(results, table["fold_mixes"], [*MODELS, "catboost"])


def on_sources(path):
    dataset = read_dataset(path)
    for source, rows in dataset.table.groupby(dataset.schema.name_of(Role.SOURCE)):
        if 40 <= len(rows) <= 190:
            yield (
                source,
                errors(rows[[*dataset.inputs, dataset.target]], dataset.mix_ids[rows.index], ["blend", "abrams"]),
            )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("tables", nargs="*", type=Path)
    parser.add_argument("--sources", type=Path)
    arguments = parser.parse_args()
    figures = pd.DataFrame(dict(on_sources(arguments.sources) if arguments.sources else on_tables(arguments.tables))).T
    figures.loc["geometric mean"] = np.exp(np.log(figures).mean())
    print(figures.round(3).to_string())
