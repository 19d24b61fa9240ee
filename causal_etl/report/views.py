"""The answers behind each view of the page. The server sends them on request, and the report holds them."""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

import msgspec

from causal_etl.report.phrases import as_label
from causal_etl.report.quotes import clipped, origin, quote_pair, quote_texts
from causal_etl.store import Database, answers, explore
from causal_etl.store.answers import Filters
from causal_etl.store.database import Row
from causal_etl.store.stories import stories as find_stories

_OUTLETS = 300
_NOTES = 3
_NOTE_SHARE = 0.05  # a rarer note is shown with its sentences alone
_OVERVIEW_PAIRS = 20_000  # adding up more than this would keep the first page waiting
_OVERVIEW_EDGES = 22
_OVERVIEW_CANDIDATES = 200
_OVERVIEW_EFFECTS = 7
_MATCHES = 10
_LINKS = 25
_WORD_LINKS_AMONG_BOTH = 20  # as in the chain paper's figure 4
_CANDIDATES = 500
_FACTORS = 6
_STORY_QUOTES = 5
_STORY_ARTICLES = 20
_TOPIC_DAYS = 7
_KANA_ENDING = re.compile("[ぁ-ん]$")


@dataclass(frozen=True)
class Request:
    filters: Filters = field(default_factory=Filters)
    phrase: str | None = None
    depth: int = 2
    breadth: int = 8
    limit: int = 50
    """The most chains or stories."""
    pairs_kept: int = 200
    """The most pairs named for one edge."""
    pair_ids: tuple[str, ...] = ()


def summary(db: Database, request: Request) -> Row:
    totals = explore.totals(db, request.filters)
    counted = explore.outlets_and_notes(db, request.filters, _OUTLETS)
    notes = [row for row in counted if row["note"] and row["articles"] >= _NOTE_SHARE * totals["articles"]]
    return totals | {
        "outlets": [row["source"] for row in counted if row["source"]],
        "notes": [{"note": clipped(row["note"]), "articles": row["articles"]} for row in notes[:_NOTES]],
    }


def overview(db: Database, request: Request) -> Row:
    """The best supported edges. `since` is set when they are those of the latest days alone."""
    since = explore.start_of_latest(db, request.filters, _OVERVIEW_PAIRS)
    filters = msgspec.structs.replace(request.filters, from_day=since or request.filters.from_day)
    edges = explore.best_edges(db, filters, _OVERVIEW_CANDIDATES, request.pairs_kept)
    # Vague events go last. Among equals, take the edges between busy events: they join up into chains.
    busy = support_of_events(edges)
    edges.sort(key=lambda e: (not e["specific"], -e["support"], -busy[e["cause_event"]] * busy[e["effect_event"]]))
    # With one cause for each event the picture is a set of trees, and no arrows cross.
    least = min((edge["support"] for edge in edges[:_OVERVIEW_EDGES]), default=0) / 3
    drawn = _spread((edge for edge in edges if edge["support"] >= least), _events, out=_OVERVIEW_EFFECTS, into=1)[
        :_OVERVIEW_EDGES
    ]
    marked = [edge | {"listed": rank < _OVERVIEW_EDGES, "drawn": edge in drawn} for rank, edge in enumerate(edges)]
    return {"since": since, "edges": [edge for edge in marked if edge["listed"] or edge["drawn"]]}


def _events(edge: Row) -> tuple[str, str]:
    return edge["cause_event"], edge["effect_event"]


def support_of_events(edges: Iterable[Row]) -> Counter[str]:
    support: Counter[str] = Counter()
    for edge in edges:
        support.update(dict.fromkeys(_events(edge), edge["support"]))
    return support


def graph(db: Database, request: Request) -> Row:
    """The events that the phrase names, as one or two `centres`, with their `causes` and `effects`."""
    for phrase in _readings(request.phrase or ""):
        if (named := explore.mentions(db, phrase, request.filters))["events"]:
            break
    events = named["events"]
    centres = _centres(phrase, events)
    centre_of = {event["label"]: centres[event["reversed"]] for event in events}

    def side(question: answers.Question, far: str, near: str) -> list[Row]:
        edges = explore.steps(db, question, phrase, request.depth, request.filters, request.breadth, request.pairs_kept)
        for edge in edges:
            via = {"id": edge.pop("via_event"), "label": edge.pop("via")}
            via = centre_of[via["label"]] if edge["depth"] == 1 else via
            edge |= {f"{near}_event": via["id"], near: via["label"]}
            edge |= {f"{far}_event": edge.pop("event"), far: edge.pop("label")}
        return edges

    return {
        "phrase": phrase,
        "centres": list(centres.values()),
        "causes": side("causes_of", "cause", "effect") if events else [],
        "effects": side("effects_of", "effect", "cause") if events else [],
        "matches": events[:_MATCHES],
        "match_count": len(events),
        "days": named["days"],
        "breadth": request.breadth,
    }


def _readings(phrase: str) -> Iterator[str]:
    """A clause is tried as a label first: as it stands, SQL could only scan every span for its very words."""
    clause = bool(_KANA_ENDING.search(phrase))
    if not clause:
        yield phrase
    if (label := as_label(phrase)) and label != phrase:
        yield label
    if clause:
        yield phrase


def _centres(phrase: str, events: list[Row]) -> dict[bool, Row]:
    """A walk keeps the events that fall or end (売上の減少) apart from the others, so each lot is a node."""
    centres = {}
    for undone, label in ((False, phrase), (True, f"{phrase} ↓")):
        if lot := [event for event in events if event["reversed"] == undone]:
            centres[undone] = {
                "id": lot[0]["id"],
                "label": label if lot[1:] else lot[0]["label"],
                "events": len(lot),
                "reversed": undone,
                "examples": [event["label"] for event in lot[:5]],
            }
    return centres


def chains(db: Database, request: Request) -> list[Row]:
    found = explore.chains(db, request.filters, request.limit, request.phrase)
    return [
        chain | {"steps": [{name: step[name] for name in ("kind", "modality", "basis")} for step in steps]}
        for chain, steps in zip(found, answers.chain_evidence(db, found), strict=True)
    ]


def links(db: Database, request: Request) -> dict[str, list[Row]]:
    """The chain paper's three pictures. The last adds topic links to the best word links, adjoining ones first."""
    words, topic = (
        _spread(explore.best_links(db, by, request.filters, _CANDIDATES), _ends) for by in ("words", "topic")
    )
    best = words[:_WORD_LINKS_AMONG_BOTH]
    drawn = {end for link in best for end in _ends(link)}
    added = sorted((link for link in topic if link["basis"] == "topic"), key=lambda link: drawn.isdisjoint(_ends(link)))
    both = _spread([*best, *added, *words], _ends)
    return {"words": words[:_LINKS], "topic": topic[:_LINKS], "both": both[:_LINKS]}


def _ends(link: Row) -> tuple[Hashable, Hashable]:
    return (link["first_cause"], link["first_effect"]), (link["second_cause"], link["second_effect"])


def _spread(
    edges: Iterable[Row], ends: Callable[[Row], tuple[Hashable, Hashable]], out: int = 5, into: int = 5
) -> list[Row]:
    """Drop repeats and a busy node's further edges, or the picture would be one star."""
    kept: dict[tuple[Hashable, Hashable], Row] = {}
    leaving: Counter[Hashable] = Counter()
    entering: Counter[Hashable] = Counter()
    for edge in edges:
        start, end = key = ends(edge)
        if start != end and key not in kept and leaving[start] < out and entering[end] < into:
            kept[key] = edge
            leaving[start] += 1
            entering[end] += 1
    return list(kept.values())


def stories(db: Database, request: Request) -> list[Row]:
    found = find_stories(db, request.filters, request.limit, request.phrase)
    return [_story(db, story) for story in found if story["subject"] or story["causes"] or story["effects"]]


def _story(db: Database, story: Row) -> Row:
    articles = {article["id"]: article for article in story["articles"]}
    factors = {role: story[f"{role}s"][:_FACTORS] for role in ("cause", "effect")}
    stated = [each for found in factors.values() for factor in found for each in factor["evidence"][:_STORY_QUOTES]]
    pairs = {pair["id"]: pair for pair in explore.evidence(db, [each["pair_id"] for each in stated if each["pair_id"]])}

    def quote(each: Row, role: str) -> Row:
        pair = pairs.get(each["pair_id"], {})
        if pair.get(f"{role}_text") == each["text"]:
            return quote_pair(pair)
        return quote_texts(articles.get(each["article_id"], {}) | each, {role: each["text"]})

    def shown(factor: Row, role: str) -> Row:
        return {name: factor[name] for name in ("label", "kind", "weight", "support")} | {
            "forecast": all(each["modality"] != "fact" for each in factor["evidence"]),
            "quotes": [quote(factor | each, role) for each in factor["evidence"][:_STORY_QUOTES]],
        }

    return story | {
        "subject": story["subject"] and clipped(story["subject"]),
        "articles": [origin(article) for article in story["articles"][:_STORY_ARTICLES]],
        **{f"{role}s": [shown(factor, role) for factor in found] for role, found in factors.items()},
    }


def topics(db: Database, request: Request) -> list[Row]:
    return explore.latest_topics(db, request.filters, _TOPIC_DAYS)


def evidence(db: Database, request: Request) -> dict[str, Row]:
    return {row["id"]: quote_pair(row) for row in explore.evidence(db, request.pair_ids)}


VIEWS: dict[str, Callable[[Database, Request], Any]] = {
    view.__name__: view for view in (summary, overview, graph, chains, links, stories, topics, evidence)
}
