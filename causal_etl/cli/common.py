"""The command group, and the options that several commands share."""

import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import date
from typing import TYPE_CHECKING, Any, TypeVar, get_args

import click

from causal_etl.errors import CausalEtlError, SettingsError
from causal_etl.records import Method

if TYPE_CHECKING:
    from causal_etl.store import Database

Command = TypeVar("Command", bound=Callable[..., Any])

_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(value: object) -> str:
    """Text from an article, made unable to move the cursor or send commands to a terminal."""
    return _CONTROLS.sub(" ", str(value))


def say(message: object) -> None:
    """One line on standard error, where everything but results goes."""
    print(printable(message), file=sys.stderr, flush=True)


class _App(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise
        except (CausalEtlError, OSError) as error:
            say(f"causal-etl: {error}")
            ctx.exit(2 if isinstance(error, SettingsError) else 1)


@click.group(cls=_App, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(package_name="causal-etl")
def app() -> None:
    """Find what caused what in Japanese news, and keep the chains in Postgres.

    Start with `causal-etl demo`. Settings come from flags, then CAUSAL_ETL_* variables, then causal-etl.toml.
    """


class Day(click.ParamType):
    name = "day"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> date:
        day = click.DateTime(["%Y-%m-%d", "%Y/%m/%d"]).convert(value, param, ctx).date()
        if ctx and param and param.name in ("from_day", "to_day"):
            days = {**ctx.params, param.name: day}
            first, last = days.get("from_day"), days.get("to_day")
            if isinstance(first, date) and isinstance(last, date) and first > last:
                self.fail(f"--from {first} is after --to {last}.", param, ctx)
        return day


def day_range(command: Command) -> Command:
    """Adds `from_day` and `to_day`."""
    command = click.option("--to", "to_day", type=Day(), help="The last day, included.")(command)
    return click.option("--from", "from_day", type=Day(), help="The first day, as 2011-03-11.")(command)


def extractor_options(command: Command) -> Command:
    """Adds `method` and `model`."""
    model = click.option("--model", type=click.Path(exists=True), help="An extractor made by `train`.")
    method = click.option("--method", type=click.Choice(get_args(Method)), help="How to find pairs. [default: learned]")
    return method(model(command))


def _columns(ctx: click.Context, param: click.Parameter, values: tuple[str, ...]) -> dict[str, str]:
    if not all("=" in value for value in values):
        raise click.BadParameter("write it as FIELD=NAME, such as body=記事.")
    return dict(value.split("=", 1) for value in values)


column_option = click.option(
    "--column",
    "columns",
    multiple=True,
    callback=_columns,
    metavar="FIELD=NAME",
    help="Read a field (body, published, title, id, url, source) from the column of this name.",
)


@contextmanager
def open_database(**flags: Any) -> Iterator["Database"]:
    """The database that the settings name, with these flags over them."""
    from causal_etl.settings import load_settings
    from causal_etl.store import connect
    from causal_etl.store.database import interruptible

    with interruptible(), connect(load_settings(**flags)) as db:
        yield db
