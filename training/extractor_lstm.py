"""The extractor's LSTM on PyTorch's bfloat16 kernel, which trains several times faster where the processor has it."""

import numpy as np
import torch


def fast_lstm(x, lengths, input, state, bias):
    # Rounded shapes, since each new one costs a compiled kernel.
    steps, count = -(-lengths.max() // 8) * 8, -(-len(lengths) // 4) * 4
    sequence = np.repeat(np.arange(len(lengths)), lengths)
    ahead = np.arange(len(x)) - (np.cumsum(lengths) - lengths)[sequence]
    source, size = torch.from_numpy(x).bfloat16(), state.shape[1]
    zeros = torch.zeros(1, count, size, dtype=torch.bfloat16)

    def padded(values, places):
        return values.new_zeros(steps * count, values.shape[1]).index_copy_(0, places, values).view(steps, count, -1)

    runs = []
    for way, step in enumerate((ahead, lengths[sequence] - 1 - ahead)):
        places = torch.from_numpy(step * count + sequence)
        weights = [torch.from_numpy(each).bfloat16().contiguous() for each in (input[way].T, state[way].T, bias[way])]
        leaves = [leaf.requires_grad_() for leaf in (padded(source, places), *weights)]
        parameters = [*weights, torch.zeros_like(weights[2])]
        runs.append(
            (places, leaves, torch.lstm(leaves[0], (zeros, zeros), parameters, True, 1, 0, True, False, False)[0])
        )

    def backward(gradient):
        halves = torch.from_numpy(gradient).bfloat16().split(size, 1)
        found = [torch.autograd.grad(y, leaves, padded(d, at)) for (at, leaves, y), d in zip(runs, halves, strict=True)]
        d_x = sum(d[0].flatten(0, 1).index_select(0, run[0]) for d, run in zip(found, runs, strict=True))
        return d_x.float().numpy(), *(torch.stack([d[n].t() for d in found]).float().numpy() for n in (1, 2, 3))

    states = [y.detach().flatten(0, 1).index_select(0, places) for places, _, y in runs]
    return torch.cat(states, 1).float().numpy(), backward
