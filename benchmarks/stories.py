"""Stories: their causes against the labels and against model judgements, their grouping, and their speed.

python -m benchmarks.stories DATA_FOLDER
"""

import sys
from collections import Counter, defaultdict
from dataclasses import replace
from datetime import datetime, timedelta
from itertools import groupby
from pathlib import Path

from benchmarks.common import corpus, mecab_floor, read_lines, timed
from causal_etl.bundled import bundled
from causal_etl.extraction import get_extractor
from causal_etl.linking import Claim, read_span
from causal_etl.records import TOKYO, Article, digest
from causal_etl.stories import Item, find_stories, profile
from causal_etl.text import get_tokenizer
from training.extractor_data import reference_labels

WINDOW_DAYS = 3
JUDGED = Path(__file__).parents[1] / "labels" / "stories"
JUDGED_GROUPS = 25


def as_article(row):
    published = datetime.fromisoformat(row["published"])
    published = published if published.tzinfo else published.replace(tzinfo=TOKYO)
    return Article(row["id"], row["body"], row.get("title") or "", row["source"], published_at=published)


def as_items(articles, method="learned", extract=True):
    """What the stage is given for the articles, in order of time, made with no database."""
    items = []
    articles = sorted(articles, key=lambda article: (article.published_at, article.id))
    for first in range(0, len(articles), 200):
        documents = list(map(get_tokenizer().document, articles[first : first + 200]))
        found = get_extractor().extract(documents) if extract and method != "headline" else [[] for _ in documents]
        items += [_item(document, pairs, method) for document, pairs in zip(documents, found, strict=True)]
    return items


def _item(document, pairs, method):
    article = document.article
    place = {"day": article.day, "article_id": article.id, "source": article.source, "sentence": ""}
    claims = [
        Claim(id=str(at), pair=pair, cause=read_span(pair.cause.text), effect=read_span(pair.effect_reading), **place)
        for at, pair in enumerate(pairs)
    ]
    return Item(article.id, article.day, article.source, profile(document, pairs, method), claims)


def windows(items):
    by_day = defaultdict(list)
    for item in items:
        by_day[item.day].append(item)
    for day in list(by_day):
        yield day, [item for back in reversed(range(WINDOW_DAYS)) for item in by_day[day - timedelta(back)]]


def listed_stories(items, method="learned"):
    """Every day's stories, without those that a later one contains."""
    stories = [story for day, window in windows(items) for story in find_stories(window, day, method)]
    holding = defaultdict(list)
    for story in stories:
        for key in story.reports:
            holding[key].append(story.reports.keys())
    return [
        story for story in stories if not any(story.reports.keys() < other for other in holding[min(story.reports)])
    ]


def drawn(stories, items):
    """Stories of several reports, in an arbitrary order. Grouping was developed on even months, so these are of odd."""
    days = {item.id: item.day for item in items}
    several = [s for s in stories if len(set(s.reports.values())) > 1 and days[min(s.reports)].month % 2]
    return sorted(several, key=lambda story: digest(min(story.reports)))[:JUDGED_GROUPS]


def purity(name, stories, titles):
    verdicts = {frozenset(row["articles"]): row["one_story"] for row in read_lines(JUDGED / "groups.jsonl")}
    found = [verdicts.get(frozenset(story.reports)) for story in stories]
    print(
        f"{name}: {found.count(True)} of {len(found)} drawn stories hold one story only; {found.count(None)} unjudged"
    )
    for story in (story for story, verdict in zip(stories, found, strict=True) if verdict is None):
        print("  unjudged:", *(f"{key} {titles[key]}" for key in story.reports), sep="\n    ")


def sample():
    rows = read_lines(bundled("examples") / "sample.jsonl")
    truth = defaultdict(set)
    for row in rows:
        truth[row["story"]].add(row["id"])
    found = [set(story.reports) for story in listed_stories(as_items(map(as_article, rows), extract=False))]
    several = [ids for ids in truth.values() if len(ids) > 1]
    mixed = sum(not any(ids <= told for told in truth.values()) for ids in found)
    print(
        f"Sample: {sum(ids in found for ids in truth.values())} of {len(truth)} stories are found whole, and "
        f"{sum(ids in found for ids in several)} of the {len(several)} with several articles; {mixed} mix stories"
    )


def speed(folder, items):
    """CPU time, beside bare MeCab on the same text."""
    thin = list(windows(items["wikinews"]))
    with timed() as took:
        for day, window in thin:
            find_stories(window, day, "learned")
    print(f"Stories of {len(thin):,} Wikinews windows: {1000 * took.cpu / len(thin):.2f} ms each")
    comments = corpus(folder, "watchers-2011")
    rows = corpus(folder, "livedoor") + corpus(folder, "wikinews") + comments[:418]
    everything = items["livedoor"] + items["wikinews"] + as_items(map(as_article, comments[:418]), extract=False)
    told = next(item for item in items["wikinews"] if any(role.cause > 0.9 for role in item.profile.roles))
    march = [row for row in comments if row["published"].startswith("2011-03")]
    cases = {
        "articles of three corpora": everything,
        "livedoor articles": items["livedoor"],
        "copies of one article": [replace(told, id=str(number)) for number in range(10_000)],
        "untitled comments": as_items(map(as_article, march), extract=False),
    }
    for name, window in cases.items():
        window = [replace(item, day=told.day) for item in window]
        with timed() as took:
            stories = find_stories(window, told.day, "learned")
        print(f"One window of {len(window):,} {name}: {len(stories):,} stories in {took.cpu:.2f} s")
    print(f"Bare MeCab on those {len(rows):,} articles: {mecab_floor(rows):.1f} s")


def dice(span, field, start, end):
    shared = min(span.end, end) - max(span.start, start)
    return 2 * shared / (span.end - span.start + end - start) if span.field == field and shared > 0 else 0


def is_among(statement, places):
    return any(key == statement.article_id and dice(statement.span, *place) >= 0.5 for key, *place in places)


def reasons(items, method):
    return [cause for story in listed_stories(items, method) for cause in story.causes if cause.kind == "reason"]


def against_labels(labels, items, method):
    """Each statement of a cause in the body, against the pairs whose effect is labelled as the title's event."""
    count = Counter()
    for row in labels:
        found = [s for cause in reasons([items[row["id"]]], method) for s in cause.statements if s.span.field == "body"]
        pairs = [pair for pair in row["pairs"] if pair.get("headline") and pair["kind"] == "reason"]
        places = [(row["id"], *(pair["cause"][name] for name in ("field", "start", "end"))) for pair in pairs]
        count.update(found=len(found), right=sum(is_among(each, places) for each in found))
        for pair, place in zip(pairs, places, strict=True):
            if not pair.get("optional"):
                count.update(required=1, recalled=any(is_among(each, [place]) for each in found))
    print(f"  {method:9}{shares(count)}")


def shares(count):
    recall = f", recall {count['recalled'] / count['required']:.2f} of {count['required']}" if count["required"] else ""
    return f"precision {count['right'] / count['found']:.2f} of {count['found']}{recall}"


def against_judgements(rows, items):
    """The paper's tables 7 and 8. A cluster is a right cause if its label is one; what has no verdict is wrong."""
    count = Counter()
    for row in rows:
        clusters = reasons([item for key, item in items.items() if key in row["articles"]], "learned")
        named = [
            {at for at, cause in enumerate(row["causes"]) for s in cluster.statements if is_among(s, cause["places"])}
            for cluster in clusters
        ]
        true = [place for cause in row["causes"] for place in cause["places"]]
        for cluster, own in zip(clusters, named, strict=True):
            right, split = is_among(cluster.statements[0], true), sum(bool(own & other) for other in named) > 1
            verdict = "no cause" if not right else "over-merged" if len(own) > 1 else "over-split" if split else "sound"
            count.update({"found": 1, "right": right, verdict: 1})
            count["unjudged"] += not right and not is_among(cluster.statements[0], row["wrong"])
        for at, cause in enumerate(row["causes"]):
            count.update(required=cause["required"], recalled=cause["required"] and any(at in own for own in named))
    verdicts = ", ".join(f"{name} {count[name]}" for name in ("sound", "over-split", "over-merged", "no cause"))
    print(
        f"  {rows[0]['set']}, {len(rows)} stories: {shares(count)}; clusters {verdicts}; {count['unjudged']} unjudged"
    )


def main(folder):
    items = {name: as_items(map(as_article, corpus(folder, name))) for name in ("wikinews", "livedoor")}
    by_id = {item.id: item for each in items.values() for item in each}
    labels = reference_labels(folder, "wikinews", test=True)
    tested = [as_article(row) for row in corpus(folder, "wikinews") if row["id"] in {each["id"] for each in labels}]
    print(f"Cause → subject in the {len(labels)} test articles, by the labels")
    against_labels(labels, by_id, "learned")
    against_labels(labels, {item.id: item for item in as_items(tested, "headline")}, "headline")
    print("Cause → subject and clusters, model-judged")
    for _, rows in groupby(read_lines(JUDGED / "causes.jsonl"), lambda row: row["set"]):
        against_judgements(list(rows), by_id)
    for name, own in items.items():
        purity(name, drawn(listed_stories(own), own), {item.id: item.profile.title for item in own})
    sample()
    speed(folder, items)


if __name__ == "__main__":
    main(sys.argv[1])
