"""A graph written straight into the tables, so that these tests of SQL do not depend on the models."""

from datetime import date

import pytest

from causal_etl.pipeline.ingest import ingest
from causal_etl.records import Event, digest
from causal_etl.store import days
from tests.conftest import article


class Graph:
    def __init__(self, db):
        self.db = db
        self.count = 0
        days.install_aliases(db, "test", {"原子力発電所": "原発", "減る": "減少"})

    def edge(self, cause, effect, day="2011-03-11", *, times=1, meta=None, **columns):
        """Gives the pair's id. A label in 解消 is reversed, one in 減少 falls, and 影響 is vague."""
        for _ in range(times):
            self.count += 1
            events = [
                Event(label, label != "影響", label.endswith("解消"), label.endswith("減少"))
                for label in (cause, effect)
            ]
            row = {
                "pair_id": f"{date.fromisoformat(day):%Y%m%d}-{digest(self.count)}",
                "cause_event": events[0].id,
                "effect_event": events[1].id,
                "cause_specific": events[0].specific,
                "effect_specific": events[1].specific,
                "day": day,
                "article_id": f"a{self.count}",
                "source": "架空新聞",
                "sentence_key": f"s{self.count}",
                "kind": "reason",
                "modality": "fact",
                "confidence": 0.9,
            } | columns
            if meta:
                ingest(self.db, [article(row["article_id"], "本文", day, meta=meta)])
            self.db.copy("pair_edges", [row])
            days.update_events(self.db, events, [])
        return row["pair_id"]

    def link(self, first, second):
        """Joins the first event of the one's effect to the first of the other's cause."""
        event = "(SELECT {}_event FROM pair_edges WHERE pair_id = %s ORDER BY ctid LIMIT 1)".format
        values = f"%s, %s, '2011-03-11', 0.5, 1, NULL, 'words', 0.9, {event('effect')}, {event('cause')}"
        self.db.execute(f"INSERT INTO links VALUES ({values})", [first, second] * 2)

    def chain(self, id, pairs, text, score, day="2011-03-11"):
        self.db.execute(
            "INSERT INTO chains VALUES (%s, %s, %s, %s, %s, '{}', %s)", [id, day, len(pairs), score, text, pairs]
        )
        for position, pair in enumerate(pairs, 1):
            query = "INSERT INTO chain_steps VALUES (%s, %s, %s, %s, 'a', 'reason', 'fact', '', '', '')"
            self.db.execute(query, [id, position, pair, day])

    def ask(self, call, columns="label, depth"):
        return self.db.table(f"SELECT {columns} FROM {call}")[1]


@pytest.fixture
def graph(db):
    return Graph(db)
