"""Messages and progress, on stderr: a live bar in a terminal, a line now and then in a log."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, Progress, SpinnerColumn, TextColumn
from rich.table import Column

from .contract import Watcher
from .text import printable

SECONDS_BETWEEN_LINES = 20


class Reporter(Watcher):
    def __init__(self, quiet: bool = False):
        self.console = Console(file=sys.stderr, quiet=quiet, markup=False, highlight=False, emoji=False)

    def say(self, text: str) -> None:
        self.console.print(printable(text), soft_wrap=True)

    @contextmanager
    def stage(self, title: str, total: int | None) -> Iterator[Watcher]:
        """Show a piece of work, of `total` samples if that is known, for as long as it lasts."""
        live = self.console.is_terminal and not self.console.quiet
        text = TextColumn("{task.description}", markup=False, table_column=Column(no_wrap=True, overflow="crop"))
        columns = (BarColumn(12) if total else SpinnerColumn(), text)
        bar = Progress(*columns, console=self.console, transient=True, disable=not live, refresh_per_second=2)
        stage = Stage(self, bar, title, total or 0)
        bar.start()
        try:
            yield stage
        finally:
            if live:
                bar.stop()


class Stage(Watcher):
    def __init__(self, reporter: Reporter, bar: Progress, title: str, total: int):
        self.reporter, self.bar, self.title, self.total = reporter, bar, title, total
        self.task = bar.add_task(title, total=total)
        self.first: tuple[float, int] | None = None
        self.done = 0
        self.last_line = time.monotonic() - SECONDS_BETWEEN_LINES + 5
        self.last_status = -float(SECONDS_BETWEEN_LINES)

    def say(self, text: str) -> None:
        self.reporter.say(f"  {text}")

    def status(self, text: str) -> None:
        if time.monotonic() - self.last_status > SECONDS_BETWEEN_LINES / 2 or self.done >= self.total:
            self.last_status = time.monotonic()
            self.say(text)

    def advance(self, done: int) -> None:
        now = time.monotonic()
        if self.first is None or done < self.done:  # a step in front has finished, and the model begins
            self.first = now, done
        self.done = done
        if done == self.first[1] or now == self.first[0]:
            return
        rate = (done - self.first[1]) / (now - self.first[0])
        minutes, seconds = divmod(round(max(0, self.total - done) / rate), 60)
        text = f"{self.title}: {done:,} of {self.total:,} samples, {rate:,.0f} a second, {minutes}:{seconds:02} left"
        self.bar.update(self.task, completed=done, description=text)
        if self.bar.disable and now - self.last_line > SECONDS_BETWEEN_LINES:
            self.last_line = now
            self.say(text)
