"""Pairs straight from articles, and extractors from labels, with no database."""

import lzma
import zlib
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path

import msgspec

from causal_etl.errors import CausalEtlError
from causal_etl.extraction import SHIPPED_MODEL, get_extractor
from causal_etl.extraction.labels import Labelled, misplaced
from causal_etl.extraction.model import save_model
from causal_etl.extraction.scoring import score
from causal_etl.ingest.limits import Unreadable
from causal_etl.ingest.streams import Source
from causal_etl.pipeline.workers import Progress, batches, parallel_map
from causal_etl.records import Article, Pair, Place, Refusal
from causal_etl.settings import Settings
from causal_etl.text import get_tokenizer

BATCH_CHARACTERS = 150_000


def extract_articles(articles: Iterable[Article], settings: Settings) -> Iterator[list[Pair]]:
    """The pairs of each article, in order. The headline method needs them all at once, as one window."""
    if settings.method == "headline":
        from causal_etl.stories import headline_pairs

        yield from headline_pairs(list(map(get_tokenizer(settings.dictionary).document, articles)))
        return
    groups = batches(articles, lambda article: len(article.title) + len(article.body) + 20, BATCH_CHARACTERS)
    for found in parallel_map(partial(_extract, settings), groups, settings.workers):
        yield from found


def _extract(settings: Settings, articles: list[Article]) -> list[list[Pair]]:
    documents = list(map(get_tokenizer(settings.dictionary).document, articles))
    return get_extractor(settings.method, settings.model).extract(documents)


def read_labelled(articles: Iterable[Article], path: str) -> Iterator[tuple[Article, Labelled] | Refusal]:
    """Each line of a label file with its article, or why it cannot be used."""
    rows: dict[str, tuple[Place, Labelled]] = {}
    for place, line in _lines(path):
        try:
            row = msgspec.json.decode(line, type=Labelled, strict=False)
        except (ValueError, RecursionError) as error:
            yield Refusal(place, f"not a line of labels: {error}. docs/extraction.md shows the format.")
            continue
        if (first := rows.setdefault(str(row.id), (place, row))[0]) != place:
            yield Refusal(place, f"{row.id} was labelled on line {first.row}. Give an article's pairs on one line.")
    for article in articles:
        if article.id in rows:
            place, row = rows.pop(article.id)
            yield Refusal(place, fault) if (fault := misplaced(row, article)) else (article, row)
    for place, row in rows.values():
        yield Refusal(place, f"no article has the id {row.id}.")


def _lines(path: str) -> Iterator[tuple[Place, str]]:
    with Path(path).open("rb") as stream:
        try:
            lines = enumerate(Source(path, stream).unpacked().lines(), 1)
            yield from ((Place(path, number), line) for number, line in lines if line.strip())
        except (EOFError, zlib.error, lzma.LZMAError, UnicodeError, Unreadable) as error:
            raise CausalEtlError(f"{path} is cut short or damaged: {error}") from error


def evaluate(labelled: list[tuple[Article, Labelled]], settings: Settings) -> dict[str, dict[str, float]]:
    found = extract_articles((article for article, _ in labelled), settings)
    return score([(pairs, row.pairs) for pairs, (_, row) in zip(found, labelled, strict=True)])


def train(
    labelled: list[tuple[Article, Labelled]], out: Path, settings: Settings, epochs: int | None, progress: Progress
) -> None:
    from causal_etl.extraction.adapting import adapt
    from causal_etl.extraction.learned import load_trained

    start, tokenizer = load_trained(Path(settings.model or SHIPPED_MODEL)), get_tokenizer(settings.dictionary)
    documents = [(tokenizer.document(article), row) for article, row in labelled]
    save_model(adapt(start, documents, epochs, lambda done: progress("Training", done, 100)), out)
