"""One BLAS thread while a table is worked on.

Our matrices are small, and Polars has the cores. BLAS threads that wait for one spin, which on a busy machine triples
the time of a report.
"""

import os
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import Any

_lock, _limit = threading.Lock(), ExitStack()
_users = 0  # the limit is the whole process's, so the last to leave lifts it


@contextmanager
def one_blas_thread() -> Iterator[None]:
    global _users
    with _lock:
        if not _users and os.environ.get("OPENBLAS_NUM_THREADS") != "1":
            _limit.enter_context(_libraries().limit(limits=1))
        _users += 1
    try:
        yield
    finally:
        with _lock:
            _users -= 1
            if not _users:
                _limit.close()


@cache
def _libraries() -> Any:
    import numpy  # noqa: F401 - only a library that is loaded is found
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")
