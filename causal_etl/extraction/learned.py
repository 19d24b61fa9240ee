"""The learned method: run a model's networks over documents, and keep the pairs that they are sure enough of."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from math import exp, log
from typing import NamedTuple

import numpy as np

from causal_etl.extraction import network
from causal_etl.extraction.concessions import concessions
from causal_etl.extraction.decoding import choose_spans
from causal_etl.extraction.markers import CONFIDENCE
from causal_etl.extraction.model import Model
from causal_etl.extraction.network import KIND, KINDS, NO_CUE, OPTIONAL, REQUIRED, STATUS, Query, softmax
from causal_etl.extraction.pairs import make_pair
from causal_etl.extraction.pieces import Piece
from causal_etl.extraction.tape import Node, Tape
from causal_etl.extraction.vocabulary import Text
from causal_etl.records import Kind, Pair
from causal_etl.text import Document, Sentence

THRESHOLD = 0.5
"""A pair is kept if it is more likely right than wrong."""
CUES_A_SENTENCE = 12
_WORTH_ASKING = 0.15
_OPTIONAL_WORTH = 0.1
_WORDS_AT_ONCE = 12_000


class _Cue(NamedTuple):
    sentence: int
    position: int
    kind: Kind
    odds: float
    optional: float


class Candidate(NamedTuple):
    """A pair before its evidence is weighed."""

    kind: Kind
    cause: Piece
    cue: Piece
    effect: Piece
    evidence: tuple[float, ...]


class LearnedExtractor:
    def __init__(self, model: Model) -> None:
        self.model = model
        self._tapes = [Tape(weights) for weights in model.networks]

    def extract(self, documents: Sequence[Document]) -> list[list[Pair]]:
        return list(map(self._pairs, documents, self.candidates(documents)))

    def _pairs(self, document: Document, found: list[Candidate]) -> list[Pair]:
        pairs = [pair for pair, _ in self.weigh(document, found, THRESHOLD)]
        taken = {(pair.cause.field, pair.cue_start) for pair in pairs}
        for sentence in (*document.title, *document.body):
            for pieces in concessions(sentence):
                pair = make_pair(document.article.id, "learned", "concession", CONFIDENCE, *pieces)
                if (pair.cause.field, pair.cue_start) not in taken:
                    pairs.append(pair)
        return sorted(pairs, key=lambda pair: (pair.cause.field == "body", pair.cue_start or 0))

    def weigh(self, document: Document, found: list[Candidate], least: float) -> list[tuple[Pair, Candidate]]:
        """The candidates that reach a confidence. Of two readings of one pair the surer stays."""
        kept: dict[int, list[tuple[float, Candidate]]] = {}
        for confidence, candidate in sorted(((self._confidence(c), c) for c in found), key=lambda item: -item[0]):
            rivals = kept.setdefault(id(candidate.cue.sentence), [])
            if confidence >= least and not any(_alike(candidate, rival) for _, rival in rivals):
                rivals.append((confidence, candidate))
        return [
            (make_pair(document.article.id, "learned", c.kind, confidence, c.cause, c.cue, c.effect), c)
            for rivals in kept.values()
            for confidence, c in rivals
        ]

    def candidates(self, documents: Sequence[Document]) -> list[list[Candidate]]:
        sentences: list[Sentence] = []
        firsts = []
        for document in documents:
            firsts.append(len(sentences))
            sentences += [*document.title, *document.body]
        found: list[list[Candidate]] = [[] for _ in documents]
        if not sentences:
            return found
        text = self.model.vocabulary.read(sentences)
        outward = []
        for numbers in _groups(self._gated(text), text.lengths):
            part = text.take(numbers)
            states = self._encode(part)
            cues = list(self._cues(part, numbers, states))
            views = [[cue.sentence] for cue in cues]
            for cue, candidate in zip(cues, self._point(sentences, numbers, states, cues, views), strict=True):
                if candidate:
                    found[bisect_right(firsts, cue.sentence) - 1].append(candidate)
                else:
                    outward.append(cue)
        for start in range(0, len(outward), 64):
            cues, views = outward[start : start + 64], []
            owners = [bisect_right(firsts, cue.sentence) - 1 for cue in cues]
            for cue, owner in zip(cues, owners, strict=True):
                view = network.context(len(documents[owner].title), cue.sentence - firsts[owner])
                views.append([firsts[owner] + number for number in view])
            numbers = np.unique(np.concatenate(views))
            states = self._encode(text.take(numbers))
            for owner, candidate in zip(owners, self._point(sentences, numbers, states, cues, views), strict=True):
                if candidate:
                    found[owner].append(candidate)
        return found

    def _gated(self, text: Text) -> np.ndarray:
        groups = _groups(np.arange(len(text.lengths)), text.lengths, 100_000)
        margins = [network.gate_margins(self._tapes[0], self.model.vectors, text.take(group)) for group in groups]
        return np.flatnonzero(np.concatenate(margins) >= 0)

    def _encode(self, text: Text) -> list[Node]:
        return [network.encode(tape, self.model.vectors, text) for tape in self._tapes]

    def _cues(self, text: Text, numbers: np.ndarray, states: list[Node]) -> Iterator[_Cue]:
        scores = [network.cue_scores(tape, each).value for tape, each in zip(self._tapes, states, strict=True)]
        status = np.mean([softmax(each[STATUS]) for each in scores], 0) + 1e-6
        odds = (status[:, REQUIRED] + _OPTIONAL_WORTH * status[:, OPTIONAL]) / status[:, NO_CUE]
        starts = text.starts
        odds[starts] = 0
        asked = np.flatnonzero(odds > _WORTH_ASKING)
        kinds = sum(each[asked] for each in scores)[KIND].argmax(1)
        owners = np.searchsorted(starts, asked, "right") - 1
        room = np.full(len(numbers), CUES_A_SENTENCE)
        for n in np.argsort(-odds[asked], kind="stable"):
            at, owner = asked[n], owners[n]
            room[owner] -= 1
            if room[owner] >= 0:
                optional = status[at, OPTIONAL] / (status[at, OPTIONAL] + status[at, REQUIRED])
                yield _Cue(int(numbers[owner]), int(at - starts[owner]), KINDS[kinds[n]], odds[at], optional)

    def _point(
        self,
        sentences: list[Sentence],
        numbers: np.ndarray,
        states: list[Node],
        cues: list[_Cue],
        views: list[list[int]],
    ) -> Iterator[Candidate | None]:
        """Each cue's spans within the sentences of its view, or None if they lie outside."""
        if not cues:
            return
        lengths = [len(sentences[number].words) + 1 for number in numbers]
        starts = np.cumsum([0, *lengths]).tolist()
        places = dict(zip(numbers.tolist(), zip(starts, lengths, strict=False), strict=True))
        queries = [
            Query.around(places[cue.sentence][0] + cue.position, [places[number] for number in view])
            for cue, view in zip(cues, views, strict=True)
        ]
        scores = [
            network.span_scores(tape, each, queries).value for tape, each in zip(self._tapes, states, strict=True)
        ]

        def piece(first: int, last: int) -> Piece:
            owner = bisect_right(starts, first) - 1
            return Piece(sentences[numbers[owner]], first - starts[owner] - 1, last - starts[owner])

        for cue, view, choice in zip(cues, views, choose_spans(np.mean(scores, 0), queries), strict=True):
            if min(choice.agreement) <= 0 or (len(view) == 1 and max(choice.outside) > 0.5):
                yield None
                continue
            cause, effect, written = (piece(*bounds) for bounds in choice.bounds)
            sentence = sentences[cue.sentence]
            if (
                written.sentence is not sentence
                or not 0 <= written.first < written.stop >= cue.position >= written.first
            ):
                written = Piece(sentence, cue.position - 1, cue.position)
            belief = log(cue.odds / (1 + cue.odds))
            evidence = (1, belief, min(log(cue.odds), 8), *map(log, choice.agreement), cue.optional, len(view) > 1)
            yield Candidate(cue.kind, cause, written, effect, evidence)

    def _confidence(self, candidate: Candidate) -> float:
        logit = sum(c * e for c, e in zip(self.model.calibration, candidate.evidence, strict=True))
        return round(1 / (1 + exp(-max(logit, -30))), 3)


def _groups(numbers: np.ndarray, lengths: np.ndarray, words: int = _WORDS_AT_ONCE) -> list[np.ndarray]:
    """Runs of sentences of about so many words, which bounds the memory whatever the size of a document."""
    cuts = np.flatnonzero(np.diff(np.cumsum(lengths[numbers]) // words)) + 1
    return np.split(numbers, cuts) if len(numbers) else []


def _alike(one: Candidate, other: Candidate) -> bool:
    return one.cause.overlap(other.cause) >= 0.5 and one.effect.overlap(other.effect) >= 0.5
