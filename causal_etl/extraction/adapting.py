"""A user's own extractor: a trained one, taught further on their labels."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from causal_etl.errors import CausalEtlError
from causal_etl.extraction.calibration import calibrated
from causal_etl.extraction.examples import make_examples
from causal_etl.extraction.labels import Labelled
from causal_etl.extraction.model import Model
from causal_etl.extraction.training import Schedule, fit
from causal_etl.records import digest
from causal_etl.text import Document

_ENOUGH_TO_CALIBRATE = 200
"""From this many articles on, a tenth of them are kept from the network to fit the confidence."""
_WORDS_OF_WORK = 3_000_000
"""Epochs are chosen so that about this many words are read in all: a few minutes."""


def adapt(
    start: Model, labelled: Sequence[tuple[Document, Labelled]], epochs: int | None, report: Callable[[int], None]
) -> Model:
    """The result does not depend on the order of the articles."""
    shuffled = sorted(labelled, key=lambda item: digest(item[1].id))
    held = len(shuffled) // 10 if len(shuffled) >= _ENOUGH_TO_CALIBRATE else 0
    taught = shuffled[held:]
    if not any(row.pairs for _, row in taught):
        raise CausalEtlError("The labels hold no pair, so there is nothing to learn.")
    words = (
        word for document, _ in taught for sentence in (*document.title, *document.body) for word in sentence.words
    )
    vocabulary = start.vocabulary.extended(words, 5)
    weights = dict(start.weights)
    weights["features"] = np.pad(weights["features"], ((0, len(vocabulary.names) - len(weights["features"])), (0, 0)))
    examples = make_examples(taught, vocabulary)
    pointed = sum(len(question.query.positions) for item in examples.items for question in item.questions)
    work = len(examples.text.words) + pointed // 2
    schedule = Schedule(
        epochs or min(max(round(_WORDS_OF_WORK / work), 2), 12),
        batch_words=min(max(len(examples.text.words) // 30, 100), 800),
        rate=2e-3 if held else 1e-3,
    )
    weights = fit(weights, start.vectors, examples, schedule, report)
    model = replace(start, vocabulary=vocabulary, weights=weights)
    return calibrated(model, shuffled[:held]) if held else model
