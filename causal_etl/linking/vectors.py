"""What is known of single words: how rare each is, and which are alike."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from causal_etl.linking.lexicon import DATA

FILE = DATA / "words.npz"


@dataclass(frozen=True, slots=True)
class Vocabulary:
    """Word 0 stands for every unknown word: as rare as can be, and like no other."""

    index: dict[str, int]
    rarity: NDArray[np.float32]
    """Inverse document frequency, scaled to at most 1."""
    rows: NDArray[np.intp]
    """Each word's row of `vectors`. Rare words share the row of their nearest common one."""
    vectors: NDArray[np.float32]


@cache
def vocabulary() -> Vocabulary:
    with np.load(FILE) as stored:
        words = stored["words"].tobytes().decode().split("\n")
        index = dict(zip(words, range(len(words)), strict=True))
        rarity, vectors = (stored[name].astype(np.float32) for name in ("rarity", "vectors"))
        return Vocabulary(index, rarity / 255, stored["rows"].astype(np.intp), vectors / 127)
