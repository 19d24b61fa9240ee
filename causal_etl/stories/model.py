"""The parameters that ship with the package. `python -m training.headline DATA_FOLDER` rebuilds them."""

from functools import cache
from pathlib import Path
from zlib import crc32

import msgspec
from msgspec import Struct

from causal_etl.records import digest
from causal_etl.stories.classifier import Classifier
from causal_etl.stories.vectors import Frequencies

VERSION = 1
"""Raise it with any change to the code that changes a profile or a story."""

PATH = Path(__file__).with_name("model.json")


class Model(Struct, frozen=True):
    title_clues: list[str]
    classifier: Classifier
    cause_weights: dict[str, float]
    """Logistic weights for: this pair's effect is the subject, so its cause is a cause of the story."""
    effect_weights: dict[str, float]
    """And for: this pair's cause is the subject."""
    descriptions: Frequencies
    articles: Frequencies


@cache
def shipped() -> Model:
    return msgspec.json.decode(PATH.read_bytes(), type=Model)


@cache
def fingerprint() -> str:
    """Changes whenever profiles or stories would."""
    return digest(VERSION, crc32(PATH.read_bytes()))
