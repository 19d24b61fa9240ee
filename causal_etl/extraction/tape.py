"""The few operations that the network is made of. While learning, each notes how to pass a gradient back.

They are written on NumPy so that neither extraction nor `train` needs a deep-learning framework.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from causal_etl.extraction.lstm import Recurrence, lstm
from causal_etl.extraction.model import Weights, on_grid
from causal_etl.extraction.quick_lstm import QuickLstm


@dataclass(slots=True, eq=False)
class Node:
    value: np.ndarray
    gradient: Any = None

    def receive(self, gradient: np.ndarray) -> None:
        self.gradient = gradient if self.gradient is None else self.gradient + gradient


class Tape:
    """One pass of a network. With `random` it is a learning pass: dropout is on and gradients can be had."""

    def __init__(self, weights: Weights, random: np.random.Generator | None = None, recurrence: Recurrence = lstm):
        self.weights = {name: Node(values) for name, values in weights.items()}
        self.random, self._recurrence = random, recurrence
        self._quick: dict[str, QuickLstm] = {}
        self._steps: list[tuple[Node, tuple[Node, ...], Callable[[np.ndarray], Any]]] = []

    def gradients(self) -> Weights:
        """Of each weight that was used, once the outputs have received theirs."""
        for output, inputs, backward in reversed(self._steps):
            if output.gradient is not None:
                for node, gradient in zip(inputs, backward(output.gradient), strict=True):
                    node.receive(gradient)
        return {name: node.gradient for name, node in self.weights.items() if node.gradient is not None}

    def linear(self, name: str, x: Node) -> Node:
        weight, bias = self.weights[f"{name}.weight"], self.weights[f"{name}.bias"]
        value = x.value @ weight.value
        value += bias.value
        return self._note(value, (x, weight, bias), lambda d: (d @ weight.value.T, x.value.T @ d, d.sum(0)))

    def lstm(self, name: str, x: Node, lengths: np.ndarray, limit: float = 1) -> Node:
        """`limit` bounds the values of `x`."""
        input, state, bias = (self.weights[f"{name}.{part}"] for part in ("input", "state", "bias"))
        if self.random is None:
            if name not in self._quick:
                self._quick[name] = QuickLstm(input.value, state.value, bias.value, limit)
            return Node(self._quick[name](x.value, lengths))
        value, backward = self._recurrence(x.value, lengths, input.value, state.value, bias.value)
        return self._note(value, (x, input, state, bias), backward)

    def rows(self, table: Node, *indices: np.ndarray) -> Node:
        """The sum of `table[index]` over the indices."""
        value = table.value.take(indices[0], 0)
        for index in indices[1:]:
            value += table.value.take(index, 0)

        def backward(d: np.ndarray) -> tuple[np.ndarray]:
            from scipy.sparse import csc_array

            flat = np.stack(indices, 1).ravel()
            columns = np.arange(0, len(flat) + 1, len(indices))
            return (csc_array((np.ones(len(flat), d.dtype), flat, columns), (len(table.value), len(d))) @ d,)

        return self._note(value, (table,), backward)

    def reshape(self, x: Node, width: int) -> Node:
        return self._note(x.value.reshape(-1, width), (x,), lambda d: (d.reshape(x.value.shape),))

    def beside(self, left: Node, right: Node) -> Node:
        cut = left.value.shape[1]
        return self._note(np.hstack([left.value, right.value]), (left, right), lambda d: (d[:, :cut], d[:, cut:]))

    def tanh(self, *terms: Node) -> Node:
        """Of the sum of the terms."""
        value = np.tanh(sum((term.value for term in terms[1:]), terms[0].value))
        if self.random is None:
            value = on_grid(value)
        return self._note(value, terms, lambda d: (d * (1 - value * value),) * len(terms))

    def clip(self, x: Node, limit: float) -> Node:
        return self._note(x.value.clip(-limit, limit), (x,), lambda d: (d * (np.abs(x.value) <= limit),))

    def dropout(self, x: Node, rate: float) -> Node:
        if self.random is None:
            return x
        draws = np.frombuffer(self.random.bytes(x.value.size), np.uint8).reshape(x.value.shape)
        kept = (draws >= round(256 * rate)) * np.float32(1 / (1 - rate))
        return self._note(x.value * kept, (x,), lambda d: (d * kept,))

    def _note(self, value: np.ndarray, inputs: tuple[Node, ...], backward: Callable[[np.ndarray], Any]) -> Node:
        output = Node(value)
        if self.random is not None:
            self._steps.append((output, inputs, backward))
        return output
