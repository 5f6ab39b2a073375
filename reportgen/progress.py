"""A progress bar for runs that turn out to be long."""

import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

Progress = Callable[[str, int, int | None], None]  # what is being done, rows so far, rows expected

QUIET_SECONDS = 1.0


def silent(task: str, done: int, total: int | None) -> None:
    pass


@contextmanager
def progress_bar() -> Iterator[Progress]:
    started = time.monotonic()
    bar: Any = None

    def show(task: str, done: int, total: int | None) -> None:
        nonlocal bar
        if time.monotonic() - started < QUIET_SECONDS:
            return
        if bar is None:
            import rich.console
            import rich.progress

            bar = stack.enter_context(rich.progress.Progress(console=rich.console.Console(stderr=True), transient=True))
        if not bar.tasks or bar.tasks[0].fields["kind"] != task or done < bar.tasks[0].completed:
            for earlier in bar.task_ids:
                bar.remove_task(earlier)
            bar.add_task(task, total=None, kind=task)
        description = f"{task}: {done:,} rows" if done else task
        bar.update(bar.task_ids[0], completed=done, total=total and max(total, done + 1), description=description)
        bar.refresh()

    with ExitStack() as stack:
        yield show
