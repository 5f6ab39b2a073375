"""Run numerical libraries with our own settings, and keep their remarks from the user."""

import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import numpy as np


@contextmanager
def quietly(*, fitting: bool) -> Iterator[None]:
    """A fit this small only loses time to threads of its own. Libraries load first, for the limit to reach them."""
    # Recorded too, since scikit-learn resets the filters for a moment, which a fit on another thread would see.
    with warnings.catch_warnings(record=True, action="ignore"), np.errstate(all="ignore"), ExitStack() as settings:
        from threadpoolctl import threadpool_limits

        if fitting:
            from sklearn import config_context

            import reportgen.models.validation  # noqa: F401

            settings.enter_context(config_context(transform_output="default"))  # a notebook may have asked for frames
        with threadpool_limits(1):
            yield
