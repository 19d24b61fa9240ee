"""Run a model's network over documents, and gather the pairs that it proposes."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from causal_etl.extraction import network
from causal_etl.extraction.decoding import choose_spans
from causal_etl.extraction.model import Model
from causal_etl.extraction.network import KIND, KINDS, NO_CUE, OPTIONAL, REQUIRED, STATUS, Query, softmax
from causal_etl.extraction.pairs import CUES_A_SENTENCE
from causal_etl.extraction.pieces import Piece
from causal_etl.extraction.tape import Node, Tape
from causal_etl.extraction.vocabulary import Text
from causal_etl.records import Kind
from causal_etl.text import Document, Sentence

_WORTH_ASKING = 0.4
"""The odds from which a cue's spans are sought."""
_OPTIONAL_WORTH = 0.1
"""What a pair on which readers would differ adds to the odds, beside one that all would mark."""
_WORTH_LOOKING_BACK = 0.25
_LEAD = 2
"""A body's first sentences skip the gate, which is blind to a bare 連用形: that is how a lead tells an accident."""
_WORDS_AT_ONCE = 8_000


class Cue(NamedTuple):
    sentence: int
    position: int
    kind: Kind
    odds: float
    chance: float
    """That it is a cue at all, required or optional."""
    optional: float


class Proposal(NamedTuple):
    cue: Cue
    cause: Piece
    written: Piece
    effect: Piece
    agreement: list[float]
    """For the cause and the effect, the chance that the right span is nearly this one."""


class Reader:
    """One batch of documents. Its sentences are numbered end to end, each document's title first."""

    def __init__(self, model: Model, tape: Tape, documents: Sequence[Document]) -> None:
        self._model, self._tape, self._documents = model, tape, documents
        self._sentences = [sentence for each in documents for sentence in (*each.title, *each.body)]
        self._firsts = [0, *accumulate(len(each.title) + len(each.body) for each in documents)]

    def proposals(self) -> list[list[Proposal]]:
        """For each document. A cue may have two: one within its sentence, and one that reaches back."""
        found: list[list[Proposal]] = [[] for _ in self._documents]
        for proposal in self._read(self._model.vocabulary.read(self._sentences)) if self._sentences else ():
            found[self._owner(proposal.cue)].append(proposal)
        return found

    def _read(self, text: Text) -> Iterator[Proposal]:
        outward = []
        for numbers in _groups(self._gated(text), text.lengths, _WORDS_AT_ONCE):
            part = text.take(numbers)
            states = self._encode(part)
            cues = list(self._cues(part, numbers, states))
            for cue, outside, proposal in self._point(part, numbers, states, cues, [[cue.sentence] for cue in cues]):
                if proposal:
                    yield proposal
                if outside > _WORTH_LOOKING_BACK:
                    outward.append(cue)
        for start in range(0, len(outward), 64):
            cues = outward[start : start + 64]
            views = list(map(self._context, cues))
            numbers = np.unique(np.concatenate(views))
            part = text.take(numbers)
            yield from (found for *_, found in self._point(part, numbers, self._encode(part), cues, views) if found)

    def _gated(self, text: Text) -> np.ndarray:
        """The sentences that pass the gate, shortest first so that neighbours take as many steps."""
        groups = _groups(np.arange(len(text.lengths)), text.lengths, 150_000)
        margins = [network.gate_margins(self._tape, self._model.vectors, text.take(group)) for group in groups]
        read = np.concatenate(margins) >= 0
        for document, first, stop in zip(self._documents, self._firsts, self._firsts[1:], strict=False):
            read[first + len(document.title) : stop][:_LEAD] = True
        passed = np.flatnonzero(read)
        return passed[np.argsort(text.lengths[passed], kind="stable")]

    def _encode(self, text: Text) -> Node:
        return network.encode(self._tape, self._model.vectors, text)

    def _cues(self, text: Text, numbers: np.ndarray, states: Node) -> Iterator[Cue]:
        scores = network.cue_scores(self._tape, states).value
        status = softmax(scores[STATUS]) + 1e-6
        odds = (status[:, REQUIRED] + _OPTIONAL_WORTH * status[:, OPTIONAL]) / status[:, NO_CUE]
        starts = text.starts
        odds[starts] = 0
        asked = np.flatnonzero(odds > _WORTH_ASKING)
        asked = asked[np.argsort(-odds[asked], kind="stable")]
        owners = np.searchsorted(starts, asked, "right") - 1
        kinds = scores[asked][KIND].argmax(1)
        columns = (owners, numbers[owners], asked - starts[owners], kinds, odds[asked], status[asked])
        room = [CUES_A_SENTENCE] * len(numbers)
        for owner, number, position, kind, cue_odds, chances in zip(*(c.tolist() for c in columns), strict=True):
            room[owner] -= 1
            if room[owner] >= 0:
                chance = chances[REQUIRED] + chances[OPTIONAL]
                yield Cue(number, position, KINDS[kind], cue_odds, chance, chances[OPTIONAL] / chance)

    def _point(
        self, text: Text, numbers: np.ndarray, states: Node, cues: list[Cue], views: list[list[int]]
    ) -> Iterator[tuple[Cue, float, Proposal | None]]:
        """Each cue, the chance that a span lies outside the sentences of its view, and the best pair within them."""
        if not cues:
            return
        starts, sentences = text.starts.tolist(), [self._sentences[number] for number in numbers]
        places = dict(zip(numbers.tolist(), zip(starts, text.lengths.tolist(), strict=True), strict=True))
        queries = [
            Query.around(places[cue.sentence][0] + cue.position, [places[number] for number in view])
            for cue, view in zip(cues, views, strict=True)
        ]
        scores = network.span_scores(self._tape, states, queries).value

        def piece(bounds: list[int]) -> Piece:
            n = bisect_right(starts, bounds[0]) - 1
            return Piece(sentences[n], bounds[0] - starts[n] - 1, bounds[1] - starts[n])

        for cue, choice in zip(cues, choose_spans(scores, queries), strict=True):
            proposal = None
            if min(choice.agreement) > 0:
                cause, effect, written = map(piece, choice.bounds)
                proposal = self._proposal(Proposal(cue, cause, written, effect, choice.agreement), choice.headline)
            yield cue, max(choice.outside), proposal

    def _proposal(self, found: Proposal, headline: float) -> Proposal | None:
        """Tidied; and with the title as an unsaid effect where that is surer than any stretch of the body."""
        sentence, position = self._sentences[found.cue.sentence], found.cue.position
        cause, written, effect, agreement = found[1:]
        title = self._documents[self._owner(found.cue)].title
        if title and cause.sentence is sentence and effect.sentence is not sentence and headline > agreement[1]:
            effect, agreement = _headline(title[0], sentence) or effect, [agreement[0], headline]
        if written.sentence is sentence:
            written = _outside(_outside(written, cause), effect)
        near = written.first <= position <= written.stop or cause.stop == written.first
        if not (written.sentence is sentence and 0 <= written.first < written.stop and near):
            written = Piece(sentence, position - 1, position)
        ends = cause.tidied(), effect.tidied()
        return Proposal(found.cue, ends[0], written, ends[1], agreement) if ends[0] and ends[1] else None

    def _owner(self, cue: Cue) -> int:
        return bisect_right(self._firsts, cue.sentence) - 1

    def _context(self, cue: Cue) -> list[int]:
        owner = self._owner(cue)
        first = self._firsts[owner]
        return [first + number for number in network.context(len(self._documents[owner].title), cue.sentence - first)]


def _outside(cue: Piece, span: Piece) -> Piece:
    """A cue without the words of a span that it runs into, if that leaves any."""
    if span.sentence is cue.sentence and cue.first < span.stop < cue.stop:
        return cue._replace(first=span.stop)
    if span.sentence is cue.sentence and cue.first < span.first < cue.stop:
        return cue._replace(stop=span.first)
    return cue


def _headline(title: Sentence, sentence: Sentence) -> Piece | None:
    return Piece(title, 0, len(title.words)) if sentence.field == "body" else None


def _groups(numbers: np.ndarray, lengths: np.ndarray, words: int) -> list[np.ndarray]:
    """Runs of sentences of about so many words, which bounds the memory whatever the size of a document."""
    cuts = np.flatnonzero(np.diff(np.cumsum(lengths[numbers]) // words)) + 1
    return np.split(numbers, cuts) if len(numbers) else []
