"""Fit the confidence to how often pairs are right on articles that the network was not trained on."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.optimize import minimize

from causal_etl.extraction.labels import Labelled
from causal_etl.extraction.learned import LearnedExtractor, evidence
from causal_etl.extraction.model import Model
from causal_etl.extraction.scoring import judge
from causal_etl.text import Document

UNCALIBRATED = (0.5, 1.0, 0.3, 1.0, 1.0, -1.0, 0.0, 0.0)
_PRIOR_WEIGHT = 1.0
"""How firmly the coefficients are held to the model's present ones, so that a few articles cannot upset them."""


def calibrated(model: Model, held_out: Sequence[tuple[Document, Labelled]]) -> Model:
    """A logistic regression from a pair's evidence to whether it matches a label."""
    extractor = LearnedExtractor(model)
    rows, right = [], []
    for (document, row), found in zip(held_out, extractor.proposals([each for each, _ in held_out]), strict=True):
        weighed = dict(extractor.weigh(document, found, 0))
        for pair, label in judge(weighed, row.pairs):
            rows.append(evidence(weighed[pair]))
            right.append(label is not None)
    prior = np.array(model.calibration)
    x, sign = np.reshape(rows, (-1, len(prior))), np.where(right, 1, -1)

    def loss(coefficients: np.ndarray) -> float:
        return np.logaddexp(0, -sign * (x @ coefficients)).sum() + _PRIOR_WEIGHT * np.square(coefficients - prior).sum()

    return replace(model, calibration=tuple(minimize(loss, prior).x.round(3).tolist()))
