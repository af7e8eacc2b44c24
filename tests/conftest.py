"""Fixtures that all tests share. The made-up results follow a known law, so tests know the right answer."""

import os
from pathlib import Path

# As in the program's own fits. On a busy computer, threaded libraries spend their time waiting for each other.
os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")

import numpy as np
import pandas as pd
import pytest

from mixwright import core

SHARED = Path(__file__).parents[2] / "shared"


def true_strength(table):
    binder = table["Cement (kg/m3)"] + 0.4 * table["Fly ash (kg/m3)"]
    recycled = table["Recycled coarse aggregate (kg/m3)"]
    share = recycled / (recycled + table["Coarse aggregate (kg/m3)"])
    age = table["Age (days)"]
    return 130 * np.exp(-2.2 * table["Water (kg/m3)"] / binder) * (1 - 0.15 * share) * age / (4 + 0.85 * age)


def made_up_results(mixes=40, ages=(7, 28, 90), noise=0.04, seed=0):
    rng = np.random.default_rng(seed)
    cement, water = rng.uniform(260, 460, mixes), rng.uniform(150, 205, mixes)
    fly_ash = rng.choice([0, 50, 100], mixes)
    share, coarse = rng.choice([0, 0.3, 0.6, 1], mixes), rng.uniform(950, 1100, mixes)
    others = cement / 3.15 + fly_ash / 2.35 + water + coarse * ((1 - share) / 2.68 + share / 2.4)
    recipes = pd.DataFrame(
        {
            "Cement (kg/m3)": cement,
            "Fly ash (kg/m3)": fly_ash,
            "Water (kg/m3)": water,
            "Fine aggregate (kg/m3)": (980 - others) * 2.65,
            "Coarse aggregate (kg/m3)": coarse * (1 - share),
            "Recycled coarse aggregate (kg/m3)": coarse * share,
        }
    ).round()
    table = recipes.merge(pd.Series(ages, name="Age (days)"), how="cross")
    table["Strength (MPa)"] = (true_strength(table) * np.exp(rng.normal(0, noise, len(table)))).round(2)
    return table


@pytest.fixture(scope="session")
def make_results():
    return made_up_results


@pytest.fixture(scope="session")
def strength_law():
    return true_strength


@pytest.fixture(scope="session")
def small_study():
    dataset = core.read_dataset(made_up_results())
    return core.Study(dataset, core.compare(dataset, models=["gaussian-process", "gmdh", "linear", "abrams"]))


@pytest.fixture(scope="session")
def shared():
    if not SHARED.is_dir():
        pytest.skip("the folder of public files is not beside the project")
    return SHARED


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """No test touches the user's own preferences, log or recovery copies."""
    folder = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("MIXWRIGHT_HOME", str(folder))
    return folder
