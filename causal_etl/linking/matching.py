"""Does this effect name the same event as that cause?"""

from collections.abc import Sequence
from functools import cache

import numpy as np

from causal_etl.linking.features import Couple, Matrix, contradict, features
from causal_etl.linking.lexicon import DATA
from causal_etl.linking.reading import Reading, read_span

FILE = DATA / "same_event.npz"
BATCH = 2048
VETOED = 0.2
"""What a score is multiplied by when a rule says no, whatever the network says."""


def same_event(effect: str, cause: str) -> float:
    """From 0 to 1, by the two texts alone. From 0.5 they count as one event."""
    return same_events([(read_span(effect), read_span(cause))])[0]


def same_events(couples: Sequence[Couple]) -> list[float]:
    """`same_event` for many couples of readings."""
    scores: list[float] = []
    for start in range(0, len(couples), BATCH):
        scores += predict(features(couples[start : start + BATCH]), _weights()).tolist()
    # Rounding hides the last bits, which vary with the size of a batch.
    return [
        round(score * VETOED if vetoed(*couple) else score, 3) for score, couple in zip(scores, couples, strict=True)
    ]


def vetoed(effect: Reading, cause: Reading) -> bool:
    """One span says nothing, the two number a thing differently (1号機, 3号機), or they only contradict."""
    if not effect.concepts or not cause.concepts:
        return True
    if effect.names and cause.names:
        ours, theirs = ({name for name in each.names if name.endswith("号")} for each in (effect, cause))
        if ours and theirs and ours.isdisjoint(theirs):
            return True
    return all(contradict(ours, theirs) for ours in effect.frames for theirs in cause.frames)


def predict(rows: Matrix, weights: dict[str, Matrix]) -> Matrix:
    hidden = np.maximum(rows.astype(float) @ weights["hidden"] + weights["hidden_bias"], 0)
    return 1 / (1 + np.exp(-(hidden @ weights["output"] + weights["output_bias"]).clip(-30, 30)))


@cache
def _weights() -> dict[str, Matrix]:
    with np.load(FILE) as stored:
        return {name: stored[name].astype(float) for name in stored.files}
