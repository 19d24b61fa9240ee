"""A day's window: all that the day's results may depend on."""

import time
from collections import Counter
from collections.abc import Callable, Sized
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cached_property, wraps
from typing import Any, TypeVar, get_type_hints

import msgspec

from causal_etl.linking import Claim
from causal_etl.pipeline.analysis import Analysis, Finding, analyser
from causal_etl.pipeline.extract import analyse_and_keep
from causal_etl.records import day_id, digest
from causal_etl.settings import Settings
from causal_etl.store import Database, days

Result = TypeVar("Result", bound=Sized)

_VERSION = 1
"""Raise it when a change to the day stages alters their results."""


def recipe(settings: Settings) -> str:
    """A hash of the models and of each setting that affects results. A day made by another recipe is outdated."""
    s = settings
    return digest(
        _VERSION,
        analyser(s),
        s.method,
        s.window_days,
        s.topic_min_sentences,
        s.link_threshold,
        s.links_per_effect,
        s.chains_per_day,
    )


@dataclass(frozen=True, slots=True)
class AnalysedArticle:
    id: str
    source: str
    day: date
    analysis: Analysis


@dataclass
class Window:
    """The articles in order of time. A day with none of its own has an empty window, and so no rows."""

    db: Database
    day: date
    input: str
    articles: list[AnalysedArticle]
    results: dict[str, Any] = field(default_factory=dict)

    @property
    def settings(self) -> Settings:
        return self.db.settings

    @cached_property
    def found(self) -> list[tuple[Claim, Finding]]:
        """Each pair in the window with its id, beside what its text's analysis holds on it."""
        return [pair for article in self.articles for pair in _place(article)]

    @cached_property
    def claims(self) -> list[Claim]:
        return [claim for claim, _ in self.found]


def open_window(db: Database, day: date) -> Window:
    """Read a day's window, analysing any text that the extract stage has not."""
    window_input, rows = days.read_window(db, day, analyser(db.settings))
    payloads = {row["text_key"]: row["payload"] for row in rows}
    if lacking := {row["text_key"]: row for row in rows if row["payload"] is None}:
        payloads |= analyse_and_keep(db, list(lacking.values()))
    analyses = {key: msgspec.json.decode(payload, type=Analysis) for key, payload in payloads.items()}
    articles = [AnalysedArticle(r["id"], r["source"], r["day"], analyses[r["text_key"]]) for r in rows]
    return Window(db, day, window_input, articles)


def _place(article: AnalysedArticle) -> list[tuple[Claim, Finding]]:
    placed = []
    seen: Counter[tuple[str, str]] = Counter()
    for finding in article.analysis.findings:
        texts = (finding.pair.cause.text, finding.pair.effect.text)
        claim = Claim(
            # The analyst's marks go by the hash, so it holds nothing that a new model or a typo's repair would change.
            id=day_id(article.day, article.id, texts, seen[texts]),
            day=article.day,
            article_id=article.id,
            source=article.source,
            pair=replace(finding.pair, article=article.id),
            sentence=finding.sentence,
            cause=finding.cause,
            effect=finding.effect,
        )
        seen[texts] += 1
        placed.append((claim, finding))
    return placed


def staged(compute: Callable[[Window], Result]) -> Callable[[Window], Result]:
    """Make a stage: its result is kept under the day and a hash of its input, for a later task on any worker.

    A stage gets what it needs of another by calling it, so it prepares whatever is lacking. `len` of the result is
    the count that `stage_runs` shows.
    """
    name, result_type = compute.__name__, get_type_hints(compute)["return"]

    @wraps(compute)
    def stage(window: Window) -> Result:
        if name not in window.results:
            db, key = window.db, digest(window.input, recipe(window.settings))
            if (payload := days.staged(db, window.day, key, name)) is not None:
                result = msgspec.json.decode(payload, type=result_type)
            else:
                started = time.perf_counter()
                result = compute(window)
                days.stage(db, window.day, key, name, msgspec.json.encode(result).decode())
                days.note_stage(db, window.day, name, len(result), time.perf_counter() - started)
            window.results[name] = result
        return window.results[name]

    return stage
