"""Teach the extractor's encoder Japanese before it meets a label: neighbouring words, hidden words and syntax."""

import sys
from bisect import bisect_left
from importlib.util import find_spec
from itertools import accumulate, islice
from pathlib import Path

import numpy as np
import torch
from spacy.vocab import Vocab
from torch import nn
from torch.nn.functional import cross_entropy, dropout, embedding_bag

from benchmarks.common import corpus
from causal_etl.extraction.model import Model, on_grid
from causal_etl.extraction.network import FEATURE_WIDTH, HIDDEN, VECTOR_WIDTH
from causal_etl.extraction.vocabulary import LEXICAL, OPENERS, Vocabulary
from causal_etl.text import Sentence, fold, get_tokenizer
from training.extractor_data import without_test_part

VECTOR_WORDS = 130_000
CLASSES = 3000
"""The commonest words are predicted as themselves, the others as their class."""
EPOCHS, BATCH_WORDS, LONGEST = 10, 2000, 128
COMMENTS, COMMENT_SENTENCES_AN_EPOCH = 120_000, 22_000
SKIP = -100


def word_vectors():
    """chiVe, as the ja-ginza package carries it, cut down to its principal components."""
    vocab = Vocab().from_disk(next(Path(find_spec("ja_ginza").origin).parent.glob("*/vocab")))
    rows = {}
    for key, row in islice(vocab.vectors.key2row.items(), VECTOR_WORDS):
        if len(get_tokenizer().words(word := vocab.strings[key])) == 1:
            rows.setdefault(fold(word), row + 1)
    table = vocab.vectors.data / np.linalg.norm(vocab.vectors.data, axis=1, keepdims=True)
    table -= table.mean(0)
    table = table @ np.linalg.eigh(table.T @ table)[1][:, -VECTOR_WIDTH:]
    table = on_grid(0.35 * table / table.std(), 8)
    return dict(sorted(rows.items())), np.vstack([np.zeros_like(table[:1]), table])


def parsed_sentences(folder):
    """Wikipedia's sentences; for each position, the last word of the phrase it depends on, and how."""
    for row in corpus(folder, "wikipedia-bunsetsu"):
        phrases = row["bunsetsu"]
        if len(phrases) < 3 or any(phrase["head"] >= len(phrases) for phrase in phrases):
            continue
        text = "".join(phrase["text"] for phrase in phrases)
        words = get_tokenizer().words(text)
        ends = list(accumulate(word.width for word in words))
        lasts = [min(bisect_left(ends, end) + 1, len(words)) for end in accumulate(len(p["text"]) for p in phrases)]
        heads, roles = np.full(len(words) + 1, SKIP), np.zeros(len(words) + 1, int)
        leftmost = [1, *(last + 1 for last in lasts)]
        firsts = heads.copy()
        for n, phrase in enumerate(phrases):
            heads[lasts[n]] = lasts[phrase["head"]] if phrase["head"] >= 0 else 0
            roles[lasts[n]] = 1 if phrase["type"] == "D" else 2
            firsts[lasts[n]] = min(leftmost[n], lasts[n])
            leftmost[phrase["head"]] = min(leftmost[phrase["head"]], leftmost[n])
        yield Sentence("body", 0, text, words, ends), np.stack([heads, firsts, roles], 1)


class Learner(nn.Module):
    def __init__(self, features, vectors):
        super().__init__()
        self.vectors = torch.from_numpy(vectors)
        self.features = nn.Parameter(0.03 * torch.randn(features, FEATURE_WIDTH))
        widths = (VECTOR_WIDTH + FEATURE_WIDTH, 2 * HIDDEN)
        self.layers = nn.ModuleList(nn.ModuleList(nn.LSTM(width, HIDDEN) for _ in "fb") for width in widths)
        self.guessers = nn.ModuleList(nn.Linear(width, 96) for width in (HIDDEN, HIDDEN, 2 * HIDDEN))
        self.word = nn.Linear(96, CLASSES + 200)
        self.arcs = nn.Linear(2 * HIDDEN, 4 * 96)
        self.distances = nn.Parameter(torch.zeros(2, 2 * LONGEST + 16))
        self.role = nn.Linear(2 * HIDDEN, 3)

    def forward(self, rows, lengths, classes, syntax):
        """The losses of a padded batch, time first."""
        steps = torch.arange(len(rows))[:, None]
        real, mirror = steps < lengths, torch.where(steps < lengths, lengths - 1 - steps, steps)
        hidden = real & (steps > 0) & (torch.rand(real.shape) < (0.13 if syntax is None else 0.03))
        rows = rows * ~hidden[..., None]
        rows[..., : LEXICAL + 1] *= torch.rand(*real.shape, 1) > 0.03
        flat = rows[..., 1:].flatten(0, 1)
        summed = embedding_bag(flat, self.features, mode="sum", padding_idx=0).view(*real.shape, -1)
        states = [torch.cat([self.vectors[rows[..., 0]], summed], -1).bfloat16()]
        flip = (mirror * len(lengths) + torch.arange(len(lengths))).flatten()

        def mirrored(x):
            return x.flatten(0, 1).index_select(0, flip).view(x.shape)

        for ahead, back in self.layers:
            x = dropout(states[-1], 0.1 if syntax is None else 0.25)
            states.append(torch.cat([ahead(x)[0], mirrored(back(mirrored(x))[0])], -1))
        asked = real[1:] & (torch.rand(real[1:].shape) < 0.2)
        questions = (states[1][:-1, :, :HIDDEN][asked], states[1][1:, :, HIDDEN:][asked], states[2][hidden])
        answers = torch.cat([classes[1:][asked], classes[:-1][asked], classes[hidden]])
        guesses = torch.cat([guess(x) for guess, x in zip(self.guessers, questions, strict=True)])
        whole = len(answers) // 64 * 64 or None  # few distinct shapes: each costs a compiled kernel
        losses = {"words": cross_entropy(self.word(guesses[:whole]).float(), answers[:whole])}
        if syntax is not None:
            top = dropout(states[2], 0.2)
            sides = self.arcs(top).transpose(0, 1).tanh().chunk(4, -1)
            for n, name in enumerate(("head", "first")):
                scores = (sides[2 * n] @ sides[2 * n + 1].mT).float() / 3 + self.distances[n][steps - steps.T]
                scores = scores.masked_fill(~real.T[:, None], -1e4)
                losses[name] = cross_entropy(scores.flatten(0, 1), syntax[..., n].T.flatten())
            losses["role"] = cross_entropy(self.role(top).float().flatten(0, 1), syntax[..., 2].flatten())
        return losses

    def weights(self):
        found = {"features": torch.cat([0 * self.features[:1], self.features[1:]])}
        for n, layer in enumerate(self.layers, 1):
            found[f"encoder{n}.input"] = torch.stack([lstm.weight_ih_l0.T for lstm in layer])
            found[f"encoder{n}.state"] = torch.stack([lstm.weight_hh_l0.T for lstm in layer])
            found[f"encoder{n}.bias"] = torch.stack([lstm.bias_ih_l0 + lstm.bias_hh_l0 for lstm in layer])
        return {name: values.detach().contiguous().numpy() for name, values in found.items()}


def pretrain(folder):
    torch.manual_seed(0)
    random = np.random.default_rng(0)

    def sentences(articles):
        documents = map(get_tokenizer().document, articles)
        return [sentence for document in documents for sentence in (*document.title, *document.body)]

    news = sentences(without_test_part(folder, "wikinews").values())
    comments = list(without_test_part(folder, "watchers").values())
    comments = sentences(comments[n] for n in random.permutation(len(comments))[:COMMENTS])
    parsed, syntax = zip(*parsed_sentences(folder), strict=True)
    vector_rows, vectors = word_vectors()
    counted = [*parsed, *news, *news, *comments[::4]]
    vocabulary = Vocabulary([""], vector_rows).extended([*OPENERS.values()], 1)
    vocabulary = vocabulary.extended((word for sentence in counted for word in sentence.words), 25)
    text = vocabulary.read([*parsed, *news, *comments])
    starts, classes = text.starts, _classes(vocabulary.read(counted), text)

    def batches(numbers):
        numbers = random.permutation(numbers[text.lengths[numbers] <= LONGEST])
        steps = -(-text.lengths[numbers] // 8) * 8
        for size in np.unique(steps):
            group, count = numbers[steps == size], BATCH_WORDS // size
            yield from ((size, group[n : n + count]) for n in range(0, len(group) - count // 2, count))

    plan = []
    first_comment = len(parsed) + len(news)
    for _ in range(EPOCHS):
        some = first_comment + random.permutation(len(comments))[:COMMENT_SENTENCES_AN_EPOCH]
        groups = (np.arange(len(parsed)), np.arange(len(parsed)), np.r_[len(parsed) : first_comment, some])
        epoch = [batch for group in groups for batch in batches(group)]
        plan += [epoch[n] for n in random.permutation(len(epoch))]

    learner = Learner(len(vocabulary.names), vectors)
    optimiser = torch.optim.AdamW(learner.parameters(), betas=(0.9, 0.98), weight_decay=0.04, fused=True)
    recent = {}
    for step, (size, numbers) in enumerate(plan):
        lengths = text.lengths[numbers]
        words = text.words[starts[numbers] + np.minimum(np.arange(size)[:, None], lengths - 1)]
        trees = None
        if numbers[0] < len(parsed):
            padded = [np.pad(syntax[n], ((0, size - len(syntax[n])), (0, 0)), constant_values=SKIP) for n in numbers]
            trees = torch.from_numpy(np.stack(padded, 1))
        with torch.autocast("cpu", torch.bfloat16):
            losses = learner(*map(torch.from_numpy, (text.rows[words], lengths, classes[words])), trees)
        optimiser.param_groups[0]["lr"] = 4e-3 * min((step + 1) / 100, 1 - step / len(plan))
        optimiser.zero_grad()
        sum(losses.values()).backward()
        nn.utils.clip_grad_norm_(learner.parameters(), 1.0)
        optimiser.step()
        for name, loss in losses.items():
            recent[name] = 0.97 * recent.get(name, loss.item()) + 0.03 * loss.item()
        if step % 200 == 0:
            print(f"pretraining {step}/{len(plan)}", *(f"{k} {v:.3f}" for k, v in recent.items()), file=sys.stderr)
    return Model(vocabulary, vectors, learner.weights(), ())


def _classes(counted, text):
    """For each distinct word of the text, what is to be predicted of it."""
    lemmas, kinds = text.rows[:, 1], text.rows[:, 7]
    counts = np.bincount(counted.rows[counted.words, 1], minlength=lemmas.max() + 1)
    counts[0] = 0
    ranks = np.argsort(np.argsort(-counts, kind="stable"))[lemmas]
    return np.where(ranks < CLASSES, ranks, CLASSES + np.unique(kinds, return_inverse=True)[1])
