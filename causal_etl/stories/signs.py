"""What speaks for or against a span being the event that its article's title reports."""

import re
from bisect import bisect_right
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from causal_etl.linking import read_span, same_events
from causal_etl.records import Pair, Span
from causal_etl.stories.records import Subject
from causal_etl.stories.sketches import term_of
from causal_etl.stories.vectors import Frequencies
from causal_etl.text import Document, Sentence, fold

Signs = dict[str, float]

POINTER = re.compile("この|同|今回|今度|一連の")
_POINTING_CUE = re.compile("[こそ][のれう]")
_CLAUSE_BREAK = re.compile(r"[\s、，＝―－—]")
_PAST = re.compile(r"\d年|昨年|過去|以前|当時|前回")
_FORECAST = re.compile("可能性|恐れ|おそれ|必要|[見み]られ")
_ASIDE = re.compile("また|なお|一方|さらに|しかし|ただ")
# Market news retells its headline in other words: 続伸 becomes 買いが入った.
_MOVES = (
    re.compile("上昇|続伸|反発|急伸|[急高]騰|上げ|上が|買[いわ]|高値|[円ル株幅]高|増[益収]|黒字|上方|改善"),
    re.compile("下落|続落|反落|急落|低下|下げ|下が|売[りら](?!上)|安値|[円ル株幅]安|減[益収]|赤字|下方|悪化"),
)
_KANJI = re.compile("[一-龯]")

_MAIN_CLAUSE = 12  # characters that may follow a main clause: と発表した。
_LEAD_END = 40
_NEAR = 0.4  # what a term counts for when the other text has only one of its kanji: 死亡 and 死ぬ
_WORTH_MATCHING = 0.3
_WORD = 0.4  # signs that are single words are many and rare, so they are scaled down


class Side(NamedTuple):
    """A pair's cause or effect, in the body."""

    span: Span
    folded: str
    terms: list[str]
    in_title: float
    of_title: float
    same_event: float
    position: int
    sentence: Sentence


def explains(pair: Pair) -> bool:
    return pair.kind in ("reason", "purpose") and pair.modality != "denied"


class Headline:
    """An article's subject, ready to be compared with its spans."""

    def __init__(self, document: Document, subject: Subject, frequencies: Frequencies, pairs: Iterable[Pair]) -> None:
        self.body, self.idf = document.body, frequencies.idf
        self.starts = [sentence.start for sentence in self.body]
        self.lead = fold(self.body[0].text) if self.body else ""
        self.folded = fold(subject.text)
        self.terms = [term for span in subject.stretches for each in document.title for term in _terms(each, span)]
        parts = [part for part in _CLAUSE_BREAK.split(subject.text) if len(part) > 3]
        self.clauses = list(dict.fromkeys([subject.text, *parts[:3]]))
        self.predicates = [
            max(found, key=clause.rfind)
            for clause in map(fold, self.clauses)
            if (found := [term for term in self.terms if term[:2] in clause])
        ]
        self.moves = [move for move in _MOVES if move.search(self.folded)]
        spans = {span for pair in filter(explains, pairs) for span in (pair.cause, pair.effect) if span.field == "body"}
        self.sides = {span: self._side(span) for span in spans}
        self.best = max((side.of_title for side in self.sides.values()), default=0)

    def _side(self, span: Span) -> Side:
        at = max(bisect_right(self.starts, span.end - 1) - 1, 0)
        text, terms = fold(span.text), _terms(self.body[at], span)
        in_title, of_title = self._share(terms, self.folded, self.terms), self._share(self.terms, text, terms)
        same = 0.0
        if max(in_title, of_title) >= _WORTH_MATCHING:
            same = max(same_events([(read_span(span.text), read_span(clause)) for clause in self.clauses]))
        return Side(span, text, terms, in_title, of_title, same, at, self.body[at])

    def _share(self, wanted: list[str], text: str, own: list[str]) -> float:
        """How much of the terms' idf a text holds."""
        total = held = 0.0
        for term in wanted:
            total += (idf := self.idf(term))
            held += idf * _held(term, text, own)
        return held / total if total else 0.0

    def signs(self, pair: Pair, span: Span, other: Span) -> Signs:
        """For `span`, which is one side of the pair."""
        side = self.sides[span]
        return self._wording(side, self.sides[other]) | self._place(pair, side) | self._words(pair, side)

    def _wording(self, side: Side, other: Side) -> Signs:
        text, terms = side.folded, side.terms
        last = [_held(term, self.folded, self.terms) for term in terms[-2:]] or [0]
        return {
            "bias": 1,
            "title in span": side.of_title**0.5,
            "span in title": side.in_title**0.5,
            "nothing of the title": side.of_title < 0.1,
            "nothing of the title in the lead": side.of_title < 0.1 and not side.position,
            "behind the best span": self.best - side.of_title,
            "title in sentence": self._share(self.terms, fold(side.sentence.text), terms),
            "span in lead": self._share(terms, self.lead, []) if side.position else 0,
            "span at the lead's end": self._share(terms[-3:], self.lead[-_LEAD_END:], []),
            "last terms in title": max(last),
            "last term in title": last[-1],
            "span ends as the title does": bool(terms) and terms[-1:] == self.predicates[:1],
            "title's predicate in span": max((_held(term, text, terms) for term in self.predicates), default=0),
            "moves as the title does": any(move.search(text) for move in self.moves),
            "same event": side.same_event,
            "other span in title": other.in_title,
            "other span ends as the title does": bool(other.terms) and other.terms[-1:] == self.predicates[:1],
            "other span holds more of the title": max(other.of_title - side.of_title, 0),
            "other span is more the same event": max(other.same_event - side.same_event, 0),
        }

    def _place(self, pair: Pair, side: Side) -> Signs:
        sentence, lead = side.sentence, side.position == 0
        main = sentence.end - side.span.end <= _MAIN_CLAUSE
        pointer, pointed_at = bool(POINTER.match(side.folded)), bool(_POINTING_CUE.match(pair.cue))
        return {
            "lead": lead,
            "early": 1 / (1 + side.position),
            "main clause": main,
            "main clause of the lead": main and lead,
            "past": not lead and bool(_PAST.search(sentence.text)),
            "forecast": bool(_FORECAST.search(sentence.text, side.span.start - sentence.start)),
            "aside": bool(_ASIDE.match(sentence.text)),
            "this time": "今回" in sentence.text,
            "one term": len(side.terms) <= 1,
            "points back": pointer,
            "points back briefly": pointer and len(side.terms) <= 2,
            "cue points back": pointed_at,
            "cue points at the lead": pointed_at and pair.cause.start < self.body[0].end,
            "effect unsaid": pair.omitted,
            "purpose": pair.kind == "purpose",
        }

    def _words(self, pair: Pair, side: Side) -> Signs:
        after = side.sentence.text[side.span.end - side.sentence.start :]
        single = [f"cue {pair.cue[-5:]}", f"ends {side.folded[-2:]}", f"before {after[:2]}"]
        single += [f"last {term}" for term in side.terms[-1:]]
        single += [f"{term} for {title}" for term in side.terms[-2:] for title in self.predicates if term != title]
        return dict.fromkeys(single, _WORD) | {f"term {term}": _WORD / len(side.terms) ** 0.5 for term in side.terms}


def _terms(sentence: Sentence, span: Span) -> list[str]:
    words = sentence.words[bisect_right(sentence.ends, span.start) : bisect_right(sentence.ends, span.end)]
    return list(filter(None, map(term_of, words)))


def _held(term: str, text: str, own: list[str]) -> float:
    if term in text or term in own:
        return 1.0
    return _NEAR * any(map(text.__contains__, _kanji(term)))


_kanji = lru_cache(maxsize=1 << 16)(_KANJI.findall)
