"""The ingest stage: articles from any reader into the store."""

from collections import Counter
from collections.abc import Callable, Iterable

from causal_etl.pipeline.workers import Progress, batches, no_progress
from causal_etl.records import Article, Refusal
from causal_etl.store import Database, articles

_BATCH_CHARACTERS = 3_000_000
_ROW_CHARACTERS = 500  # what a record weighs in memory beside its text


def ingest(
    db: Database,
    items: Iterable[Article | Refusal],
    on_refusal: Callable[[Refusal], object] = lambda refusal: None,
    progress: Progress = no_progress,
) -> Counter[str]:
    """Store the articles and list the refusals. Counts `added`, `replaced`, `unchanged`, `forgotten` and `refused`."""
    counts: Counter[str] = Counter()
    files: set[str] = set()
    for batch in batches(items, _weight, _BATCH_CHARACTERS):
        saved, clashes = articles.save(db, [item for item in batch if isinstance(item, Article)])
        refusals = [item for item in batch if isinstance(item, Refusal)] + clashes
        reread = {item.place.file for item in (*batch, *clashes) if item.place} - files
        articles.note_refusals(db, reread, refusals)
        files |= reread
        counts += saved + Counter(refused=len(refusals))
        for refusal in refusals:
            on_refusal(refusal)
        progress("Reading articles", counts.total(), None)
    if counts:
        progress("Reading articles", counts.total(), counts.total())
    return counts


def _weight(item: Article | Refusal) -> int:
    if isinstance(item, Refusal):
        return _ROW_CHARACTERS
    return _ROW_CHARACTERS + len(item.body) + len(str(item.meta))
