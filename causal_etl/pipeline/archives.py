"""Store the files in the setting `archives`: each whole, as `run` would, and not again until it changes."""

from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

from causal_etl.errors import SettingsError
from causal_etl.ingest import read_articles
from causal_etl.ingest.files import in_folder
from causal_etl.pipeline.crawl import Summary
from causal_etl.pipeline.ingest import ingest
from causal_etl.records import Article, Refusal
from causal_etl.store import Database, scheduling

_REFUSALS_KEPT = 20  # the table `refused` has them all


def read_archives(db: Database) -> Summary:
    summary = Summary(Counter(), [])
    stamps = scheduling.archive_stamps(db)
    for file in _files(db.settings.archives):
        if isinstance(file, Refusal):
            summary.failures.append(file)
        elif stamps.get(file) != (stamp := _stamp(file)) and _read(db, file, summary):
            scheduling.note_archive_file(db, file, stamp)
    return summary


def _files(archives: Iterable[str]) -> Iterator[str | Refusal]:
    for path in (Path(archive).expanduser().absolute() for archive in archives):
        if not path.exists():
            raise SettingsError(f"archives: {path} is not on this worker. Mend the path or mount it.")
        yield from in_folder(str(path)) if path.is_dir() else [str(path)]


def _stamp(file: str) -> str:
    try:
        status = Path(file).stat()
    except OSError:  # reading it will give the reason
        return ""
    return f"{status.st_size} {status.st_mtime_ns}"


def _read(db: Database, file: str, summary: Summary) -> bool:
    """False if the file could not be read to its end."""
    whole = True

    def refuse(refusal: Refusal) -> None:
        nonlocal whole
        whole &= refusal.place.row is not None
        if len(summary.failures) < _REFUSALS_KEPT:
            summary.failures.append(refusal)

    summary.counts.update(ingest(db, _noting_days(db, read_articles([file])), refuse))
    return whole


def _noting_days(db: Database, items: Iterable[Article | Refusal]) -> Iterator[Article | Refusal]:
    """A day is noted before its articles are stored, so that no scheduled run takes it for news."""
    noted = set()
    for item in items:
        if isinstance(item, Article) and item.day and item.day not in noted:
            noted.add(item.day)
            scheduling.note_archive_days(db, [item.day])
        yield item
