"""Ways of keeping results in which a number is easily taken for something else."""

import pandas as pd
import pytest

from mixwright.core import InputError
from mixwright.core.data.rows import read_rows

MATERIALS = ["Cement", "Fly ash", "Water", "Sand", "Gravel"]
LB_YD3 = 1.685555  # per kg/m³


@pytest.fixture
def wide(plain):
    """wide(headers, cells) gives the plain table with a row per mix; `cells` takes its two strengths."""
    mixes = list(zip(plain[1::2], plain[2::2], strict=True))
    return lambda headers, cells: [[*MATERIALS, *headers], *([*a[:5], *cells(a[6], b[6])] for a, b in mixes)]


@pytest.mark.parametrize(
    ("headers", "cells"),
    [
        (["7d-1", "7d-2", "28d-1", "28d-2"], lambda a, b: [a - 1, a + 1, b - 1, b + 1]),
        (["7 Day", "28 Day A", "28 Day B", "28 Day C"], lambda a, b: [a, b - 1, b - 1, b + 2]),
        (["7 Day", "28 Day A", "28 Day B", "28 Day Avg"], lambda a, b: [a, b - 1, b + 1, b]),
        (["Age 1", "Strength 1", "Age 2", "Strength 2"], lambda a, b: [7, a, 28, b]),
        (["Strength", "Age", "Strength", "Age"], lambda a, b: [a, 7, b, 28]),
    ],
)
def test_each_strength_keeps_its_own_age(read, wide, is_plain, headers, cells):
    is_plain(read(wide(headers, cells)))


def test_pairs_whose_ages_vary_are_never_averaged(read, wide):
    rows = wide(["Age 1", "Strength 1", "Age 2", "Strength 2"], lambda a, b: [7, a, 28 if b > 30 else 56, b])
    with pytest.raises(InputError, match="ages of their own"):
        read(rows)
    table = read(rows, target="Strength 2").table
    assert table[["Age 2", "Strength 2"]].to_numpy().tolist() == [[28, 35.25], [28, 31.4], [28, 49.7], [56, 26.9]]


def test_lettered_specimens_under_a_group_are_averaged(read, wide):
    dataset = read([[*[""] * 5, "Strength (MPa)", "", ""], *wide("ABC", lambda a, b: [b - 1, b - 1, b + 2])])
    assert list(dataset.inputs) == MATERIALS
    assert dataset.strength.tolist() == pytest.approx([35.25, 31.4, 49.7, 26.9])


@pytest.mark.parametrize("symbol", ["C", "S"])
def test_numbered_specimens_are_no_materials(read, wide, symbol):
    dataset = read(wide([f"{symbol}1", f"{symbol}2", "Mean strength"], lambda a, b: [b - 1, b + 1, b]))
    assert list(dataset.inputs) == MATERIALS


def test_rows_of_other_tests_are_no_compressive_strengths(read, plain, is_plain):
    rows = [[*plain[0][:6], "Test", "Result (MPa)"]]
    for row in plain[1:]:
        rows += [[*row[:6], "Compression", row[6]], [*row[:6], "Flexural", 4.1]]
    is_plain(read(rows))


def test_a_column_of_units_converts_its_neighbour(read, plain, is_plain):
    rows = [[*plain[0][:6], "Age unit", "Strength", "Unit"]]
    for *recipe, age, mpa in plain[1:]:
        rows.append([*recipe, *([168, "hours", mpa * 145.0377, "psi"] if age == 7 else [age, "days", mpa, "MPa"])])
    is_plain(read(rows))


def test_ages_as_headings_are_not_pooled(read, plain):
    rows = [[*row[:5], row[6]] for row in plain]
    with pytest.raises(InputError, match="lines of their own"):
        read([rows[0], ["7 days"], *rows[1::2], ["28 days"], *rows[2::2]])


@pytest.mark.parametrize("label", ["Écart-type", "Standardabweichung", "Desvio padrão"])
def test_a_row_of_deviations_is_no_mix(read, plain, is_plain, label):
    is_plain(read([["Mix", *plain[0]], *(["", *row] for row in plain[1:]), [label, 58, 42, 7, 36, 44, 11, 10.6]]))


def test_a_code_for_missing_is_unknown(read, plain):
    dataset = read([[*row, cell] for row, cell in zip(plain, ["Sand absorption", -999, *[2] * 7], strict=True)])
    assert dataset.table["Sand absorption"].mean() == 2


@pytest.mark.parametrize("trained", [1, LB_YD3])
@pytest.mark.parametrize("asked", [1, LB_YD3])
def test_bare_headers_may_hold_other_units_than_in_training(read, plain, trained, asked):
    def weighed(factor):
        return [[*(mass * factor for mass in row[:5]), *row[5:]] for row in plain[1:]]

    dataset = read([plain[0], *weighed(trained)])
    table = read_rows(pd.DataFrame(weighed(asked), columns=plain[0]), dataset.schema).table
    assert table[list(dataset.inputs)].to_numpy().tolist() == [pytest.approx(row[:6], rel=1e-4) for row in plain[1:]]


def test_a_rich_mix_is_not_taken_for_pounds(read):
    headers = ["Cement", "Fly ash", "Slag", "Water", "Aggregate"]
    lean = [[200 + step, 50 + step, 60 - step, 170 + step, 1850 - step, 30 + step] for step in range(4)]
    dataset = read([[*headers, "Strength"], *lean])
    rich = [340, 100, 120, 170, 1650]
    rows = read_rows(pd.DataFrame([rich], columns=[header.upper() for header in headers]), dataset.schema)
    assert rows.table[headers].to_numpy().tolist() == [rich]


def test_loads_in_yards_are_weighed_in_pounds(read, plain, is_plain):
    loads = zip(plain[1:], [9, 9, 4.5, 4.5, 10, 10, 8, 8], strict=True)
    rows = [[yards, *(mass * LB_YD3 * yards for mass in row[:5]), *row[5:]] for row, yards in loads]
    is_plain(read([["Yards", *plain[0]], *rows]))


def test_groups_named_by_initials_are_no_tests(read, plain):
    rows = [[*row, group] for row, group in zip(plain, ["Group", *["CS"] * 4, *["FS"] * 4], strict=True)]
    assert len(read(rows).table) == 8
