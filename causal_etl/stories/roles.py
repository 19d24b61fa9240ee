"""Is a pair's effect the event that the title reports? Is its cause? Two logistic regressions on the same signs."""

import re
from bisect import bisect_right
from collections.abc import Mapping, Sequence
from functools import cached_property
from math import exp

from causal_etl.linking import same_event
from causal_etl.records import Pair, Span
from causal_etl.stories.model import shipped
from causal_etl.stories.records import Subject
from causal_etl.stories.sketches import term_of, terms
from causal_etl.stories.vectors import Frequencies
from causal_etl.text import Document, fold

Signs = dict[str, float]

_POINTER = re.compile("この|同|今回|今度|一連の")
_POINTING_CUE = re.compile("[こそ][のれう]")
_ADNOMINAL_CUE = re.compile("(?:による|に伴う|にともなう|の)$")
_KANJI = re.compile("[一-龯]")
_MAIN_CLAUSE = 12  # characters that may follow a main clause: と発表した。
_LEAD_END = 40
_NEAR = 0.4  # what a term counts for when the other text has only one of its kanji: 死亡 and 死ぬ
_WORTH_MATCHING = 0.15


def roles(document: Document, subject: Subject, pairs: Sequence[Pair]) -> list[tuple[float, float]]:
    """For each pair, the probability that it gives a cause of the subject, and an effect of it."""
    headline = Headline(document, subject, shipped().articles)
    return [_role(headline, pair) for pair in pairs]


def _role(headline: "Headline", pair: Pair) -> tuple[float, float]:
    if pair.kind not in ("reason", "purpose") or pair.modality == "denied":
        return 0, 0
    if "title" in (pair.cause.field, pair.effect.field):
        return float(pair.effect.field == "title"), 0
    as_cause = probability(headline.signs(pair, pair.effect, pair.cause), shipped().cause_weights)
    as_effect = 0.0
    if pair.kind == "reason":
        as_effect = probability(headline.signs(pair, pair.cause, pair.effect), shipped().effect_weights)
    # An effect that the title states is no news about the subject, and この事故 is no cause of it.
    return round(as_cause * (not _POINTER.match(pair.cause.text) or as_effect < 0.5), 3), round(
        as_effect * (as_cause < 0.5), 3
    )


class Headline:
    """An article's subject, ready to be compared with its spans."""

    def __init__(self, document: Document, subject: Subject, frequencies: Frequencies) -> None:
        self.document, self.subject, self.idf = document, subject, frequencies.idf
        self.text = fold(subject.text)
        self.terms = [term for stretch in subject.stretches for term in self._terms(stretch)]
        self.starts = [sentence.start for sentence in document.body]
        self.lead = fold(document.body[0].text) if document.body else ""

    @cached_property
    def clauses(self) -> list[str]:
        """The subject, and each part of it that may name an event alone."""
        parts = [part for part in re.split(r"[\s、，＝―－—]", self.subject.text) if len(part) > 3]
        return list(dict.fromkeys([self.subject.text, *parts[:3]]))

    @cached_property
    def predicates(self) -> list[str]:
        """The last term of each clause."""
        return [max(found, key=clause.rfind) for clause in map(fold, self.clauses) if (found := self._among(clause))]

    def _among(self, text: str) -> list[str]:
        return [term for term in self.terms if term[:2] in text]

    def _terms(self, span: Span) -> list[str]:
        sentences = getattr(self.document, span.field)
        return [
            term
            for s in sentences
            if s.start < span.end and span.start < s.end
            for word in s.words[bisect_right(s.ends, span.start) : bisect_right(s.ends, span.end)]
            if (term := term_of(word))
        ]

    def _share(self, wanted: list[str], text: str, own: list[str]) -> float:
        """How much of the terms' idf a text holds."""
        total = sum(map(self.idf, wanted))
        return sum(self.idf(term) * _held(term, text, own) for term in wanted) / total if total else 0.0

    def signs(self, pair: Pair, span: Span, other: Span) -> Signs:
        """What speaks for or against `span`, one side of the pair, being the subject."""
        own, text = self._terms(span), fold(span.text)
        at = max(bisect_right(self.starts, span.start) - 1, 0)
        sentence = self.document.body[at]
        main = sentence.end - span.end <= _MAIN_CLAUSE
        of_title, of_span = self._share(self.terms, text, own), self._share(own, self.text, self.terms)
        head = max((_held(term, self.text, self.terms) for term in own[-2:]), default=0.0)
        predicate = max((_held(term, text, own) for term in self.predicates), default=0.0)
        pointer, pointed_at = bool(_POINTER.match(text)), bool(_POINTING_CUE.match(pair.cue))
        worth_matching = max(of_title, of_span) >= _WORTH_MATCHING
        return {
            "bias": 1,
            "share of the title in the span": of_title**0.5,
            "share of the span in the title": of_span**0.5,
            "share of the title in the sentence": self._share(self.terms, fold(sentence.text), list(terms([sentence]))),
            "share of the span in the lead": self._share(own, self.lead, []) * (at > 0),
            "share of the span at the lead's end": self._share(own[-3:], self.lead[-_LEAD_END:], []),
            "share of the other span in the title": self._share(self._terms(other), self.text, self.terms),
            "the span ends in a word of the title": head,
            "the span's last word is in the title": _held(own[-1], self.text, self.terms) if own else 0,
            "the span has a predicate of the title": predicate,
            "same event": max(same_event(span.text, clause) for clause in self.clauses) if worth_matching else 0,
            "in the lead": at == 0,
            "early": 1 / (1 + at),
            "main clause": main,
            "main clause of the lead": main and at == 0,
            "past perfect": "ていた" in sentence.text[span.end - sentence.start - 4 :][:8],
            "dated": bool(re.search(r"\d年|昨年|過去|以前|当時|前回", fold(sentence.text))) and at > 0,
            "one term": len(own) <= 1,
            "points back": pointer,
            "points back briefly": pointer and len(own) <= 2,
            "the cue points back": pointed_at,
            "the cue points at the lead": pointed_at and pair.cause.start < self.document.body[0].end,
            "the cue joins nouns": bool(_ADNOMINAL_CUE.search(pair.cue)),
            "the cue is a response": "受け" in pair.cue,
            "the effect is unsaid": pair.omitted,
            "a purpose": pair.kind == "purpose",
        }


def _held(term: str, text: str, own: list[str]) -> float:
    if term in text or term in own:
        return 1.0
    return _NEAR * any(kanji in text for kanji in _KANJI.findall(term))


def probability(signs: Signs, weights: Mapping[str, float]) -> float:
    return 1 / (1 + exp(-sum(weights[name] * value for name, value in signs.items())))
