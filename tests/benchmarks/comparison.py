"""Time and memory of the default comparison and of prediction, on made-up results of any size.

Usage: python tests/benchmarks/comparison.py ROWS [WORKERS] [MODEL,MODEL]
"""

import resource
import runpy
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd

from mixwright.core import compare, read_dataset
from mixwright.core.evaluation.comparison import Ranked


def cpu_seconds():
    return sum(sum(resource.getrusage(who)[:2]) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))


def timed(label, work):
    wall, cpu = time.perf_counter(), cpu_seconds()
    result = work()
    print(f"{label:45}{time.perf_counter() - wall:9.3f} s{cpu_seconds() - cpu:9.3f} s of CPU", flush=True)
    return result


def main(rows, workers="2", models=None):
    make_results = runpy.run_path(str(Path(__file__).parents[1] / "conftest.py"))["made_up_results"]
    dataset, start, ends = read_dataset(make_results(int(rows) // 3)), time.perf_counter(), []

    def watch(event):
        if isinstance(event, Ranked):
            ends.append(f"{event.model} {time.perf_counter() - start:.1f}")

    options = {"workers": int(workers), "models": models and models.split(","), "progress": watch}
    comparison = timed(f"compare, {rows} rows", lambda: compare(dataset, **options))
    peaks = [resource.getrusage(who).ru_maxrss // 1024 for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)]
    print(
        f"Ended at: {', '.join(ends)}\nPeak MB: {peaks[0]} here, {peaks[1]} in a worker", *comparison.missing, sep="\n"
    )

    model, many = comparison.models[comparison.best], make_results(50_000, ages=(7, 28), seed=1)
    curve = (
        many.iloc[:1].drop(columns="Age (days)").merge(pd.Series(np.geomspace(1, 365, 60), name="Age (days)"), "cross")
    )
    model.predict(curve)
    timed(f"{model.key}: a curve of 60 ages", lambda: model.predict(curve))
    timed("the same with an early result", lambda: model.predict(curve, known=many.iloc[:1]))
    timed("100,000 rows: the model's own time", lambda: model.strength(many))
    timed("100,000 rows: predict", lambda: model.predict(many))
    many.loc[many["Age (days)"] == 28, dataset.target] = np.nan
    timed("100,000 rows, half of them measured: forecast", lambda: model.forecast(many))


if __name__ == "__main__":
    main(*sys.argv[1:])
