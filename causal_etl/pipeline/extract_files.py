"""Pairs straight from articles, with no database."""

from collections.abc import Iterable, Iterator
from functools import partial

import msgspec

from causal_etl.extraction import get_extractor
from causal_etl.pipeline.workers import batches, parallel_map
from causal_etl.records import Article, Pair
from causal_etl.settings import Settings
from causal_etl.text import get_tokenizer

BATCH_CHARACTERS = 150_000


def extract_articles(articles: Iterable[Article], settings: Settings) -> Iterator[Pair]:
    """The pairs of the articles, in their order."""
    groups = batches(articles, lambda article: len(article.title) + len(article.body) + 20, BATCH_CHARACTERS)
    for pairs in parallel_map(partial(_extract, settings), groups, settings.workers):
        yield from pairs


def pair_line(pair: Pair) -> bytes:
    return msgspec.json.encode(pair) + b"\n"


def _extract(settings: Settings, articles: list[Article]) -> list[Pair]:
    documents = list(map(get_tokenizer(settings.dictionary).document, articles))
    return [pair for pairs in get_extractor(settings.method, settings.model).extract(documents) for pair in pairs]
