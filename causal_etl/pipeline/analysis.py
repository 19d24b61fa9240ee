"""Everything that depends on one text alone."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from functools import cache

from msgspec import Struct

from causal_etl import extraction, linking, stories
from causal_etl.records import Article, Method, Pair, Span, digest
from causal_etl.settings import Settings
from causal_etl.text import Document, Sentence, get_tokenizer, noun_terms

_VERSION = 1
"""Raise it when a change outside the models alters an analysis."""

_LONGEST_EVIDENCE = 400
_MOST_ECHOES = 10


class Finding(Struct, frozen=True, array_like=True, gc=False):
    """A pair with its evidence, its spans as linking reads them, and their nouns for the topic model."""

    pair: Pair
    sentence: str
    sentence_start: int
    cause: linking.Reading
    effect: linking.Reading
    cause_nouns: list[str]
    effect_nouns: list[str]


class Analysis(Struct, frozen=True, array_like=True, gc=False):
    findings: list[Finding]
    causal_sentences: list[list[str]]
    """The nouns of each sentence that gives a cause."""
    profile: stories.Profile


@cache
def analyser(settings: Settings) -> str:
    """Changes whenever the same text would be analysed differently."""
    extractor = settings.method != "headline" and extraction.fingerprint(settings.method, settings.model)
    dictionary = get_tokenizer(settings.dictionary).fingerprint
    return digest(_VERSION, extractor, linking.fingerprint(), stories.fingerprint(), dictionary)


def analyse(texts: Sequence[tuple[str, str]], settings: Settings) -> list[Analysis]:
    """The analysis of each title and body."""
    tokenizer = get_tokenizer(settings.dictionary)
    documents = [tokenizer.document(Article(id="", title=title, body=body)) for title, body in texts]
    if settings.method == "headline":  # its causes need a story, so none belongs to one text
        found: list[list[Pair]] = [[] for _ in documents]
    else:
        found = extraction.get_extractor(settings.method, settings.model).extract(documents)
    return [
        _analysis(document, _without_echoes(pairs), settings.method)
        for document, pairs in zip(documents, found, strict=True)
    ]


def _without_echoes(pairs: list[Pair]) -> list[Pair]:
    """An article that says one thing over and over adds no support by it, and must not swamp its day."""
    seen: Counter[tuple[str, str]] = Counter()
    kept = []
    for pair in pairs:
        seen[texts := (pair.cause.text, pair.effect.text)] += 1
        if seen[texts] <= _MOST_ECHOES:
            kept.append(pair)
    return kept


def _analysis(document: Document, pairs: list[Pair], method: Method) -> Analysis:
    causal = {(s.field, s.start): s for pair in pairs for s in _sentences(document, pair.cause)}
    return Analysis(
        findings=[_finding(document, pair) for pair in pairs],
        causal_sentences=[noun_terms(s.words) for s in causal.values()],
        profile=stories.profile(document, pairs, method),
    )


def _finding(document: Document, pair: Pair) -> Finding:
    start, end = _evidence(document, pair)
    return Finding(
        pair=pair,
        sentence=getattr(document.article, pair.cause.field)[start:end],
        sentence_start=start,
        cause=linking.read_span(pair.cause.text),
        effect=linking.read_span(pair.effect_reading),
        cause_nouns=_nouns(document, pair.cause),
        effect_nouns=_nouns(document, pair.subject) + _nouns(document, pair.effect),
    )


def _evidence(document: Document, pair: Pair) -> tuple[int, int]:
    """The sentences from the cause to the effect, or the cause's alone when the effect lies far off or elsewhere."""
    sentences = _sentences(document, pair.cause)
    if pair.effect.field == pair.cause.field:
        both = sentences + _sentences(document, pair.effect)
        start, end = min(s.start for s in both), max(s.end for s in both)
        if end - start <= _LONGEST_EVIDENCE:
            return start, end
    return sentences[0].start, sentences[-1].end


def _sentences(document: Document, span: Span) -> list[Sentence]:
    sentences: list[Sentence] = getattr(document, span.field)
    first, stop = (bisect_right(sentences, offset, key=lambda s: s.start) for offset in (span.start, span.end - 1))
    return sentences[max(first - 1, 0) : max(stop, 1)]


def _nouns(document: Document, span: Span | None) -> list[str]:
    if span is None:
        return []
    return [
        noun
        for s in _sentences(document, span)
        for noun in noun_terms(s.words[bisect_right(s.ends, span.start) : bisect_right(s.ends, span.end)])
    ]
