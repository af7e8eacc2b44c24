"""Time and peak memory of reading made-up files of 2,000 to 200,000 results, and of refusing larger ones.

Usage: python tests/benchmarks/reading.py
Each file is read in a fresh process. Seconds are processor time, without imports; memory is the process's peak.
"""

import multiprocessing
import resource
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
import xlsxwriter

MASSES = {"Cement": 350, "Fly ash": 60, "Water": 175, "Superplasticizer": 4, "Sand": 760, "Gravel": 1050}


def results(rows, designs=None):
    """Every recipe its own, at two ages; or the loads of a plant's coded designs, with 1 % weighing scatter."""
    rng = np.random.default_rng(0)
    recipes = rng.uniform(0.8, 1.2, (designs or rows // 2 + 1, len(MASSES))) * list(MASSES.values())
    which = rng.integers(designs, size=rows) if designs else np.arange(rows) // 2
    masses = recipes[which] * (rng.normal(1, 0.01, (rows, len(MASSES))) if designs else 1)
    table = pd.DataFrame(masses.round(1), columns=list(MASSES)).assign(Age=np.resize([7, 28], rows))
    table["Strength"] = (table["Cement"] / table["Water"] * 5 * np.log(table["Age"]) + rng.normal(0, 1, rows)).round(2)
    labels = {"Mix code": [f"D{design}" for design in which], "Ticket": np.arange(rows) + 1000}
    return table.assign(**labels) if designs else table


def write(path, rows, designs=None, stray=None):
    table = results(rows, designs)
    if path.suffix == ".csv":
        table.to_csv(path, index=False)
        return
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        for number, row in enumerate([table.columns, *table.itertuples(index=False)]):
            sheet.write_row(number, 0, row)
        if stray:
            sheet.write(stray, 1)


def measure(path):
    from mixwright.core import InputError, read_dataset

    start = time.process_time()
    try:
        outcome = read_dataset(path).summary
    except InputError:
        outcome = "refused"
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2 ** (20 if sys.platform == "darwin" else 10)
    return f"{time.process_time() - start:6.2f} s {peak:5.0f} MB  {outcome}"


def main():
    kinds = [("lab", ".csv", None), ("plant", ".csv", 30), ("lab", ".xlsx", None)]
    cases = [(f"{kind}-{n}{end}", n, designs) for kind, end, designs in kinds for n in (2000, 20_000, 200_000)]
    cases += [("over-200001.csv", 200_001), ("over-200001.xlsx", 200_001), ("over-2000000.csv", 2_000_000)]
    cases += [("stray.xlsx", 100, None, "XFD1048576")]
    with tempfile.TemporaryDirectory() as folder, multiprocessing.get_context("spawn").Pool(1, None, (), 1) as pool:
        for name, *recipe in cases:
            pool.apply(write, (path := Path(folder) / name, *recipe))
            print(f"{name:20}{pool.apply(measure, (path,))}", flush=True)


if __name__ == "__main__":
    main()
