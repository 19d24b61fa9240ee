"""The network. A gate picks the sentences worth reading, an encoder reads them, one head marks the cues, and for
each cue a further LSTM points at the ends of its spans."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from causal_etl.extraction.model import Weights
from causal_etl.extraction.tape import Node, Tape
from causal_etl.extraction.vocabulary import LEXICAL, Text
from causal_etl.records import Kind

NO_CUE, REQUIRED, OPTIONAL = range(3)
KINDS: tuple[Kind, ...] = ("reason", "purpose", "condition")
STATUS, KIND = np.s_[:, :3], np.s_[:, 3:]
"""The columns of `cue_scores`."""
BOUNDS, INSIDE = np.s_[:, :6], np.s_[:, 6:]
"""The columns of `span_scores`: the first and last word of cause, effect and cue; then in no span, cause or effect."""

REACH = 110
"""No span ends further than this many words from its cue, nor from the end of an earlier sentence."""
EARLIER = 3
"""How many sentences back a cause or an unsaid effect is sought, besides the title."""

_DISTANCES = np.array([-64, -32, -16, -8, -4, -2, -1, 0, 1, 2, 3, 5, 9, 17, 33, 65])
_GATE_WINDOW, _GATE_WIDTH = range(-2, 3), 16
_POINTER_WIDTH = 128
DROPOUT, WORD_DROPOUT = 0.25, 0.08


class Query(NamedTuple):
    """What the pointer reads for one cue. Pointing at its first position means "not here"."""

    anchor: int
    positions: np.ndarray
    back: np.ndarray
    """How many sentences before the cue's each position lies."""

    @classmethod
    def around(cls, anchor: int, sentences: Sequence[tuple[int, int]]) -> "Query":
        """`sentences` holds the start and length of each, in reading order, and ends with the cue's own."""
        parts = []
        for start, length in sentences:
            centre = anchor if start <= anchor < start + length else start + length
            part = np.arange(max(start, centre - REACH), min(start + length, centre + REACH))
            part[0] = start
            parts.append(part)
        return cls(anchor, np.concatenate(parts), np.repeat(np.arange(len(parts))[::-1], [len(p) for p in parts]))


def context(titles: int, number: int) -> list[int]:
    """Where an outlying span of a document's sentence is sought. Its first `titles` sentences are the title."""
    return [*range(min(titles, number, 1)), *range(max(min(titles, number), number - EARLIER), number + 1)]


def with_heads(encoder: Weights, word_width: int, random: np.random.Generator) -> Weights:
    """A pretrained encoder, and untrained weights for all the rest."""
    state, width = 2 * encoder["encoder2.state"].shape[1], _POINTER_WIDTH
    linears = {
        "gate": (word_width, len(_GATE_WINDOW) * _GATE_WIDTH),
        "gate_out": (_GATE_WIDTH, 2),
        "cue": (state, 96),
        "cue_out": (96, 6),
        "word": (state, width),
        "anchor": (state, width),
        "span_out": (2 * width, 9),
    }
    shapes: dict[str, tuple[int, ...]] = {f"{name}.weight": shape for name, shape in linears.items()}
    shapes |= {"pointer.input": (2, width, 4 * width), "pointer.state": (2, width, 4 * width)}
    weights = {name: random.normal(0, shape[-2] ** -0.5, shape) for name, shape in shapes.items()}
    weights |= {f"{name}.bias": np.zeros(shape[1]) for name, shape in linears.items()}
    weights["pointer.bias"] = np.tile(np.repeat([0, 1, 0, 0], width), (2, 1))
    weights["places"] = random.normal(0, 0.3, (len(_DISTANCES) + EARLIER + 3, width))
    weights["cue_out.bias"][NO_CUE] = 4
    return {name: values.astype(np.float32) for name, values in (weights | encoder).items()}


def gate_scores(tape: Tape, vectors: np.ndarray, text: Text) -> Node:
    """For each position, no cue against cue, from five words alone."""
    words = Node(_embed(tape, vectors, text.rows).value)  # the gate has no say in how words are embedded
    parts = tape.reshape(tape.linear("gate", words), _GATE_WIDTH)
    first = np.repeat(text.starts, text.lengths)
    last, here = first + np.repeat(text.lengths - 1, text.lengths), np.arange(len(first))
    window = (text.words[np.clip(here + k, first, last)] * len(_GATE_WINDOW) + n for n, k in enumerate(_GATE_WINDOW))
    return tape.linear("gate_out", tape.tanh(tape.rows(parts, *window)))


def gate_margins(tape: Tape, vectors: np.ndarray, text: Text) -> np.ndarray:
    """For each sentence, a number that is negative if the gate stops it."""
    scores = gate_scores(tape, vectors, text).value
    return np.maximum.reduceat(scores[:, 1] - scores[:, 0], text.starts)


def encode(tape: Tape, vectors: np.ndarray, text: Text) -> Node:
    rows = text.rows[text.words]
    if tape.random:
        rows[tape.random.random(len(rows)) < WORD_DROPOUT, : LEXICAL + 1] = 0
    states = _embed(tape, vectors, rows)
    for layer in ("encoder1", "encoder2"):
        states = tape.lstm(layer, tape.dropout(states, DROPOUT), text.lengths)
    return tape.dropout(states, DROPOUT)


def cue_scores(tape: Tape, states: Node) -> Node:
    return tape.linear("cue_out", tape.tanh(tape.linear("cue", states)))


def span_scores(tape: Tape, states: Node, queries: Sequence[Query]) -> Node:
    """For each position of each query, end to end."""
    lengths = np.array([len(query.positions) for query in queries])
    anchors = np.array([query.anchor for query in queries])
    positions, back = (np.concatenate(part) for part in list(zip(*queries, strict=True))[1:])
    owner = np.repeat(np.arange(len(queries)), lengths)
    distance = np.searchsorted(_DISTANCES, np.where(back, -REACH, positions - anchors[owner]), "right")
    read = tape.tanh(
        tape.linear("word", tape.rows(states, positions)),
        tape.rows(tape.linear("anchor", tape.rows(states, anchors)), owner),
        tape.rows(tape.weights["places"], distance, len(_DISTANCES) + 1 + back),
    )
    return tape.linear("span_out", tape.dropout(tape.lstm("pointer", read, lengths), DROPOUT))


def softmax(scores: np.ndarray) -> np.ndarray:
    """Along each row."""
    odds = np.exp(scores - scores.max(1, keepdims=True))
    return odds / odds.sum(1, keepdims=True)


def softmax_within(scores: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """Down each column, within each run of rows."""
    starts = np.cumsum(lengths) - lengths
    odds = np.exp(scores - np.repeat(np.maximum.reduceat(scores, starts), lengths, 0))
    return odds / np.repeat(np.add.reduceat(odds, starts), lengths, 0)


def _embed(tape: Tape, vectors: np.ndarray, rows: np.ndarray) -> Node:
    return tape.beside(Node(vectors[rows[:, 0]]), tape.rows(tape.weights["features"], *rows.T[1:]))
