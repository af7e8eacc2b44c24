"""Folds that never split a mix."""

import heapq

import numpy as np
from numpy.typing import ArrayLike

FOLDS = 5


def folds_by_group(groups: ArrayLike, count: int, seed: int) -> np.ndarray:
    """A fold number per row, from 0. With fewer groups than `count`, each group is a fold of its own."""
    _, group_of_row, sizes = np.unique(np.asarray(groups), return_inverse=True, return_counts=True)
    # Large groups go first, so that small ones can even out the folds. The jitter lets the seed matter
    # even where no two groups have the same size.
    order = np.argsort(-sizes * np.random.default_rng(seed).uniform(0.5, 1, len(sizes)))
    folds = [(0, fold) for fold in range(count)]
    fold_of_group = np.empty(len(sizes), dtype=np.intp)
    for group, size in zip(order.tolist(), sizes[order].tolist(), strict=True):
        rows, fold_of_group[group] = smallest = folds[0]
        heapq.heapreplace(folds, (rows + size, smallest[1]))
    return fold_of_group[group_of_row]
