"""The commands that need no database: extract, train and evaluate."""

import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import click

from causal_etl.cli.common import app, column_option, extractor_options, say
from causal_etl.cli.output import format_option, progress_bars, show
from causal_etl.errors import CausalEtlError
from causal_etl.records import Article, Method, Refusal

if TYPE_CHECKING:
    from causal_etl.extraction.labels import Labelled

T = TypeVar("T")

_ARTICLES = click.Path(exists=True, allow_dash=True)
_FILE = click.Path(exists=True, dir_okay=False)
_MOST_SHOWN = 100


class _Input:
    """What is refused is reported at once, and fails the command at its end."""

    def __init__(self, columns: dict[str, str]) -> None:
        self._columns, self._refused = columns, 0

    def articles(self, files: Sequence[str]) -> Iterator[Article]:
        from causal_etl.ingest import read_articles

        return self._accepted(read_articles(files, self._columns, dated=False))

    def labelled(self, articles: str, labels: str) -> list[tuple[Article, "Labelled"]]:
        from causal_etl.pipeline.extract_files import read_labelled

        if found := list(self._accepted(read_labelled(self.articles([articles]), labels))):
            return found
        raise CausalEtlError(f"{labels} labels no article of {articles}. Give the articles first, with the same ids.")

    def finish(self) -> None:
        if self._refused > _MOST_SHOWN:
            say(f"{self._refused - _MOST_SHOWN:,} more were refused.")
        if self._refused:
            sys.exit(1)

    def _accepted(self, items: Iterable[T | Refusal]) -> Iterator[T]:
        for item in items:
            if not isinstance(item, Refusal):
                yield item
                continue
            self._refused += 1
            if self._refused <= _MOST_SHOWN:
                say(item)


@app.command()
@click.argument("files", nargs=-1, required=True, type=_ARTICLES)
@extractor_options
@column_option
def extract(files: tuple[str, ...], method: Method | None, model: str | None, columns: dict[str, str]) -> None:
    """Print the causal pairs of FILES as JSON Lines.

    Needs no database and no dates. A file named - is standard input.
    """
    import msgspec

    from causal_etl.pipeline.extract_files import extract_articles
    from causal_etl.settings import load_settings

    source, encoder = _Input(columns), msgspec.json.Encoder()
    for pairs in extract_articles(source.articles(files), load_settings(method=method, model=model)):
        sys.stdout.buffer.write(encoder.encode_lines(pairs))
    sys.stdout.flush()
    source.finish()


@app.command()
@click.argument("articles", type=_ARTICLES)
@click.argument("labels", type=_FILE)
@click.option("--out", required=True, type=click.Path(dir_okay=False, path_type=Path), help="The file to write.")
@click.option("--model", type=_FILE, help="The extractor to start from. [default: the shipped one]")
@click.option("--epochs", type=click.IntRange(1, 1000), help="Passes over the labels. [default: by their number]")
@column_option
def train(
    articles: str, labels: str, out: Path, model: str | None, epochs: int | None, columns: dict[str, str]
) -> None:
    """Teach an extractor your own LABELS of ARTICLES.

    Give the result to other commands as --model.
    """
    from causal_etl.pipeline import extract_files
    from causal_etl.settings import load_settings

    if not (out.parent.is_dir() and os.access(out.parent, os.W_OK)):
        raise click.BadParameter(f"{out.parent} is not a folder that you can write to.", param_hint="--out")
    if out.exists() and any(name != "-" and out.samefile(name) for name in (articles, labels)):
        raise click.BadParameter(f"{out} is one of the inputs.", param_hint="--out")
    source, settings = _Input(columns), load_settings(model=model)
    labelled = source.labelled(articles, labels)
    with progress_bars() as progress:
        extract_files.train(labelled, out, settings, epochs, progress)
    say(f"Wrote {out}, from {sum(len(row.pairs) for _, row in labelled):,} pairs in {len(labelled):,} articles.")
    source.finish()


@app.command()
@click.argument("articles", type=_ARTICLES)
@click.argument("labels", type=_FILE)
@extractor_options
@column_option
@format_option
def evaluate(
    articles: str, labels: str, method: Method | None, model: str | None, columns: dict[str, str], form: str
) -> None:
    """Score an extractor against LABELS of ARTICLES.

    A pair is right when both its spans overlap a label's by half (loose) or by 80% (tight); `cause` judges the
    cause alone.
    """
    from causal_etl.pipeline import extract_files
    from causal_etl.settings import load_settings

    source, settings = _Input(columns), load_settings(method=method, model=model)
    scores = extract_files.evaluate(source.labelled(articles, labels), settings)
    rows = [{"measure": name} | {k: round(v, 3) for k, v in figures.items()} for name, figures in scores.items()]
    show(rows, form, list(rows[0]))
    source.finish()
