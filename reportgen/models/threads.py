"""Fit on two threads. Most of a fit is compiled code, during which Python is free for another."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any, TypeVar

import numpy as np
from threadpoolctl import ThreadpoolController

Result = TypeVar("Result")
_THREADS = 2  # more would only wait for Python's lock


def side_by_side(jobs: Iterable[Callable[[], Result]]) -> list[Result]:
    """Their results in order. Call it under `quietly`."""
    with ThreadPoolExecutor(_THREADS, initializer=_settle) as pool:
        return list(pool.map(lambda job: job(), jobs))


def _settle() -> None:
    """Each thread has its own copy of these two settings."""
    np.seterr(all="ignore")
    _openmp().limit(limits=1)


@cache
def _openmp() -> Any:
    return ThreadpoolController().select(user_api="openmp")
