"""The load stage: turn a day's results into rows, and publish them in one transaction."""

import time
from collections.abc import Iterator
from itertools import product

from msgspec import to_builtins

from causal_etl import linking
from causal_etl.linking import Claim
from causal_etl.pipeline.analysis import Finding
from causal_etl.pipeline.stages import link, topics
from causal_etl.pipeline.stories import story_tables
from causal_etl.pipeline.window import Window, recipe
from causal_etl.records import Chain, Event, Span, day_id, digest
from causal_etl.store import days
from causal_etl.store.database import Row
from causal_etl.text import fold

_COUNTED = ("pairs", "links", "chains")


def load(window: Window) -> dict[str, int] | None:
    """Publish the day, and give its counts. None if its articles changed meanwhile, which leaves it stale."""
    told, day_topics, linked = story_tables(window), topics(window), link(window)
    started = time.perf_counter()
    own = [(claim, finding) for claim, finding in window.found if claim.day == window.day]
    edges = [(claim, *events) for claim, _ in own for events in _edges(claim)]
    tables: dict[str, list[Row]] = {
        "pairs": [_pair_row(claim, finding) for claim, finding in own],
        "pair_edges": [_edge_row(*edge) for edge in edges],
        "topics": [{"day": window.day, **to_builtins(topic)} for topic in day_topics.topics],
        "links": [to_builtins(each) for each in linked.links if each.day == window.day],
        "chains": [_chain_row(window, chain) for chain in linked.chains],
        "chain_steps": list(_step_rows(window)),
        **told,
    }
    counts = {"articles": sum(article.day == window.day for article in window.articles)}
    counts |= {table: len(tables[table]) for table in _COUNTED}
    tables["days"] = [_day_row(window) | counts] if window.articles else []

    days.install_aliases(window.db, linking.fingerprint(), linking.aliases())
    if not days.publish(window.db, window.day, window.input, tables, {event for edge in edges for event in edge[1:]}):
        return None
    days.note_stage(window.db, window.day, "load", sum(map(len, tables.values())), time.perf_counter() - started)
    return counts


def _day_row(window: Window) -> Row:
    settings = window.settings
    return {
        "day": window.day,
        "method": settings.method,
        "window_days": settings.window_days,
        "input": window.input,
        "recipe": recipe(settings),
    }


def _pair_row(claim: Claim, finding: Finding) -> Row:
    pair, subject = claim.pair, claim.pair.subject
    return {
        "id": claim.id,
        "article_id": claim.article_id,
        "day": claim.day,
        "kind": pair.kind,
        "cue": pair.cue,
        "confidence": pair.confidence,
        "modality": pair.modality,
        "method": pair.method,
        **_span_columns("cause", pair.cause),
        **_span_columns("effect", pair.effect),
        "subject_text": subject and subject.text,
        "subject_start": subject and subject.start,
        "subject_end": subject and subject.end,
        "cue_start": pair.cue_start,
        "omitted": pair.omitted,
        "sentence": finding.sentence,
        "sentence_start": finding.sentence_start,
    }


def _span_columns(role: str, span: Span) -> Row:
    return {f"{role}_{name}": value for name, value in to_builtins(span).items()}


def _edges(claim: Claim) -> Iterator[tuple[Event, Event]]:
    for cause, effect in product(claim.cause.events, claim.effect.events):
        if cause.label != effect.label:
            yield cause, effect


def _edge_row(claim: Claim, cause: Event, effect: Event) -> Row:
    return {
        "pair_id": claim.id,
        "cause_event": cause.id,
        "effect_event": effect.id,
        "cause_specific": cause.specific,
        "effect_specific": effect.specific,
        "day": claim.day,
        "article_id": claim.article_id,
        "source": claim.source,
        # A reprint is the same sentence whatever its widths, spaces and punctuation.
        "sentence_key": digest("".join(filter(str.isalnum, fold(claim.sentence)))),
        "kind": claim.pair.kind,
        "modality": claim.pair.modality,
        "confidence": claim.pair.confidence,
    }


def _chain_id(window: Window, chain: Chain) -> str:
    return day_id(window.day, chain.pairs)


def _chain_row(window: Window, chain: Chain) -> Row:
    return {
        "id": _chain_id(window, chain),
        "day": window.day,
        "length": len(chain.pairs),
        "score": chain.score,
        "text": chain.text,
        "nodes": chain.nodes,
        "pair_ids": chain.pairs,
    }


def _step_rows(window: Window) -> Iterator[Row]:
    linked = link(window)
    claims = {claim.id: claim for claim in window.claims}
    bases = {(each.from_pair, each.to_pair): each.basis for each in linked.links}
    for chain in linked.chains:
        for position, claim in enumerate(map(claims.__getitem__, chain.pairs)):
            yield {
                "chain_id": _chain_id(window, chain),
                "position": position + 1,
                "pair_id": claim.id,
                "day": window.day,
                "article_id": claim.article_id,
                "kind": claim.pair.kind,
                "modality": claim.pair.modality,
                "cause_text": claim.pair.cause.text,
                "effect_text": claim.pair.effect_reading,
                "sentence": claim.sentence,
                "basis": bases[chain.pairs[position - 1], claim.id] if position else None,
            }
