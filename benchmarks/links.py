"""The precision of links, by the model's judgements in labels/same-event/links.jsonl, and the time that linking takes.

python -m benchmarks.links DATA_FOLDER [--show]

A new extractor draws links that nobody has judged. They are counted apart, and --show prints them.
"""

import json
import sys
from collections import defaultdict
from datetime import datetime, timedelta
from pathlib import Path
from types import SimpleNamespace

from benchmarks.common import corpus, read_lines, timed
from causal_etl.linking import find_chains, find_links
from causal_etl.pipeline import stages
from causal_etl.pipeline.analysis import analyse
from causal_etl.pipeline.window import AnalysedArticle, Window
from causal_etl.records import TOKYO, digest
from causal_etl.settings import Settings

JUDGED = Path(__file__).parent.parent / "labels" / "same-event" / "links.jsonl"
DRAWN = 50
SEED = 1
"""Change it after tuning, so that the links judged are not the links tuned on."""


def analysed(rows, settings):
    analyses = analyse([(row.get("title", ""), row["body"]) for row in rows], settings)
    for row, analysis in zip(rows, analyses, strict=True):
        time = datetime.fromisoformat(row["published"])
        time = time.astimezone(TOKYO) if time.tzinfo else time.replace(tzinfo=TOKYO)
        yield AnalysedArticle(row["id"], row["source"], time.date(), analysis)


def claims_and_topics(articles, day, settings):
    """What the pipeline gives to linking for a window, with no database."""
    window = Window(SimpleNamespace(settings=settings), day, "", articles)
    return window.claims, stages.topics.__wrapped__(window).of_pairs  # the stage, without its staging


def windows(rows, settings):
    days = defaultdict(list)
    for article in analysed(rows, settings):
        days[article.day].append(article)
    for day in sorted(days):
        articles = [article for back in range(settings.window_days) for article in days.get(day - timedelta(back), ())]
        yield day, *claims_and_topics(articles, day, settings)


def published_links(prepared, settings):
    """Each day's links with their two claims, and the CPU seconds for links and chains."""
    found, seconds = [], 0
    for day, claims, topics in prepared:
        with timed() as took:
            links = find_links(claims, topics, settings)
            find_chains(claims, links, day, settings)
        by_id, seconds = {claim.id: claim for claim in claims}, seconds + took.cpu
        found += [(link, by_id[link.from_pair], by_id[link.to_pair]) for link in links if link.day == day]
    return found, seconds


def offsets(claim):
    spans = claim.pair.cause, claim.pair.effect
    return [claim.article_id, *(value for span in spans for value in (span.field, span.start, span.end))]


def draws(links, method):
    def place(row):
        return offsets(row[1]), offsets(row[2])

    def wording(row):
        return tuple(span.text for claim in row[1:] for span in (claim.pair.cause, claim.pair.effect))

    # Links in the same words count once, so that one repeated sentence cannot fill a draw.
    distinct = {wording(row): row for row in sorted(links, key=lambda row: (row[0].score, place(row)))}
    shuffled = sorted(distinct.values(), key=lambda row: digest(place(row), SEED))
    ranked = sorted(shuffled, key=lambda row: -row[0].score)
    between = [row for row in ranked if row[1].article_id != row[2].article_id and method != "markers"]
    return {
        "best": ranked[:DRAWN],
        "best between articles": between[:DRAWN],
        "random": shuffled[:DRAWN],
        "random topic links": [row for row in shuffled if row[0].basis == "topic"][:DRAWN],
    }


def report(name, drawn, judged, show):
    for draw, rows in drawn.items():
        verdicts = [judged.get(json.dumps([offsets(source), offsets(target)])) for _, source, target in rows]
        if rows:
            real, unjudged = verdicts.count(True), verdicts.count(None)
            print(f"{name}, {draw}: {real} real of {len(rows) - unjudged} judged, {unjudged} not judged")
        for verdict, (_, *claims) in zip(verdicts, rows, strict=True):
            if show and verdict is None:
                texts = [f"{claim.pair.cause.text} ⇒ {claim.pair.effect_reading}" for claim in claims]
                print(json.dumps({"from": offsets(claims[0]), "to": offsets(claims[1])}), *texts, sep="\t")


def main(folder, show):
    judged = {json.dumps([row["from"], row["to"]]): row["real"] for row in read_lines(JUDGED)}
    quake = [row for row in corpus(folder, "watchers-2011") if row["published"].startswith("2011-03-25")]
    for name, rows in ("wikinews", corpus(folder, "wikinews")), ("watchers 2011-03-25", quake):
        for method in "learned", "markers":
            settings = Settings(method=method)
            prepared = list(windows(rows, settings))
            links, seconds = published_links(prepared, settings)
            by_topic = sum(link.basis == "topic" for link, _, _ in links)
            print(f"{name}, {method}: {len(links)} links ({by_topic} by topic), {len(prepared)} days, {seconds:.2f} s")
            report(f"{name}, {method}", draws(links, method), judged, show)


if __name__ == "__main__":
    main(sys.argv[1], "--show" in sys.argv)
