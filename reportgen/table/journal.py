"""What a report could not do in full."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from msgspec import Struct, field

from reportgen.errors import InputError

_log = logging.getLogger("reportgen")
_log.addHandler(logging.NullHandler())


class Journal(Struct):
    limits: list[str] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)

    def limit(self, sentence: str) -> None:
        """Say that something was sampled, approximated or skipped."""
        if sentence not in self.limits:
            self.limits.append(sentence)

    @contextmanager
    def attempt(self, part: str) -> Iterator[None]:
        """A fault of ours costs this part, not the report."""
        try:
            with np.errstate(over="ignore"):  # next to the float limit, a result may rightly be infinite
                yield
        except InputError:
            raise
        except Exception as error:
            _log.exception("%s failed", part)
            # The error's own text may quote the data.
            self.failures.append(f"{part} could not be computed ({type(error).__name__}).")
