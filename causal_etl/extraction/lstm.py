"""A two-way LSTM over sequences laid end to end, and its gradient."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np

Backward = Callable[[np.ndarray], tuple[np.ndarray, ...]]
Recurrence = Callable[[np.ndarray, np.ndarray, np.ndarray, np.ndarray, np.ndarray], tuple[np.ndarray, Backward]]


def lstm(
    x: np.ndarray, lengths: np.ndarray, input: np.ndarray, state: np.ndarray, bias: np.ndarray
) -> tuple[np.ndarray, Backward]:
    """The states, and a function from their gradient to those of `x` and the three weights.

    A weight's first axis is the direction, and its last holds the input, forget, cell and output gates.
    """
    order, steps = _by_step(lengths)
    size = state.shape[1]
    i, f, g, o = (np.s_[..., n * size : (n + 1) * size] for n in range(4))
    # sigmoid(x) = tanh(x / 2) / 2 + 1 / 2, so one tanh serves all four gates.
    half = np.repeat(np.array([0.5, 0.5, 1, 0.5], np.float32), size)
    both = np.concatenate([input, state, bias[:, None]], 1) * half
    states = np.empty((2, len(x), size), np.float32)
    hidden = cell = np.zeros((2, len(lengths), size), np.float32)
    ones, rest, history = np.ones_like(cell[..., :1]), 1 - half, []
    for start, stop in steps:
        running = np.s_[:, : stop - start]
        read = np.concatenate([x[order[:, start:stop]], hidden[running], ones[running]], 2)
        gates = read @ both
        np.tanh(gates, out=gates)
        gates *= half
        gates += rest
        before = cell[running]
        cell = gates[f] * before + gates[i] * gates[g]
        shown = np.tanh(cell)
        hidden = gates[o] * shown
        history.append((read, gates, before, shown))
        states[:, start:stop] = hidden
    back = np.argsort(order)

    def backward(gradient: np.ndarray) -> tuple[np.ndarray, ...]:
        d_states = np.stack([gradient[order[0], :size], gradient[order[1], size:]])
        d_gates = np.empty((2, len(x), 4 * size), np.float32)
        d_hidden, d_cell = np.zeros((2, 2, len(lengths), size), np.float32)
        state_t = np.ascontiguousarray(state.mT)
        for (start, stop), (_, gates, before, shown) in zip(reversed(steps), reversed(history), strict=True):
            running = np.s_[:, : stop - start]
            dh = d_states[:, start:stop] + d_hidden[running]
            dc = d_cell[running] + dh * gates[o] * (1 - shown * shown)
            d = np.concatenate([dc * gates[g], dc * before, dc * gates[i], dh * shown], 2)
            d *= half * half - np.square(gates - rest)
            d_gates[:, start:stop], d_hidden[running], d_cell[running] = d, d @ state_t, dc * gates[f]
        d_both = np.concatenate([step[0] for step in history], 1).mT @ d_gates
        d_x = d_gates @ input.mT
        return d_x[0, back[0]] + d_x[1, back[1]], d_both[:, : -size - 1], d_both[:, -size - 1 : -1], d_both[:, -1]

    return np.concatenate([states[0, back[0]], states[1, back[1]]], 1), backward


def _by_step(lengths: np.ndarray) -> tuple[np.ndarray, list[tuple[int, int]]]:
    """The positions in the order in which each direction reads them, and which of those make up each step."""
    longest_first = np.argsort(-lengths, kind="stable")
    step, rank = np.nonzero(np.arange(lengths.max())[:, None] < lengths[longest_first])
    ends = np.cumsum(lengths)[longest_first][rank]
    order = np.stack([ends - lengths[longest_first][rank] + step, ends - 1 - step])
    return order, list(pairwise([0, *np.cumsum(np.bincount(step)).tolist()]))
