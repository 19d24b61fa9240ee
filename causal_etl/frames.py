"""The analyst's questions from Python, each answered as a pandas frame."""

import os
import warnings
import weakref
from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from datetime import date
from typing import Any, Self

import msgspec
import pandas as pd

from causal_etl import store
from causal_etl.errors import CausalEtlError
from causal_etl.records import TOKYO, Kind, Modality, Refusal
from causal_etl.report.phrases import either_reading
from causal_etl.settings import load_settings
from causal_etl.store import answers, explore, exports
from causal_etl.store.answers import Filters
from causal_etl.store.database import Parameters, Row
from causal_etl.store.stories import stories as find_stories

Day = date | str | None
Path = str | os.PathLike[str]

_ANSWER_COLUMNS = (
    "label depth support facts forecasts outlets first_day last_day kinds via pooled path example event pair_ids"
).split()
_STORY_COLUMNS = "story_id day subject articles role label weight support example".split()


class _Given(msgspec.Struct, forbid_unknown_fields=True):
    """The filters but the days, checked: in SQL a misspelt kind would just match nothing."""

    modalities: list[Modality] | Modality | None = None
    kinds: list[Kind] | Kind | None = None
    sources: list[str] | str | None = None
    meta: dict[str, Any] | None = None
    min_confidence: float | None = None


def connect(**settings: Any) -> "Client":
    """Open the database that the command line uses, with these settings over the usual ones."""
    return Client(**{name: os.fspath(v) if isinstance(v, os.PathLike) else v for name, v in settings.items()})


class Client:
    """A connection. It closes at the end of a `with` block, or else when Python ends.

    `filters` are `from_day`, `to_day`, `kinds`, `modalities`, `sources`, `meta` and `min_confidence`.
    """

    def __init__(self, **settings: Any) -> None:
        stack = ExitStack()
        self._db = stack.enter_context(store.connect(load_settings(**settings)))
        self._release = weakref.finalize(self, stack.close)

    def close(self) -> None:
        self._release()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *raised: object) -> None:
        self.close()

    def ingest(
        self, articles: pd.DataFrame | Path | Iterable[Path], columns: Mapping[str, str] | None = None
    ) -> dict[str, int]:
        """Store a frame's rows, or the articles in files. Warns if any are refused; the table `refused` lists them."""
        from causal_etl.ingest import read_articles, read_frame
        from causal_etl.pipeline.ingest import ingest

        if isinstance(articles, pd.DataFrame):
            items = read_frame(articles, columns)
        else:
            paths = [articles] if isinstance(articles, str | os.PathLike) else articles
            items = read_articles([os.fspath(path) for path in paths], columns)
        first: dict[str, Refusal] = {}
        counts = ingest(self._db, items, lambda refusal: first.setdefault("refusal", refusal))
        if first:
            warnings.warn(f"Refused {counts['refused']:,}. The first: {first['refusal']}", stacklevel=2)
        return {name: counts[name] for name in ("added", "replaced", "unchanged", "forgotten", "refused")}

    def run(
        self, from_day: Day = None, to_day: Day = None, *, rebuild: bool = False, workers: int = 1
    ) -> dict[str, int]:
        """Do the days that need it. With more workers than one, a script needs `if __name__ == "__main__":`."""
        from causal_etl.pipeline.run import plan, run

        db = store.Database(self._db.raw, msgspec.structs.replace(self._db.settings, workers=workers))
        days = _filters(from_day, to_day)
        counts = run(db, plan(db, days.from_day, days.to_day, rebuild))
        return {name: counts[name] for name in ("days", "texts", "pairs", "links", "chains")}

    def why(self, phrase: str, depth: int = 1, limit: int = 20, **filters: Any) -> pd.DataFrame:
        """What caused it, best supported first: at most `limit` answers at each depth."""
        return self._walk("causes_of", phrase, depth, limit, _filters(**filters))

    def effects(self, phrase: str, depth: int = 1, limit: int = 20, **filters: Any) -> pd.DataFrame:
        """What followed from it."""
        return self._walk("effects_of", phrase, depth, limit, _filters(**filters))

    def _walk(self, question: answers.Question, phrase: str, depth: int, limit: int, filters: Filters) -> pd.DataFrame:
        rows = either_reading(lambda text: answers.walk(self._db, question, text, depth, filters, limit), phrase)
        return _frame(rows, _ANSWER_COLUMNS)

    def paths(self, cause: str, effect: str, depth: int = 4, limit: int = 20, **filters: Any) -> pd.DataFrame:
        """How the one led to the other."""
        wanted = _filters(**filters)
        rows = either_reading(lambda a, b: answers.paths(self._db, a, b, depth, wanted, limit), cause, effect)
        return _frame(rows, ["text", "length", "support", "path", "events"])

    def chains(self, phrase: str | None = None, limit: int | None = 100, **filters: Any) -> pd.DataFrame:
        """The best chains, or those through the phrase."""
        rows = explore.chains(self._db, _filters(**filters), limit, phrase)
        return _frame(rows, ["text", "day", "length", "score", "nodes", "id", "pair_ids"])

    def stories(self, phrase: str | None = None, limit: int | None = 100, **filters: Any) -> pd.DataFrame:
        """A row for each cause and effect of the most reported stories, and one for a story that has neither."""
        rows = [
            story | {"story_id": story["id"], "articles": story["article_count"]} | factor
            for story in find_stories(self._db, _filters(**filters), limit, phrase)
            for factor in _factors(story) or [{}]
        ]
        return _frame(rows, _STORY_COLUMNS)

    def topics(self, from_day: Day = None, to_day: Day = None) -> pd.DataFrame:
        return _frame(answers.topics(self._db, _filters(from_day, to_day)), "day id share coherence words".split())

    def pairs(self, **filters: Any) -> pd.DataFrame:
        """Every pair, with its sentence and its article's outlet, title and URL."""
        return self._table("pairs", filters)

    def edges(self, **filters: Any) -> pd.DataFrame:
        """Each cause event and effect event, with their support over the range."""
        return self._table("edges", filters)

    def links(self, **filters: Any) -> pd.DataFrame:
        return self._table("links", filters)

    def _table(self, name: str, filters: Mapping[str, Any]) -> pd.DataFrame:
        return _frame(exports.rows(self._db, name, _filters(**filters)), list(exports.columns(self._db, name)))

    def sql(self, query: str, parameters: Parameters = None) -> pd.DataFrame:
        """Any query. Parameters are written %s or %(name)s."""
        columns, rows = self._db.table(query, parameters)
        return _typed(pd.DataFrame.from_records(rows, columns=columns, coerce_float=True))

    def report(self, path: Path, **filters: Any) -> None:
        """Write the explorer as one file."""
        from causal_etl.report.offline import write_report

        write_report(self._db, os.fspath(path), **msgspec.structs.asdict(_filters(**filters)))


def _factors(story: Row) -> list[Row]:
    return [
        factor | {"role": role, "example": factor["evidence"][0]["sentence"]}
        for role in ("cause", "effect")
        for factor in story[f"{role}s"]
    ]


def _filters(from_day: Day = None, to_day: Day = None, **given: Any) -> Filters:
    try:
        checked = msgspec.structs.asdict(msgspec.convert(given, _Given))
    except msgspec.ValidationError as error:
        raise CausalEtlError(f"The filters: {error}") from None
    first, last = _day(from_day), _day(to_day)
    if first and last and first > last:
        raise CausalEtlError(f"from_day {first} is after to_day {last}.")
    lists: Row = {name: [value] if isinstance(value, str) else value for name, value in checked.items()}
    return Filters(first, last, **lists)


def _day(value: Day) -> date | None:
    """A time with a zone falls on its day in Tokyo."""
    if value is None:
        return None
    try:
        time = pd.Timestamp(value if isinstance(value, date) else date.fromisoformat(value))
    except (TypeError, ValueError):
        raise CausalEtlError(f'"{value}" is not a day. Write it as 2011-03-11.') from None
    return (time.tz_convert(TOKYO) if time.tz else time).date()


def _frame(rows: Iterable[Row], columns: list[str]) -> pd.DataFrame:
    return _typed(pd.DataFrame([[row.get(name) for name in columns] for row in rows], columns=columns))


def _typed(frame: pd.DataFrame) -> pd.DataFrame:
    """Days become datetime64, so that they plot, resample and compare with text."""
    for at in range(frame.shape[1]):
        if pd.api.types.infer_dtype(column := frame.iloc[:, at]) == "date":
            frame.isetitem(at, pd.to_datetime(column))
    return frame
