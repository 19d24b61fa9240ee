"""The commands that need no database: extract, train and evaluate."""

import sys
from collections.abc import Iterator, Sequence

import click

from causal_etl.cli.common import app, column_option, extractor_options, say
from causal_etl.records import Article, Method, Refusal


class _Input:
    """The articles of some files. A refused one is reported at once, and fails the command at its end."""

    def __init__(self, files: Sequence[str], columns: dict[str, str]) -> None:
        self.files, self.columns, self.refused = files, columns, 0

    def __iter__(self) -> Iterator[Article]:
        from causal_etl.ingest import read_articles

        for item in read_articles(self.files, self.columns, dated=False):
            if isinstance(item, Refusal):
                self.refused += 1
                say(item)
            else:
                yield item

    def finish(self) -> None:
        if self.refused:
            sys.exit(1)


@app.command()
@click.argument("files", nargs=-1, required=True, type=click.Path(exists=True, allow_dash=True))
@extractor_options
@column_option
def extract(files: tuple[str, ...], method: Method | None, model: str | None, columns: dict[str, str]) -> None:
    """Print the causal pairs of FILES as JSON Lines. Needs no database and no dates; - is standard input."""
    from causal_etl.pipeline.extract_files import extract_articles, pair_line
    from causal_etl.settings import load_settings

    articles = _Input(files, columns)
    sys.stdout.buffer.writelines(map(pair_line, extract_articles(articles, load_settings(method=method, model=model))))
    sys.stdout.flush()
    articles.finish()
