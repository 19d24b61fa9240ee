"""The learned method: the pairs that a model proposes and is sure enough of."""

from collections.abc import Sequence
from math import exp, log
from operator import itemgetter, mul
from pathlib import Path

import numpy as np

from causal_etl.extraction import markers
from causal_etl.extraction.concessions import concessions
from causal_etl.extraction.model import Model, load_model, not_a_model
from causal_etl.extraction.network import shapes
from causal_etl.extraction.pairs import make_pair
from causal_etl.extraction.reader import Proposal, Reader
from causal_etl.extraction.tape import Tape
from causal_etl.records import Pair
from causal_etl.text import Document

THRESHOLD = 0.5
"""A pair is kept if it is more likely right than wrong."""
BARE_THRESHOLD = 0.8
"""Labels mostly leave a bare て or 連用形 optional, so calibration cannot vouch for one. It is kept if the network
gives at least this chance that a reader could mark it with these spans."""
_BARE_MATCHES = 0.85
"""About this share of that chance is borne out by labels."""


class LearnedExtractor:
    def __init__(self, model: Model) -> None:
        self._model, self._tape = model, Tape(model.weights)
        # Once glibc has freed a block this large it reuses smaller ones, and stops fetching fresh pages for every
        # array. That saves a tenth of the time.
        np.empty(32_000_000, np.uint8)

    def extract(self, documents: Sequence[Document]) -> list[list[Pair]]:
        return list(map(self._pairs, documents, self.proposals(documents)))

    def proposals(self, documents: Sequence[Document]) -> list[list[Proposal]]:
        return Reader(self._model, self._tape, documents).proposals()

    def weigh(self, document: Document, proposals: list[Proposal], least: float) -> list[tuple[Pair, Proposal]]:
        """The proposals that reach a confidence. Of two readings of one cue or one pair, the surer stays."""
        kept: dict[int, list[Proposal]] = {}
        found = []
        for confidence, each in sorted(((self._confidence(p), p) for p in proposals), key=itemgetter(0), reverse=True):
            rivals = kept.setdefault(each.cue.sentence, [])
            if confidence >= least and not any(_alike(each, rival) for rival in rivals):
                rivals.append(each)
                pieces = each.cause, each.written, each.effect
                found.append((make_pair(document.article.id, "learned", each.cue.kind, confidence, *pieces), each))
        return found

    def _pairs(self, document: Document, proposals: list[Proposal]) -> list[Pair]:
        conceded = list(concessions(document))
        # The network knows no concession, and may take one for a reason.
        markers_at = {(id(cue.sentence), at + 1) for _, cue, _ in conceded for at in range(cue.first, cue.stop)}
        others = [each for each in proposals if (id(each.written.sentence), each.cue.position) not in markers_at]
        pairs = [pair for pair, _ in self.weigh(document, others, THRESHOLD)]
        pairs += [make_pair(document.article.id, "learned", "concession", markers.CONFIDENCE, *c) for c in conceded]
        return sorted(pairs, key=lambda pair: (pair.cause.field == "body", pair.cue_start or 0, pair.cause.start))

    def _confidence(self, proposal: Proposal) -> float:
        logit = sum(map(mul, self._model.calibration, evidence(proposal)))
        confidence = 1 / (1 + exp(-max(logit, -30)))
        plain = proposal.cue.chance * proposal.agreement[0] * proposal.agreement[1]
        if confidence < THRESHOLD and plain >= BARE_THRESHOLD and _is_bare(proposal):
            confidence = _BARE_MATCHES * plain
        return round(confidence, 3)


def load_trained(path: Path) -> Model:
    """A model whose arrays are all there and fit together."""
    model = load_model(path)
    expected = shapes(len(model.vocabulary.names))
    if {name: values.shape for name, values in model.weights.items()} != expected:
        raise not_a_model(path)
    return model


def evidence(proposal: Proposal) -> tuple[float, ...]:
    """What the calibration's coefficients weigh."""
    cue, home = proposal.cue, proposal.written.sentence
    odds = log(cue.odds / (1 + cue.odds)), min(log(cue.odds), 8)
    outlying = proposal.cause.sentence is not home, proposal.effect.sentence is not home
    return 1, *odds, *map(log, proposal.agreement), cue.optional, *outlying


def _is_bare(proposal: Proposal) -> bool:
    words, at = proposal.written.sentence.words, proposal.cue.position - 1
    joins = words[at].form.startswith("連用形") or (words[at].surface in "てで" and words[at].pos2 == "接続助詞")
    before = "".join(word.surface for word in words[max(at - 2, 0) : at + 1])
    return joins and words[at].lemma != "だ" and not before.endswith(("とし", "として", "とみ", "と見", "とみて"))


def _alike(one: Proposal, other: Proposal) -> bool:
    same_spans = one.cause.overlap(other.cause) >= 0.5 and one.effect.overlap(other.effect) >= 0.5
    return same_spans or one.cue.position == other.cue.position
