"""A trained LSTM on ONNX Runtime's 8-bit kernel, about five times faster than the one that learns."""

import os

import numpy as np

from causal_etl.extraction.model import on_grid
from causal_etl.extraction.onnx_graph import one_node

os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # read once, on import; it reports to Microsoft otherwise

import onnxruntime

_SEQUENCES_AT_ONCE = 16
_LARGEST_WEIGHT = 63
"""Seven bits, or the sums would overflow on processors without VNNI."""
_PINS = np.array([1, -1], np.float32)


class QuickLstm:
    """The kernel rounds its input and its state to 256 levels between the extremes of the batch, which would make
    one sentence's result depend on the others. Two extra inputs and two extra units stay at the extremes."""

    def __init__(self, input: np.ndarray, state: np.ndarray, bias: np.ndarray, limit: float) -> None:
        """The weights of `lstm`. Inputs must lie within ±`limit`."""
        self._size, self._limit = state.shape[1], limit
        biases = _reordered(bias).reshape(2, 4, -1)
        biases[:, :3, -2:], biases[:, 3, -2:] = 30, 30 * _PINS
        constants = {"B": np.pad(biases.reshape(2, -1), ((0, 0), (0, biases[0].size)))}
        for name, weights in (("W", input), ("R", state)):
            weights = np.pad(_reordered(weights), ((0, 0), (0, 2), (0, 0)))
            scale = np.maximum(np.abs(weights).max(1), 1e-6) / _LARGEST_WEIGHT
            rounded = np.rint(weights / scale[:, None]).astype(np.int8)
            constants |= {name: rounded, f"{name}_scale": scale, f"{name}_zero": np.zeros_like(scale, np.int8)}
        model = one_node(
            "DynamicQuantizeLSTM",
            ["X", "W", "R", "B", "lengths", "h", "c", "", "W_scale", "W_zero", "R_scale", "R_zero"],
            {"direction": "bidirectional", "hidden_size": self._size + 2},
            constants,
            {"X": "float32", "lengths": "int32", "h": "float32", "c": "float32"},
        )
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])
        self._start = np.zeros((2, _SEQUENCES_AT_ONCE, self._size + 2), np.float32)
        self._start[..., -2:] = _PINS

    def __call__(self, x: np.ndarray, lengths: np.ndarray) -> np.ndarray:
        starts, by_length = np.cumsum(lengths) - lengths, np.argsort(lengths, kind="stable")
        states = np.empty((len(x), 2, self._size), np.float32)
        for first in range(0, len(lengths), _SEQUENCES_AT_ONCE):
            group = by_length[first : first + _SEQUENCES_AT_ONCE]
            steps = np.arange(lengths[group[-1]])[:, None]
            positions, start = starts[group] + steps, self._start[:, : len(group)]
            read = np.empty((*positions.shape, x.shape[1] + 2), np.float32)
            read[..., :-2], read[..., -2:] = x.take(positions, 0, mode="clip"), self._limit * _PINS
            given = {"X": read, "lengths": lengths[group].astype(np.int32)}
            (found,) = self._session.run(None, given | {"h": start, "c": 30 * start})
            step, sequence = np.nonzero(steps < lengths[group])
            states[positions[step, sequence]] = on_grid(found)[step, :, sequence, :-2]
        return states.reshape(len(x), -1)


def _reordered(weights: np.ndarray) -> np.ndarray:
    """ONNX's order of the gates (input, output, forget, cell), with room for the two extra units."""
    gates = weights.reshape(*weights.shape[:-1], 4, -1)[..., [0, 3, 1, 2], :]
    return np.pad(gates, [*[(0, 0)] * (gates.ndim - 1), (0, 2)]).reshape(*weights.shape[:-1], -1)
