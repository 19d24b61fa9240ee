"""A trained extractor as a file: plain arrays in NumPy's .npz format, so loading one runs no code."""

import zlib
from dataclasses import dataclass
from pathlib import Path
from zipfile import BadZipFile

import numpy as np

from causal_etl.errors import CausalEtlError
from causal_etl.extraction.vocabulary import Vocabulary

FORMAT = 2
STEPS = 256
"""Weights, and at run time activations, are whole multiples of 1/256. Their sums are then exact in any order, so a
sentence gets the same answer whatever shares its batch, and however BLAS splits the work."""

_WEIGHT = "weights/"

Weights = dict[str, np.ndarray]


@dataclass(frozen=True)
class Model:
    vocabulary: Vocabulary
    vectors: np.ndarray
    weights: Weights
    calibration: tuple[float, ...]
    """The coefficients that turn a pair's evidence into its confidence."""


def on_grid(values: np.ndarray, steps: int = STEPS) -> np.ndarray:
    scaled = values * np.float32(steps)
    return np.multiply(np.rint(scaled, out=scaled), np.float32(1 / steps), out=scaled)


def save_model(model: Model, path: Path) -> None:
    weights = {_WEIGHT + name: values for name, values in model.weights.items()}
    arrays = {name: np.rint(v * STEPS).astype(np.int16) for name, v in {**weights, "vectors": model.vectors}.items()}
    arrays |= {
        "format": np.array(FORMAT),
        "calibration": np.array(model.calibration),
        "names": _packed(model.vocabulary.names),
        "vector_words": _packed(list(model.vocabulary.vector_rows)),
        "vector_rows": np.array(list(model.vocabulary.vector_rows.values()), np.uint16),
    }
    draft = path.with_name(path.name + ".part")  # a reader never sees half a model
    with draft.open("wb") as file:
        np.savez_compressed(file, allow_pickle=False, **arrays)
    draft.replace(path)


def load_model(path: Path) -> Model:
    try:
        with path.open("rb") as stream, np.lib.npyio.NpzFile(stream, allow_pickle=False) as file:
            if file["format"] != FORMAT:
                raise CausalEtlError(f"{path} was made by another version of causal-etl. Train it again.")
            weights = {key.removeprefix(_WEIGHT): file[key] / np.float32(STEPS) for key in file if _WEIGHT in key}
            rows = dict(zip(_unpacked(file["vector_words"]), file["vector_rows"].tolist(), strict=True))
            vocabulary = Vocabulary(_unpacked(file["names"]), rows)
            calibration = tuple(file["calibration"].tolist())
            return Model(vocabulary, file["vectors"] / np.float32(STEPS), weights, calibration)
    except (BadZipFile, KeyError, ValueError, EOFError, zlib.error) as error:
        raise not_a_model(path) from error


def not_a_model(path: Path) -> CausalEtlError:
    return CausalEtlError(f"{path} is not an extractor, or is damaged. `causal-etl train` makes one.")


def _packed(strings: list[str]) -> np.ndarray:
    return np.frombuffer("\n".join(strings).encode(), np.uint8)


def _unpacked(array: np.ndarray) -> list[str]:
    return array.tobytes().decode().split("\n")
