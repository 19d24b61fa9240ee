"""Rebuild causal_etl/linking/data/same_event.npz, and print its cross-validated scores.

uv run --with scikit-learn python -m training.same_event DATA_FOLDER

Run it after any change to the lexicon, the readings or the features. It never reads the test third.
"""

import sys
import warnings
from pathlib import Path

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

from benchmarks.common import corpus, read_lines
from benchmarks.same_event import labelled_couples, summary
from causal_etl.linking import read_span
from causal_etl.linking.features import features
from causal_etl.linking.matching import FILE, VETOED, predict, vetoed

OWN = Path(__file__).parent.parent / "labels" / "same-event" / "couples.jsonl"
NETWORKS, UNITS, FOLDS = 4, 24, 5


def own_couples(folder):
    names = ("wikinews", "watchers-2011", "watchers-2016-2025")
    bodies = {article["id"]: article["body"] for name in names for article in corpus(folder, name)}
    couples = read_lines(OWN)
    for span in (couple[side] for couple in couples for side in ("effect", "cause")):
        span["text"] = bodies[span["article"]][span["start"] : span["end"]]
    return couples


def fit(rows, same):
    """Several small networks, averaged into one that takes unscaled rows."""
    mean, spread = rows.mean(0), rows.std(0) + 1e-6
    networks = [
        MLPClassifier((UNITS,), alpha=3, max_iter=120, learning_rate_init=0.003, random_state=seed)
        for seed in range(NETWORKS)
    ]
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        for network in networks:
            network.fit((rows - mean) / spread, same)
    hidden = np.hstack([network.coefs_[0] for network in networks]) / spread[:, None]
    return {
        "hidden": hidden,
        "hidden_bias": np.hstack([network.intercepts_[0] for network in networks]) - mean @ hidden,
        "output": np.hstack([network.coefs_[1][:, 0] for network in networks]) / NETWORKS,
        "output_bias": np.mean([network.intercepts_[1] for network in networks]),
    }


def main(folder):
    given = labelled_couples(folder, test=False)
    couples = given + own_couples(folder)
    readings = [(read_span(couple["effect"]["text"]), read_span(couple["cause"]["text"])) for couple in couples]
    labels = [couple["label"] for couple in couples]
    rows, same = features(readings).astype(float), np.array(labels) == "same"

    scores, folds = np.zeros(len(rows)), np.arange(len(rows)) % FOLDS
    for fold in range(FOLDS):
        held = folds == fold
        scores[held] = predict(rows[held], fit(rows[~held], same[~held]))
    scores *= [VETOED if vetoed(*couple) else 1 for couple in readings]
    print("given", summary(scores[: len(given)], labels[: len(given)]))
    print("own  ", summary(scores[len(given) :], labels[len(given) :]))
    np.savez(FILE, **{name: np.float32(array) for name, array in fit(rows, same).items()})


if __name__ == "__main__":
    main(sys.argv[1])
