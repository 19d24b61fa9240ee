"""Tables on standard output, and progress on standard error."""

import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import datetime
from decimal import Decimal
from typing import TYPE_CHECKING, Any

import click

from causal_etl.cli.common import printable

if TYPE_CHECKING:
    from causal_etl.pipeline.workers import Progress

format_option = click.option(
    "--format", "form", type=click.Choice(["table", "csv", "json"]), default="table", show_default=True
)


def limit_option(default: int) -> Any:
    return click.option("--limit", type=click.IntRange(1, 1_000_000), default=default, show_default=True)


def show(rows: Sequence[Mapping[str, Any]], form: str, columns: Sequence[str]) -> None:
    """Print these columns of the rows."""
    show_table(columns, [[row[column] for column in columns] for row in rows], form)


def show_table(columns: Sequence[str], rows: Sequence[Sequence[Any]], form: str) -> None:
    from causal_etl.report.cells import to_json, write_csv

    if form == "json":
        # Two columns may share a name; neither may be lost.
        keys = [name if name not in columns[:at] else f"{name}_{at + 1}" for at, name in enumerate(columns)]
        click.echo(to_json([dict(zip(keys, map(_finite, row), strict=True)) for row in rows]))
    elif form == "csv":
        if sys.stdout.isatty():
            rows = [[printable(value) if isinstance(value, str) else value for value in row] for row in rows]
        write_csv(sys.stdout, columns, rows)
    elif rows:
        click.echo("\n".join(_aligned(columns, rows)))


def _finite(value: Any) -> Any:
    """JSON has no NaN or infinity."""
    return None if isinstance(value, Decimal) and not value.is_finite() else value


def _aligned(columns: Sequence[str], rows: Sequence[Sequence[Any]]) -> Iterator[str]:
    from numbers import Number

    from rich.cells import cell_len

    lines = [list(map(_text, row)) for row in (columns, *rows)]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    numeric = [
        any(isinstance(v, Number) and not isinstance(v, bool) for v in column) for column in zip(*rows, strict=True)
    ]
    lines.insert(1, ["-" * min(width, 60) for width in widths])
    for line in lines:
        pads = (" " * (width - cell_len(text)) for text, width in zip(line, widths, strict=True))
        cells = (pad + text if right else text + pad for text, pad, right in zip(line, pads, numeric, strict=True))
        yield "  ".join(cells).rstrip()


def _text(value: Any) -> str:
    if isinstance(value, list):
        return ", ".join(map(_text, value))
    if isinstance(value, datetime):
        return value.isoformat(" ", "seconds")
    return "" if value is None else printable(value)


@contextmanager
def progress_bars() -> Iterator["Progress"]:
    """A bar for each task that is reported."""
    from rich import progress as rich
    from rich.console import Console

    columns = ("{task.description}", rich.BarColumn(), rich.MofNCompleteColumn(), rich.TimeElapsedColumn())
    bars = rich.Progress(*columns, console=Console(stderr=True), redirect_stdout=False, refresh_per_second=4)
    tasks: dict[str, rich.TaskID] = {}

    def report(task: str, done: int, total: int | None) -> None:
        if task not in tasks:
            bars.start()
            tasks[task] = bars.add_task(task, total=total)
        bars.update(tasks[task], completed=done, total=total)

    try:
        yield report
    finally:
        if tasks:
            bars.stop()
