import numpy as np
import pytest
from sklearn.ensemble import HistGradientBoostingRegressor, RandomForestRegressor
from sklearn.tree import DecisionTreeRegressor

from mixwright.core import InputError
from mixwright.core.models.trees import pack_boosting, pack_forest, sum_trees

rng = np.random.default_rng(0)
INPUTS = rng.normal(size=(400, 5)).round(1)
TARGET = 40 + 10 * INPUTS[:, 0] * INPUTS[:, 1] + rng.normal(size=400)
NEW = (rng.normal(size=(20_000, 5)) * 20).round() / 20  # many lie on a threshold, halfway between tested values


@pytest.fixture(scope="module")
def forest():
    return RandomForestRegressor(12, random_state=0).fit(INPUTS, TARGET)


def test_a_forest_agrees_with_scikit_learn(forest):
    assert np.abs(sum_trees(pack_forest(forest.estimators_), NEW) - forest.predict(NEW)).max() < 1e-4


def test_boosting_agrees_with_scikit_learn():
    model = HistGradientBoostingRegressor(max_iter=20).fit(INPUTS, TARGET)
    assert np.abs(sum_trees(pack_boosting(model), NEW) - model.predict(NEW)).max() < 1e-9


def test_a_row_gets_the_same_number_in_any_batch(forest):
    arrays = pack_forest(forest.estimators_)
    assert sum_trees(arrays, NEW[-1:]) == sum_trees(arrays, NEW)[-1]
    assert sum_trees(arrays, NEW[:0]).shape == (0,)


def test_a_tree_of_one_leaf():
    tree = DecisionTreeRegressor().fit(INPUTS, np.full(400, 30.0))
    assert sum_trees(pack_forest([tree]), NEW[:2]).tolist() == [30, 30]


def test_a_node_takes_seven_bytes(forest):
    arrays = pack_forest(forest.estimators_)
    assert sum(arrays[name].itemsize for name in ("feature", "jump", "value")) <= 7


def test_trees_in_another_order_are_refused():
    with pytest.raises(ValueError, match="depth first"):
        pack_forest([DecisionTreeRegressor(max_leaf_nodes=30).fit(INPUTS, TARGET)])


@pytest.mark.parametrize(
    ("name", "place", "value"), [("jump", 1, -1), ("jump", -1, 1), ("roots", 0, -5), ("feature", 0, 5)]
)
def test_damaged_arrays_are_refused_instead_of_walked(forest, name, place, value):
    arrays = pack_forest(forest.estimators_)
    arrays[name] = arrays[name].astype(int)
    arrays[name][place] = value
    with pytest.raises(InputError, match="Train it again"):
        sum_trees(arrays, NEW[:5])
