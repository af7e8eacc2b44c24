import numpy as np
import pandas as pd
import pytest

from mixwright.core import read_dataset, train

CEMENT, WATER, AGE = "Cement (kg/m3)", "Water (kg/m3)", "Age (days)"
COARSE, RECYCLED = "Coarse aggregate (kg/m3)", "Recycled coarse aggregate (kg/m3)"


@pytest.fixture(scope="module")
def table(make_results):
    return make_results(mixes=150)


@pytest.fixture(scope="module")
def model(table):
    return train(read_dataset(table), "linear", calibrate=False)


def test_tested_mixes_never_warn_and_ordinary_new_ones_seldom(model, table, make_results):
    assert (model.predict(table)["warning"] == "").all()
    assert 0 < (model.predict(make_results(mixes=300, seed=1))["warning"] != "").mean() < 0.2


def test_each_input_out_of_range_is_named_with_its_range(model, table):
    [warning] = model.predict(table.iloc[:1].assign(**{CEMENT: 700, AGE: 365}))["warning"]
    assert f"Cement of 700 kg/m³ is outside the tested range ({table[CEMENT].min():g} kg/m³ to 4" in warning
    assert "Age of 365 days is outside the tested range (7 days to 90 days)" in warning


def test_an_unlike_combination_names_its_inputs(model, table):
    [warning] = model.predict(table.iloc[:1].assign(**{COARSE: 1000, RECYCLED: 1000}))["warning"]
    assert "unlike any tested mix" in warning
    assert COARSE in warning and RECYCLED in warning


def test_a_water_binder_never_tested_is_named(table):
    ratio = table[WATER] / (table[CEMENT] + table["Fly ash (kg/m3)"])
    seen = table[ratio < 0.6]
    row = seen.iloc[:1].assign(**{CEMENT: seen[CEMENT].min(), WATER: seen[WATER].max(), "Fly ash (kg/m3)": 0})
    [warning] = train(read_dataset(seen), "linear", calibrate=False).predict(row)["warning"]
    assert "water/binder of 0.7" in warning


def test_is_outside_is_true_exactly_where_a_warning_is_given(model, table):
    rng = np.random.default_rng(0)
    odd = pd.DataFrame({name: rng.choice(table[name], 500) for name in table})
    odd[CEMENT] += 10
    out = model.predict(odd)
    assert 0 < model.is_outside(odd).mean() < 1
    np.testing.assert_array_equal(model.is_outside(odd), out["warning"].str.contains("tested"))


def test_an_unseen_category_is_outside_and_named_once(table):
    table = table.assign(**{"Cement type": np.where(table.index // 3 % 2, "CEM I", "CEM II")})
    model, row = (
        train(read_dataset(table), "linear", calibrate=False),
        table.iloc[:1].assign(**{"Cement type": "CEM V"}),
    )
    assert model.is_outside(row).all()
    assert model.predict(row).at[0, "warning"].count("CEM V") == 1


def test_the_nearest_tested_mixes_come_with_their_results(model, table):
    row = table.iloc[[31]].assign(**{WATER: table.at[31, WATER] + 2})
    assert model.nearest(row, 4)[0, 0] == 30
    nearest = model.nearest_results(row, count=4)
    assert nearest["Nearest"].tolist() == np.repeat([1, 2, 3, 4], 3).tolist()
    assert nearest["Strength (MPa)"].iloc[:3].tolist() == table.loc[30:32, "Strength (MPa)"].tolist()


def test_a_ratio_that_contradicts_its_masses_is_named(table):
    table = table.assign(**{"W/C": (table[WATER] / table[CEMENT]).round(3)})
    model, rows = train(read_dataset(table), "linear", calibrate=False), table.iloc[[0, 0]].reset_index(drop=True)
    rows.loc[1, "W/C"] *= 0.9
    assert model.predict(rows)["warning"].str.contains("does not agree with the masses").tolist() == [False, True]


def test_a_model_that_loses_strength_with_age_says_so(make_results):
    table = make_results(ages=(7, 28, 28, 90))
    table.loc[table["Age (days)"] == 90, "Strength (MPa)"] *= 0.6
    rows = table.iloc[[0, 1, 3]].drop(columns="Strength (MPa)")
    for key, expected in (("decision-tree", [False, False, True]), ("gaussian-process", [False] * 3)):
        warnings = train(read_dataset(table), key, calibrate=False).predict(rows)["warning"]
        assert warnings.str.contains("falls with age").tolist() == expected
