"""Fit a network to examples. `causal-etl train` and the rebuild of the shipped model both come here."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from causal_etl.extraction import network
from causal_etl.extraction.examples import UNKNOWN, Examples
from causal_etl.extraction.lstm import Recurrence, lstm
from causal_etl.extraction.model import STEPS, Weights, on_grid
from causal_etl.extraction.network import (
    BOUNDS,
    HEADLINE,
    INSIDE,
    KIND,
    REQUIRED,
    STATUS,
    Query,
    softmax,
    softmax_within,
)
from causal_etl.extraction.tape import Tape
from causal_etl.extraction.vocabulary import runs

GATE_RECALL = 0.99
"""The share of the labelled cues that the gate is set to let through."""


@dataclass(frozen=True)
class Schedule:
    epochs: int
    rate: float = 2e-3
    batch_words: int = 1200
    decay: float = 0.03
    easy_share: float = 0.15
    """The share of the sentences in which the network rightly saw no cue that it is shown again in an epoch."""
    optional_share: float = 0.4
    """The share of the optional pairs whose spans are taught in an epoch."""
    seed: int = 0
    recurrence: Recurrence = lstm


def fit(
    start: Weights, vectors: np.ndarray, examples: Examples, schedule: Schedule, report: Callable[[int], None]
) -> Weights:
    """`report` is told how many percent of the work is done."""
    random = np.random.default_rng(schedule.seed)
    weights = {name: values.copy() for name, values in start.items()}
    optimiser = _Adam(weights, schedule.decay)
    easy = np.zeros(len(examples.items), bool)
    for epoch in range(schedule.epochs):
        shown = np.flatnonzero(~easy | (random.random(len(easy)) < schedule.easy_share))
        batches = list(_batches(examples, shown, schedule.batch_words, random))
        for step, number in enumerate(random.permutation(len(batches))):
            tape = Tape(weights, random, schedule.recurrence)
            _, easy[batches[number]] = learn(tape, vectors, examples, batches[number], schedule.optional_share)
            done = (epoch + (step + 0.5) / len(batches)) / schedule.epochs
            optimiser.step(tape.gradients(), schedule.rate * min(done / 0.03, 1 - done))
            weights["features"][0] = 0
            report(round(100 * done))
    weights = {name: on_grid(values, 32 if name == "features" else STEPS) for name, values in weights.items()}
    _set_gate(weights, vectors, examples)
    return weights


def learn(
    tape: Tape, vectors: np.ndarray, examples: Examples, batch: np.ndarray, optional_share: float
) -> tuple[float, np.ndarray]:
    """Put a batch's losses on the tape. Gives their sum, and which of the examples were easy."""
    assert tape.random
    items = [examples.items[number] for number in batch]
    sentences = np.concatenate([item.sentences for item in items])
    text = examples.text.take(sentences)
    status, kind = examples.answers[runs(examples.text.starts[sentences], text.lengths)].T
    offsets = text.starts[np.cumsum([0, *(len(item.sentences) for item in items[:-1])])]

    gate = network.gate_scores(tape, vectors, text)
    gate.receive(_misfit(gate.value, np.where(status > REQUIRED, UNKNOWN, status))[1])
    states = network.encode(tape, vectors, text)
    cues = network.cue_scores(tape, states)
    status_loss, d_status = _misfit(cues.value[STATUS], status)
    kind_loss, d_kind = _misfit(cues.value[KIND], kind)
    cues.receive(np.hstack([d_status, d_kind / 2]))
    loss = status_loss + kind_loss / 2
    asked = [
        (query._replace(anchor=query.anchor + offset, positions=query.positions + offset), bounds, headline)
        for item, offset in zip(items, offsets, strict=True)
        for query, bounds, optional, headline in item.questions
        if not optional or tape.random.random() < optional_share
    ]
    if asked:
        queries, bounds, headlines = zip(*asked, strict=True)
        spans = network.span_scores(tape, states, queries)
        span_loss, d_spans = _span_misfit(spans.value, queries, np.array(bounds), headlines)
        spans.receive(d_spans)
        loss += span_loss
    doubt = np.maximum.reduceat(np.abs(d_status[:, 0]), offsets)
    return loss, (doubt < 0.05) & np.array([not item.questions for item in items])


def _misfit(scores: np.ndarray, answers: np.ndarray) -> tuple[float, np.ndarray]:
    """The cross-entropy over the rows whose answer is known, and its gradient."""
    known = np.flatnonzero(answers != UNKNOWN)
    gradient = softmax(scores) * (answers != UNKNOWN)[:, None]
    loss = -np.log(gradient[known, answers[known]] + 1e-30).sum()
    gradient[known, answers[known]] -= 1
    return float(loss), gradient


_BOUND_WEIGHTS = np.array([0.5, 0.3, 0.5, 0.5, 0.1, 0.1], np.float32)
_INSIDE_WEIGHT = 0.05


def _span_misfit(
    scores: np.ndarray, queries: tuple[Query, ...], bounds: np.ndarray, headlines: tuple[int, ...]
) -> tuple[float, np.ndarray]:
    lengths = np.array([len(query.positions) for query in queries])
    starts = np.cumsum(lengths) - lengths
    right = bounds + starts[:, None], np.arange(6)
    d_bounds = softmax_within(scores[BOUNDS], lengths)
    loss = -(np.log(d_bounds[right] + 1e-30) * _BOUND_WEIGHTS).sum()
    d_bounds[right] -= 1
    inside = np.zeros(len(scores), int)
    for span in (0, 1):
        first, last = right[0][:, 2 * span], right[0][:, 2 * span + 1]
        inside[runs(first, last + 1 - first)] = span + 1
    inside_loss, d_inside = _misfit(scores[INSIDE], inside)
    headline = np.full(len(scores), UNKNOWN)
    headline[starts + [query.anchor_index for query in queries]] = headlines
    headline_loss, d_headline = _misfit(scores[HEADLINE], headline)
    gradient = np.hstack([d_bounds * _BOUND_WEIGHTS, d_inside * _INSIDE_WEIGHT, d_headline])
    return float(loss) + _INSIDE_WEIGHT * inside_loss + headline_loss, gradient


def _batches(examples: Examples, shown: np.ndarray, words: int, random: np.random.Generator) -> Iterator[np.ndarray]:
    """Examples of about one length, since a batch takes as many steps as its longest."""
    lengths = np.array([examples.text.lengths[examples.items[number].sentences].sum() for number in shown])
    order = np.argsort(lengths * random.uniform(0.92, 1.08, len(shown)))
    yield from np.split(shown[order], np.flatnonzero(np.diff(np.cumsum(lengths[order]) // words)) + 1)


def _set_gate(weights: Weights, vectors: np.ndarray, examples: Examples) -> None:
    text = examples.text
    sentences = np.flatnonzero(np.add.reduceat(examples.answers[:, 0] == REQUIRED, text.starts))
    if len(sentences):
        margins = network.gate_margins(Tape(weights), vectors, text.take(sentences))
        # A few labels say little about the cues they lack, so they may open the gate further but never close it.
        lowest = np.quantile(margins, 1 - GATE_RECALL, method="lower")
        weights["gate_out.bias"][1] -= round(min(lowest, -3) * STEPS) / STEPS


class _Adam:
    """AdamW, with the gradient clipped to a little over its usual length."""

    def __init__(self, weights: Weights, decay: float) -> None:
        self._weights, self._decay, self._steps, self._usual = weights, decay, 0, np.inf
        self._moments = {name: np.zeros((2, *values.shape), np.float32) for name, values in weights.items()}

    def step(self, gradients: Weights, rate: float) -> None:
        self._steps += 1
        length = float(np.sqrt(sum(np.vdot(gradient, gradient) for gradient in gradients.values()))) + 1e-9
        clipped = min(length, 1.5 * self._usual)
        self._usual = clipped if self._steps == 1 else 0.95 * self._usual + 0.05 * clipped
        size = rate * (1 - 0.99**self._steps) ** 0.5 / (1 - 0.9**self._steps)
        for name, gradient in gradients.items():
            (mean, square), weight = self._moments[name], self._weights[name]
            # The tiny term keeps the moments of unused rows from decaying into denormals, which are very slow.
            work = gradient * (0.1 * clipped / length) + 1e-12
            mean *= 0.9
            mean += work
            square *= 0.99
            square += np.square(work, out=work)
            np.sqrt(square, out=work)
            work += 1e-4
            np.divide(mean, work, out=work)
            work *= size
            weight *= 1 - rate * self._decay
            weight -= work
