"""The extract stage: tokenize and analyse each text that some days' windows lack."""

import time
from collections import Counter, defaultdict
from collections.abc import Iterable
from datetime import date, timedelta
from functools import partial

import msgspec

from causal_etl.pipeline.analysis import analyse, analyser
from causal_etl.pipeline.workers import Progress, batches, no_progress, parallel_map
from causal_etl.settings import Settings
from causal_etl.store import Database, analyses, connect, days
from causal_etl.store.database import Row

_BATCH_BYTES = 400_000


def extract(
    db: Database, for_days: Iterable[date], shard: int = 0, shards: int = 1, progress: Progress = no_progress
) -> int:
    """Analyse one shard of the lacking texts, on every core. Gives their number."""
    total, lacking = analyses.lacking(db, window_days(db, for_days), analyser(db.settings), shard, shards)
    texts: Counter[date] = Counter()
    seconds: dict[date, float] = defaultdict(float)
    work = batches(lacking, lambda text: text["size"] + 100, _BATCH_BYTES)
    for batch_days, took in parallel_map(partial(_extract_batch, db.settings), work, db.settings.workers):
        texts.update(batch_days)
        for day in batch_days:
            seconds[day] += took / len(batch_days)
        progress("Analysing texts", texts.total(), total)
    for day, count in texts.items():
        days.note_stage(db, day, "extract", count, seconds[day])
    return texts.total()


def count_lacking(db: Database, for_days: Iterable[date]) -> int:
    return analyses.lacking(db, window_days(db, for_days), analyser(db.settings), 0, 1)[0]


def window_days(db: Database, for_days: Iterable[date]) -> list[date]:
    return sorted({day - timedelta(back) for day in for_days for back in range(db.settings.window_days)})


def _extract_batch(settings: Settings, batch: list[Row]) -> tuple[list[date], float]:
    started = time.perf_counter()
    with connect(settings) as db:
        analyse_and_keep(db, analyses.texts(db, [text["text_key"] for text in batch]))
    return [text["day"] for text in batch], time.perf_counter() - started


def analyse_and_keep(db: Database, texts: list[Row]) -> dict[str, str]:
    """The stored form of each text's analysis, by its key."""
    results = analyse([(text["title"], text["body"]) for text in texts], db.settings)
    payloads = {
        text["text_key"]: msgspec.json.encode(result).decode() for text, result in zip(texts, results, strict=True)
    }
    analyses.save(db, analyser(db.settings), payloads)
    return payloads
