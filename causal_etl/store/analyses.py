"""Each text's analysis, kept by the text and the analyser, so that no text is analysed twice."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import date

from causal_etl.store.database import Database, Row

_LACKING = """
    SELECT text_key, min(day) AS day, min(octet_length(body)) AS size
    FROM articles
    WHERE day = ANY(%(days)s)
      AND abs(hashtext(text_key)::bigint) %% %(shards)s = %(shard)s
      AND NOT EXISTS (SELECT FROM analyses WHERE analyses.text_key = articles.text_key AND analyser = %(analyser)s)
    GROUP BY text_key
"""


def lacking(db: Database, days: Sequence[date], analyser: str, shard: int, shards: int) -> tuple[int, Iterator[Row]]:
    """How many texts of these days lack an analysis, and the key, first day and size in bytes of each."""
    parameters = {"days": list(days), "analyser": analyser, "shard": shard, "shards": shards}
    total = db.value(f"SELECT count(*) FROM ({_LACKING}) AS lacking", parameters)
    return total, db.stream(f"{_LACKING} ORDER BY day, text_key", parameters)


def texts(db: Database, keys: Sequence[str]) -> list[Row]:
    query = (
        "SELECT DISTINCT ON (text_key) text_key, title, body FROM articles WHERE text_key = ANY(%s) ORDER BY text_key"
    )
    return db.rows(query, [list(keys)])


def save(db: Database, analyser: str, payloads: Mapping[str, str]) -> None:
    """Keep analyses, but not of a text that was replaced or forgotten in the meantime."""
    with db.transaction():
        db.execute("SET LOCAL synchronous_commit = off")
        db.execute("CREATE TEMP TABLE analysed (LIKE analyses INCLUDING STORAGE) ON COMMIT DROP")
        db.copy("analysed", [{"text_key": key, "analyser": analyser, "payload": p} for key, p in payloads.items()])
        db.lock("articles")
        db.execute(
            "INSERT INTO analyses SELECT * FROM analysed "
            "WHERE EXISTS (SELECT FROM articles WHERE articles.text_key = analysed.text_key) "
            "ON CONFLICT (text_key) DO UPDATE SET analyser = excluded.analyser, payload = excluded.payload"
        )
