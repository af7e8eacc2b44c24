"""A model's held-out errors by age, strength range or source."""

import numpy as np
import pandas as pd

from mixwright.core.evaluation.comparison import Comparison
from mixwright.core.training.tested import Tested

GROUPINGS = {"age": "Age", "predicted": "Predicted strength", "measured": "Measured strength", "source": "Source"}
MOST_AGES = 16
AGE_CLASSES = [2, 5, 10, 21, 42, 75, 135, 270]  # edges between the usual test ages, in days
STRENGTH_STEPS = (2, 5, 10, 20, 50)  # MPa
MOST_RANGES = 10


def groupings(tested: Tested) -> dict[str, str]:
    """Those of GROUPINGS that the data allows."""
    lacking = {"age": tested.age_name is None, "source": tested.source_name is None}
    return {key: title for key, title in GROUPINGS.items() if not lacking.get(key)}


def error_groups(comparison: Comparison, key: str, by: str) -> pd.DataFrame:
    """A row per group: its `lowest` and `highest` value or its `name`, then `results`, `mixes`, `rmse` and `bias`."""
    tested, held = comparison.models[key].tested, comparison.held_out
    rows = pd.DataFrame({"error": held[key] - held["measured"], "mix": tested.mixes})
    if by == "source":
        names = tested.table[tested.source_name].where(tested.sources >= 0, "Not named")
        rows, bounds = rows.assign(group=tested.sources, value=names), {"name": ("value", "first")}
    else:
        values = tested.table[tested.age_name] if by == "age" else held[key if by == "predicted" else by]
        rows = rows.assign(group=_age_class(values) if by == "age" else _strength_class(values), value=values)
        bounds = {"lowest": ("value", "min"), "highest": ("value", "max")}
    rows = rows.dropna(subset="error").assign(square=rows["error"] ** 2)
    groups = rows.groupby("group").agg(
        **bounds, results=("error", "size"), mixes=("mix", "nunique"), rmse=("square", "mean"), bias=("error", "mean")
    )
    groups["rmse"] **= 0.5
    if by in ("predicted", "measured"):
        groups = groups.assign(lowest=groups.index, highest=groups.index + _strength_step(values))
    return (groups.sort_values("rmse", ascending=False) if by == "source" else groups).reset_index(drop=True)


def _age_class(ages: pd.Series) -> pd.Series | np.ndarray:
    return ages if ages.nunique() <= MOST_AGES else np.digitize(ages, AGE_CLASSES, right=True)


def _strength_step(strengths: pd.Series) -> int:
    return next((s for s in STRENGTH_STEPS if strengths.max() - strengths.min() <= MOST_RANGES * s), STRENGTH_STEPS[-1])


def _strength_class(strengths: pd.Series) -> pd.Series:
    step = _strength_step(strengths)
    return strengths // step * step
