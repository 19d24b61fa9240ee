"""Rebuild the shipped extractor from the labels and the public text.

python -m training.extractor DATA_FOLDER [--encoder FILE] [--out FILE]

It needs `torch` and `ja-ginza`, which the product does not. docs/extraction.md describes the data.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np

from causal_etl.cli.output import progress_bars
from causal_etl.extraction import SHIPPED_MODEL
from causal_etl.extraction.calibration import UNCALIBRATED, calibrated
from causal_etl.extraction.examples import make_examples
from causal_etl.extraction.model import load_model, save_model
from causal_etl.extraction.network import with_heads
from causal_etl.extraction.training import Schedule, fit
from causal_etl.text import get_tokenizer
from training.extractor_augment import variants
from training.extractor_data import own_labels, reference_labels, with_articles
from training.extractor_lstm import fast_lstm

SCHEDULE = Schedule(epochs=7, rate=3e-3, batch_words=1800, recurrence=fast_lstm)


def encoder(folder, kept):
    if kept and kept.exists():
        return load_model(kept)
    from training.extractor_pretrain import pretrain

    model = pretrain(folder)
    if kept:
        save_model(model, kept)
    return model


def rebuild(folder, start):
    def documents(name, rows):
        return [(get_tokenizer().document(article), row) for article, row in with_articles(folder, name, rows)]

    random = np.random.default_rng(0)
    taught = [each for name in ("wikinews", "watchers", "written") for each in documents(name, own_labels(name))]
    examples = make_examples(taught + variants(taught, random), start.vocabulary)
    with progress_bars() as progress:
        weights = with_heads(start.weights, random)
        weights = fit(weights, start.vectors, examples, SCHEDULE, lambda done: progress("Training", done, 100))
    held = [d for name in ("wikinews", "watchers") for d in documents(name, reference_labels(folder, name, test=False))]
    return calibrated(replace(start, weights=weights, calibration=UNCALIBRATED), held)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--encoder", type=Path, help="keeps the pretrained encoder here, and reuses it if it exists")
    parser.add_argument("--out", type=Path, default=SHIPPED_MODEL)
    options = parser.parse_args()
    save_model(rebuild(options.folder, encoder(options.folder, options.encoder)), options.out)
