"""Which rows a fit learns from and which it is judged on. No mix is on both sides of these."""

from dataclasses import dataclass

import numpy as np

from mixwright.core.data.folds import FOLDS, folds_by_group
from mixwright.core.training.tested import Tested

FEW_MIXES = 25  # below this, a fifth is too much to withhold, so one mix is left out at a time
FEWEST_TO_LEARN = 2  # mixes; a model's own inner split needs one on each side
FEWEST_MIXES = FEWEST_TO_LEARN + 1


@dataclass(frozen=True, eq=False)
class Split:
    name: str  # unique in a run: it names the fit in progress events, and seeds it
    seen: np.ndarray  # row numbers
    held: np.ndarray


def all_rows(tested: Tested) -> Split:
    return Split("All rows", np.arange(len(tested.table)), np.arange(0))


def by_mix(tested: Tested, seed: int) -> list[Split]:
    count = tested.mix_count if tested.mix_count < FEW_MIXES else FOLDS
    return hold_out(tested, "Fold", folds_by_group(tested.mixes, count, seed))


def by_source(tested: Tested, seed: int) -> list[Split]:
    """Whole sources held out; none unless the data names several."""
    named = tested.sources >= 0
    if tested.sources.max() < 1:
        return []
    folds = np.full(len(named), -1)
    folds[named] = folds_by_group(tested.sources[named], FOLDS, seed)
    return hold_out(tested, "Source fold", folds)


def hold_out(tested: Tested, name: str, folds: np.ndarray, allowed: np.ndarray | bool = True) -> list[Split]:
    """Each fold from 0 up in turn, against the allowed rows of all other mixes, if these are enough to learn from."""
    splits = []
    for fold in range(folds.max() + 1):
        held = np.flatnonzero(folds == fold)
        seen = np.flatnonzero(~np.isin(tested.mixes, tested.mixes[held]) & allowed)
        if held.size and len(np.unique(tested.mixes[seen])) >= FEWEST_TO_LEARN:
            splits.append(Split(f"{name} {fold + 1}", seen, held))
    return splits


def gather(splits: list[Split], parts: list[np.ndarray], row_count: int) -> np.ndarray:
    """One value per row from one array per split; NaN for rows that are never held out."""
    values = np.full(row_count, np.nan)
    for split, part in zip(splits, parts, strict=True):
        values[split.held] = part
    return values
