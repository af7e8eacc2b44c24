"""Using the processor's cores, without letting their number change a result."""

import os
import sys
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from contextvars import copy_context
from functools import lru_cache

import numpy as np
from threadpoolctl import ThreadpoolController

MOST_THREADS = 4  # each holds a block in memory, and more would mostly wait for the interpreter


def core_count() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def one_thread() -> AbstractContextManager[object]:
    """For the numerical libraries, since the order of a sum, and so its last digits, depends on their threads."""
    return _controller(len(sys.modules)).limit(limits=1)


def map_blocks(function: Callable[[np.ndarray], np.ndarray], blocks: Sequence[np.ndarray]) -> list[np.ndarray]:
    """Several blocks at a time, since numpy works outside the interpreter's lock."""
    if len(blocks) == 1:
        return [function(blocks[0])]
    with one_thread(), ThreadPoolExecutor(min(core_count(), MOST_THREADS)) as pool:
        futures = [pool.submit(copy_context().run, function, block) for block in blocks]  # with numpy's error state
        return [future.result() for future in futures]


@lru_cache(maxsize=1)
def _controller(module_count: int) -> ThreadpoolController:
    """Finding the libraries takes longer than a small fit, so look again only after an import."""
    return ThreadpoolController()
