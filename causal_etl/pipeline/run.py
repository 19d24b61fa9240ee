"""Choose the days that need a run, and take them through every stage."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from functools import partial

from causal_etl.ingest import canonical_url
from causal_etl.pipeline.extract import extract
from causal_etl.pipeline.load import load
from causal_etl.pipeline.window import open_window, recipe
from causal_etl.pipeline.workers import Progress, batches, no_progress, parallel_map
from causal_etl.settings import Settings
from causal_etl.store import Database, articles, connect, days

_BATCH_ARTICLES = 200
_DAY_ARTICLES = 3  # what a day costs beside its articles


@dataclass(frozen=True)
class DayState:
    day: date
    articles: int
    published: bool
    stale: bool
    """Not yet published, or its window's articles have changed since."""
    outdated: bool
    """Published with another model, or other settings."""

    @property
    def label(self) -> str:
        return "stale" if self.stale else "outdated" if self.outdated else "done"


def day_states(db: Database) -> list[DayState]:
    current = recipe(db.settings)
    return [
        DayState(row["day"], row["articles"], row["published"], row["stale"], row["recipe"] not in (None, current))
        for row in days.statuses(db)
    ]


def plan(
    db: Database, from_day: date | None = None, to_day: date | None = None, rebuild: bool = False
) -> list[DayState]:
    """The stale days in the range. Outdated ones only in a named range: an upgrade must start no work unasked."""
    named = from_day is not None or to_day is not None
    return [
        state
        for state in day_states(db)
        if (from_day or date.min) <= state.day <= (to_day or date.max)
        and (rebuild or state.stale or (named and state.outdated))
    ]


def run(db: Database, planned: Sequence[DayState], progress: Progress = no_progress) -> Counter[str]:
    """Counts `texts` analysed, `days` published with their rows, and days `overtaken` by a change to their articles."""
    if not planned:
        return Counter()
    counts = Counter(texts=extract(db, [state.day for state in planned], progress=progress))
    # Newest first: those are wanted soonest, and in a backfill their windows are the fullest.
    work = batches(reversed(planned), lambda state: state.articles + _DAY_ARTICLES, _BATCH_ARTICLES)
    progress("Publishing days", 0, len(planned))
    for done in parallel_map(partial(_run_days, db.settings), work, db.settings.workers):
        counts += done
        progress("Publishing days", counts["days"] + counts["overtaken"], len(planned))
    days.refresh_statistics(db, counts["pairs"])
    return counts


def _run_days(settings: Settings, batch: list[DayState]) -> Counter[str]:
    counts: Counter[str] = Counter()
    with connect(settings) as db:
        for state in batch:
            loaded = load(open_window(db, state.day))
            counts.update({"overtaken": 1} if loaded is None else {"days": 1, **loaded})
    return counts


def forget(db: Database, ids: Sequence[str], sources: Sequence[str], progress: Progress = no_progress) -> Counter[str]:
    """Remove articles for good, and redo the published days that may quote them."""
    urls = [canonical_url(id_) for id_ in ids if id_.lower().startswith(("http://", "https://"))]
    removed = articles.forget(db, [*ids, *urls], sources)
    days.discard_staged(db)
    # Every stale one, and not only those just touched, so that running it again finishes an interrupted removal.
    return Counter(removed=removed) + run(db, [state for state in plan(db) if state.published], progress)
