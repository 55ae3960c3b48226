"""The progress bar of the commands that work through recordings."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def progress_bar(description: str) -> Iterator[Callable[[float], None]]:
    """Show a bar on a terminal's standard error, and yield a function that takes the share done."""
    if not sys.stderr.isatty():  # A script that calls the command need not wait for rich.
        yield lambda share: None
        return

    from rich.console import Console
    from rich.progress import Progress

    console = Console(stderr=True)
    with Progress(console=console, transient=True, redirect_stdout=sys.stdout.isatty()) as bar:
        task = bar.add_task(description, total=1)
        yield lambda share: bar.update(task, completed=share)
