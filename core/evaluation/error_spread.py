"""How a model's errors are distributed."""

from dataclasses import dataclass

import numpy as np
import pandas as pd


@dataclass(frozen=True)
class Box:
    """Quartiles, and whiskers at the furthest values within 1.5 interquartile ranges."""

    lowest: float
    lower: float
    median: float
    upper: float
    highest: float


def errors(predictions: pd.DataFrame, key: str, absolute: bool) -> pd.Series:
    """Predicted minus measured, by row, from a Comparison's `held_out` or `fitted`."""
    signed = (predictions[key] - predictions["measured"]).dropna()
    return signed.abs() if absolute else signed


def box(values: pd.Series) -> Box:
    lower, median, upper = np.quantile(values, [0.25, 0.5, 0.75])
    reach = 1.5 * (upper - lower)
    inside = values[values.between(lower - reach, upper + reach)]
    return Box(inside.min(), lower, median, upper, inside.max())


def cumulative(values: pd.Series, points: int = 200) -> tuple[np.ndarray, np.ndarray]:
    """The empirical distribution function: values, and the percentage of all that are no greater."""
    ordered = np.sort(values)
    picked = ordered[np.unique(np.linspace(0, len(ordered) - 1, points).round().astype(int))]
    return picked, 100 * np.searchsorted(ordered, picked, side="right") / len(ordered)
