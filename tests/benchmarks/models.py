"""The two papers' models on new mixes: their errors, their cost, and what the horse herd adds to random search.

Usage: models.py {errors,herd} TABLE.csv ...
A table's `fold_mixes` column fixes its five folds; without one they are drawn by mix.
"""

import sys
import time
from dataclasses import replace
from pathlib import Path
from unittest import mock

import numpy as np
import pandas as pd
from catboost import CatBoostRegressor
from threadpoolctl import threadpool_limits

from mixwright.core import MODELS, read_dataset
from mixwright.core.data.folds import folds_by_group
from mixwright.core.models import hoa
from mixwright.core.models.learner import PAPER_A, PAPER_B
from mixwright.core.models.spec import Examples
from mixwright.core.models.tuning import tune

FUZZY = "fuzzy-gmdh-hoa"


def load(path):
    table = pd.read_csv(path)
    dataset = read_dataset(table.drop(columns=["mix", "fold_mixes", "fold_rows"], errors="ignore"))
    examples = Examples(dataset.schema, dataset.table[dataset.inputs], dataset.strength, dataset.mix_ids, seed=0)
    return examples, table["fold_mixes"].to_numpy() if "fold_mixes" in table else folds_by_group(examples.mixes, 5, 0)


def model(key, **given):
    def fit(seen):
        arrays = MODELS[key].fit(seen, tune(MODELS[key], seen, given)[0])
        return lambda table: MODELS[key].predict(arrays, seen.schema, table)

    return fit


def catboost(seen):
    kinds = [column.name for column in seen.schema.inputs if column.categories]
    peer = CatBoostRegressor(verbose=0, thread_count=1, allow_writing_files=False, cat_features=kinds)
    return peer.fit(seen.table, seen.strength).predict


def random_search(cost, lower, upper, *, horses, iterations, seed):
    """As many trials as the herd has."""
    trials = [MINIMISE(cost, lower, upper, horses=horses, iterations=0, seed=seed) for _ in range(iterations + 1)]
    positions, costs = np.stack([trial.best for trial in trials], -2), np.stack([trial.cost for trial in trials], -1)
    order = costs.argsort()
    return hoa.Herd(np.take_along_axis(positions, order[..., None], -2), np.sort(costs))


MINIMISE = hoa.minimise


def measure(fit, examples, folds, seeds=1):
    """RMSE on new mixes, RMSE on the training rows, and processor seconds per fit."""
    new, training, seconds = [], [], 0
    for seed, fold in np.ndindex(seeds, 5):
        seen, held = replace(examples.only(folds != fold), seed=seed), examples.only(folds == fold)
        start = time.process_time()
        predict = fit(seen)
        new.extend(predict(held.table) - held.strength)
        seconds += time.process_time() - start
        training.extend(predict(seen.table) - seen.strength)
    return np.sqrt(np.mean(np.square(new))), np.sqrt(np.mean(np.square(training))), seconds / 5 / seeds


def geometric_mean(values):
    return np.exp(np.log(values).mean(axis=0))


def errors(tables):
    fits = {"CatBoost": catboost, f"{FUZZY}, series off": model(FUZZY, series=False)}
    for key, spec in MODELS.items():
        if spec.family in (PAPER_A, PAPER_B) or key == "abrams":
            fits[key] = model(key)
        if spec.published:
            fits[f"{key}, published"] = model(key, **spec.published)
    found = {name: np.array([measure(fit, *table) for table in tables.values()]) for name, fit in fits.items()}
    rows = {name: [*each[:, 0], *geometric_mean(each / found["CatBoost"])[::2]] for name, each in found.items()}
    return pd.DataFrame(rows, index=[*tables, "RMSE / CatBoost", "time / CatBoost"]).T


def herd(tables):
    rows = {}
    for name, given, seeds in (
        ("stronger, 5 horses × 2", {}, 2),
        ("stronger, 10 horses × 10", {"horses": 10, "iterations": 10}, 1),
        ("published, 50 horses × 150", {"form": "published"}, 1),
    ):
        for search in (MINIMISE, random_search):
            with mock.patch.object(hoa, "minimise", search):
                found = [measure(model(FUZZY, **given), *table, seeds) for table in tables.values()]
            rows[name, "HOA" if search is MINIMISE else "random"] = geometric_mean(found)[:2]
    return pd.DataFrame(rows, index=["new mixes", "training rows"]).T


if __name__ == "__main__":
    with threadpool_limits(1):
        part = {"errors": errors, "herd": herd}[sys.argv[1]]
        print(part({Path(path).stem: load(path) for path in sys.argv[2:]}).round(2).to_string())
