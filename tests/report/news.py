"""A few days' results written straight into the tables, so that these tests do not depend on the models."""

import re
from datetime import date

from causal_etl.pipeline.ingest import ingest
from causal_etl.records import Event, digest
from causal_etl.store import days
from tests.conftest import article

SCRIPT = "</script><script>window.hacked=1</script><img src=x onerror=window.hacked=1>"
FORMULA = "=cmd()|' /C calc'!A0"
ESCAPE = "\x1b]0;title\x07\x1b[2J"


class News:
    def __init__(self, db):
        self.db = db
        self.pairs = {}
        self.edges = {}

    def state(self, name, marked, cause, effect, day="2011-03-11", fields=None, **columns):
        """One article with one pair. In `marked`, braces go round the cause, the cue and the effect."""
        lead, sentence = "前置き🙂。", re.sub("[{}]", "", marked)
        spans = [(len(lead) + part.start() - 2 * at, part[1]) for at, part in enumerate(re.finditer("{(.*?)}", marked))]
        fields = {"source": "架空新聞", "title": f"見出し{name}", "url": f"https://news.example/{name}"} | (
            fields or {}
        )
        ingest(self.db, [article(name, lead + sentence, day, **fields)])
        self.pairs[name] = f"{date.fromisoformat(day):%Y%m%d}-{digest(name)}"
        shared = {"article_id": name, "day": day, "kind": "reason", "modality": "fact", "confidence": 0.95} | columns
        pair = {"id": self.pairs[name], "cue_start": spans[1][0], "cue": spans[1][1], "method": "learned"}
        pair |= {"omitted": False, "sentence": sentence, "sentence_start": len(lead)}
        edge = {"pair_id": pair["id"], "source": fields["source"], "sentence_key": digest(sentence)}
        for role, label, (start, text) in (("cause", cause, spans[0]), ("effect", effect, spans[2])):
            span = {"text": text, "field": "body", "start": start, "end": start + len(text), "negated": False}
            pair |= {f"{role}_{column}": value for column, value in span.items()}
            edge |= {f"{role}_event": Event(label).id, f"{role}_specific": True}
        self.edges[name] = edge
        self.db.copy("pairs", [pair | shared])
        self.db.copy("pair_edges", [edge | shared])
        days.update_events(self.db, [Event(label, reversed=label.endswith("解消")) for label in (cause, effect)], [])

    def link(self, first, second, basis="words", topic=None, score=0.9):
        ends = {"from_pair": self.pairs[first], "to_pair": self.pairs[second], "day": "2011-03-12"}
        ends |= {"from_event": self.edges[first]["effect_event"], "to_event": self.edges[second]["cause_event"]}
        figures = {"jaccard": 0.5, "jaccard_prime": 1, "topic_id": topic, "basis": basis, "score": score}
        self.db.copy("links", [ends | figures])

    def chain(self, name, pairs, nodes, score, basis="words"):
        ids, day = [self.pairs[pair] for pair in pairs], "2011-03-12"
        chain = {"id": name, "day": day, "length": len(ids), "score": score, "text": " → ".join(nodes)}
        self.db.copy("chains", [chain | {"nodes": nodes, "pair_ids": ids}])
        query = "SELECT article_id, kind, modality, cause_text, effect_text, sentence FROM pairs WHERE id = %s"
        for position, pair in enumerate(ids, 1):
            step = {"chain_id": name, "position": position, "pair_id": pair, "day": day}
            self.db.copy(
                "chain_steps", [step | self.db.rows(query, [pair])[0] | {"basis": basis if position > 1 else None}]
            )

    def story(self, subject, causes):
        """`causes` maps a pair to its score."""
        story = {"story_id": "story", "day": "2011-03-12"}
        counts = {"articles": len(causes), "reports": len(causes), "causes": len(causes), "effects": 0}
        self.db.copy(
            "stories", [{"id": "story", "day": story["day"], "first_day": "2011-03-11", "subject": subject} | counts]
        )
        query = """SELECT id AS pair_id, cause_text AS label, kind, modality, cause_text AS span_text, sentence,
            cause_field AS span_field, cause_start AS span_start, cause_end AS span_end FROM pairs WHERE id = %s"""
        for rank, (name, score) in enumerate(causes.items(), 1):
            member = story | {"article_id": name, "report": name}
            self.db.copy("story_articles", [member | {"subject": subject}])
            statement = {"role": "cause", "rank": rank, "position": 1, "score": score}
            self.db.copy("story_statements", [member | statement | self.db.rows(query, [self.pairs[name]])[0]])

    def publish(self):
        self.db.execute(
            """INSERT INTO days (day, method, window_days, input, recipe, articles, pairs, links, chains)
            SELECT day, 'learned', 3, window_input(day, 3), '', count(*), count(*), 0, 0 FROM pairs GROUP BY day"""
        )


def write_news(db):
    news, next_day = News(db), "2011-03-12"
    news.state("snow", "🌨️𠮷野では{大雪}{のため}👨‍👩‍👧{列車が運休した}。", "大雪", "列車の運休", next_day)
    news.state("more", "{記録的な大雪}{で}{列車の運休が続いた}。", "大雪", "列車の運休", fields={"source": "見本日報"})
    news.state("copy", "{記録的な大雪}{で}{列車の運休が続いた}。", "大雪", "列車の運休")
    news.state("cold", "{寒波}{により}{大雪が降った}。", "寒波", "大雪", fields={"meta": {"note": "written sample"}})
    news.state("wind", "{強風}{で}{列車が運休しそうだ}。", "強風", "列車の運休", modality="hedged", confidence=0.65)
    news.state("check", "{点検する}{ために}{列車を運休する}。", "点検", "列車の運休", kind="purpose")
    news.state("crowd", "{列車の運休}{で}{駅が混雑した}。", "列車の運休", "駅の混雑", next_day)
    news.state("hurt", "{人出の多さ}{から}{けが人が出た}。", "人出", "けが人", next_day)
    news.state("over", "{除雪}{で}{列車の運休が解消した}。", "除雪", "列車の運休の解消", next_day)
    hostile = {"title": SCRIPT, "url": "javascript:window.hacked=1", "source": FORMULA}
    news.state("bad", "{100%の'値引き" + SCRIPT + "}{で}{" + FORMULA + "}。", "100%の'値引き", SCRIPT, fields=hostile)
    news.state("term", "{騒音" + ESCAPE + "}{で}{苦情が来た}。", "騒音" + ESCAPE, "苦情", next_day)
    news.link("snow", "crowd", topic=1)
    news.link("cold", "snow", score=0.8)
    news.link("crowd", "hurt", "topic", topic=1, score=0.5)
    news.chain("best", ["cold", "snow", "crowd"], ["寒波", "大雪", "列車の運休", "駅の混雑"], 3)
    news.chain("maybe", ["wind", "crowd"], ["強風", "列車の運休", "駅の混雑"], 2)
    news.chain("loose", ["crowd", "hurt"], ["列車の運休", "駅の混雑", "けが人"], 1.5, "topic")
    news.chain("noisy", ["term", "bad"], ["騒音" + ESCAPE, "苦情", SCRIPT], 1)
    news.story("列車が運休", {"wind": 0.6, "snow": 0.9})
    topics = [(1, 0.55, ["列車", "運休", "駅"]), (2, 0.45, ["寒波", "大雪"])]
    db.copy(
        "topics",
        [{"day": next_day, "id": n, "share": share, "words": words, "coherence": 0.2} for n, share, words in topics],
    )
    news.publish()
    return news
