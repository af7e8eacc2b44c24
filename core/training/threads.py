"""Numerical libraries on one thread, since the order of a sum, and so its last digits, depends on their count."""

import sys
from contextlib import AbstractContextManager
from functools import lru_cache

from threadpoolctl import ThreadpoolController


def one_thread() -> AbstractContextManager[object]:
    return _controller(len(sys.modules)).limit(limits=1)


@lru_cache(maxsize=1)
def _controller(module_count: int) -> ThreadpoolController:
    """Finding the libraries takes longer than a small fit, so look again only after an import."""
    return ThreadpoolController()
