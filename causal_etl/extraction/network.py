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
BOUNDS, INSIDE, HEADLINE = np.s_[:, :6], np.s_[:, 6:9], np.s_[:, 9:]
"""The columns of `span_scores`: the first and last word of cause, effect and cue; in no span, the cause or the
effect; and, at the anchor, whether the effect is the event that the title reports."""

REACH = 110
"""No span ends further than this many words from its cue, nor from the end of an earlier sentence."""
EARLIER = 3
"""How many sentences back a cause or an unsaid effect is sought, besides the title and the lead."""

VECTOR_WIDTH, FEATURE_WIDTH, HIDDEN = 96, 64, 128
_CUE_WIDTH, _POINTER_WIDTH, _POINTER_HIDDEN = 64, 128, 64
_DISTANCES = np.array([-64, -32, -16, -8, -4, -2, -1, 0, 1, 2, 3, 5, 9, 17, 33, 65])
_GATE_WINDOW, _GATE_WIDTH = range(-2, 3), 16
_WORD_LIMIT = 3
DROPOUT, WORD_DROPOUT = 0.25, 0.08


class Query(NamedTuple):
    """What the pointer reads for one cue. Pointing at its first position means "not here"."""

    anchor: int
    positions: np.ndarray
    back: np.ndarray
    """How many sentences before the cue's each position lies."""
    anchor_index: int

    @classmethod
    def around(cls, anchor: int, sentences: Sequence[tuple[int, int]]) -> "Query":
        """`sentences` holds the start and length of each, in reading order, and ends with the cue's own."""
        parts = []
        for start, length in sentences:
            centre = anchor if start <= anchor < start + length else start + length
            first, stop = max(start, centre - REACH), min(start + length, centre + REACH)
            parts.append(np.arange(first, stop))
            parts[-1][0] = start
        positions, back = np.concatenate(parts), np.arange(len(parts))[::-1].repeat([len(part) for part in parts])
        return cls(anchor, positions, back, len(positions) - (stop - anchor))


def context(titles: int, number: int) -> list[int]:
    """Where an outlying span of a document's sentence is sought. Its first `titles` sentences are the title."""
    return sorted({0, min(titles, number), *range(max(min(titles, number), number - EARLIER), number + 1)})


def shapes(features: int) -> dict[str, tuple[int, ...]]:
    """Of every weight, for a vocabulary of so many features."""
    word, state = VECTOR_WIDTH + FEATURE_WIDTH, 2 * HIDDEN
    linears = {
        "gate": (word, len(_GATE_WINDOW) * _GATE_WIDTH),
        "gate_out": (_GATE_WIDTH, 2),
        "cue": (state, _CUE_WIDTH),
        "cue_out": (_CUE_WIDTH, 6),
        "word": (state, _POINTER_WIDTH),
        "anchor": (state, _POINTER_WIDTH),
        "span_out": (2 * _POINTER_HIDDEN, 11),
    }
    lstms = {"encoder1": (word, HIDDEN), "encoder2": (state, HIDDEN), "pointer": (_POINTER_WIDTH, _POINTER_HIDDEN)}
    found: dict[str, tuple[int, ...]] = {"features": (features, FEATURE_WIDTH)}
    found["places"] = (len(_DISTANCES) + EARLIER + 4, _POINTER_WIDTH)
    for name, (width, size) in linears.items():
        found |= {f"{name}.weight": (width, size), f"{name}.bias": (size,)}
    for name, (width, size) in lstms.items():
        found |= {f"{name}.input": (2, width, 4 * size), f"{name}.state": (2, size, 4 * size)}
        found[f"{name}.bias"] = (2, 4 * size)
    return found


def with_heads(encoder: Weights, random: np.random.Generator) -> Weights:
    """A pretrained encoder, and untrained weights for all the rest."""
    weights = {
        name: np.zeros(shape) if name.endswith("bias") else random.normal(0, shape[-2] ** -0.5, shape)
        for name, shape in shapes(len(encoder["features"])).items()
    }
    weights["pointer.bias"][:, _POINTER_HIDDEN : 2 * _POINTER_HIDDEN] = 1  # the forget gate starts open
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
    rows, words = text.rows, text.words
    if tape.random:  # a hidden word is one with only its class left
        classes = rows * (np.arange(rows.shape[1]) > LEXICAL)
        rows, words = np.vstack([rows, classes]), words + len(rows) * (tape.random.random(len(words)) < WORD_DROPOUT)
    states = tape.rows(tape.clip(_embed(tape, vectors, rows), _WORD_LIMIT), words)
    states = tape.lstm("encoder1", tape.dropout(states, DROPOUT), text.lengths, _WORD_LIMIT)
    states = tape.lstm("encoder2", tape.dropout(states, DROPOUT), text.lengths)
    return tape.dropout(states, DROPOUT)


def cue_scores(tape: Tape, states: Node) -> Node:
    return tape.linear("cue_out", tape.tanh(tape.linear("cue", states)))


def span_scores(tape: Tape, states: Node, queries: Sequence[Query]) -> Node:
    """For each position of each query, end to end."""
    lengths = np.array([len(query.positions) for query in queries])
    anchors = np.array([query.anchor for query in queries])
    positions = np.concatenate([query.positions for query in queries])
    back = np.concatenate([query.back for query in queries])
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
