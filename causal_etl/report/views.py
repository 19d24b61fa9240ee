"""The answers behind each view of the page. The server sends them on request, and the report holds them."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable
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
_OVERVIEW_EDGES = 24
_OVERVIEW_CANDIDATES = 200
_MATCHES = 12
_LINKS = 25
_WORD_LINKS_AMONG_BOTH = 20  # as in the chain paper's figure 4
_CANDIDATES = 500
_EDGES_AT_A_NODE = 5
_FACTORS = 6
_STORY_QUOTES = 5
_TOPIC_DAYS = 7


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
    return {"since": since, "edges": _spread(edges, lambda edge: (edge["cause"], edge["effect"]))[:_OVERVIEW_EDGES]}


def support_of_events(edges: Iterable[Row]) -> Counter[str]:
    support: Counter[str] = Counter()
    for edge in edges:
        support.update(dict.fromkeys((edge["cause_event"], edge["effect_event"]), edge["support"]))
    return support


def graph(db: Database, request: Request) -> Row:
    """The events that the phrase names, as one or two `centres`, with their `causes` and `effects`."""
    phrase = request.phrase or ""
    named = explore.mentions(db, phrase, request.filters)
    if not named["events"] and (label := as_label(phrase)) and label != phrase:
        named = explore.mentions(db, phrase := label, request.filters)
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
        "centres": list(centres.values()),
        "causes": side("causes_of", "cause", "effect") if events else [],
        "effects": side("effects_of", "effect", "cause") if events else [],
        "matches": events[:_MATCHES],
        "match_count": len(events),
        "days": named["days"],
        "breadth": request.breadth,
    }


def _centres(phrase: str, events: list[Row]) -> dict[bool, Row]:
    """A walk keeps 売上の増加 and its like apart from 売上の減少 and its like, so each lot is a node."""
    lots: dict[bool, list[Row]] = {}
    for event in events:
        lots.setdefault(event["reversed"], []).append(event)
    return {
        undone: {
            "id": lot[0]["id"],
            "label": phrase if len(lots) == 1 < len(lot) else lot[0]["label"],
            "events": len(lot),
        }
        for undone, lot in lots.items()
    }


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


def _spread(edges: Iterable[Row], ends: Callable[[Row], tuple[Hashable, Hashable]]) -> list[Row]:
    """Drop repeats and a busy node's further edges, or the picture would be one star."""
    kept: dict[tuple[Hashable, Hashable], Row] = {}
    leaving: Counter[Hashable] = Counter()
    entering: Counter[Hashable] = Counter()
    for edge in edges:
        start, end = key = ends(edge)
        if start != end and key not in kept and max(leaving[start], entering[end]) < _EDGES_AT_A_NODE:
            kept[key] = edge
            leaving[start] += 1
            entering[end] += 1
    return list(kept.values())


def stories(db: Database, request: Request) -> list[Row]:
    return [_story(story) for story in find_stories(db, request.filters, request.limit, request.phrase)]


def _story(story: Row) -> Row:
    articles = {article["id"]: article for article in story["articles"]}

    def factor(found: Row, role: str) -> Row:
        stated = [found | articles.get(each["article_id"], {}) | each for each in found["evidence"]]
        return {name: found[name] for name in ("label", "kind", "weight", "support")} | {
            "forecast": all(each["modality"] != "fact" for each in stated),
            "quotes": [quote_texts(each, {role: each["text"]}) for each in stated[:_STORY_QUOTES]],
        }

    return story | {
        "subject": story["subject"] and clipped(story["subject"]),
        "articles": [origin(article) for article in story["articles"][: 2 * _STORY_QUOTES]],
        **{f"{role}s": [factor(found, role) for found in story[f"{role}s"][:_FACTORS]] for role in ("cause", "effect")},
    }


def topics(db: Database, request: Request) -> list[Row]:
    return explore.latest_topics(db, request.filters, _TOPIC_DAYS)


def evidence(db: Database, request: Request) -> dict[str, Row]:
    return {row["id"]: quote_pair(row) for row in explore.evidence(db, request.pair_ids)}


VIEWS: dict[str, Callable[[Database, Request], Any]] = {
    view.__name__: view for view in (summary, overview, graph, chains, links, stories, topics, evidence)
}
