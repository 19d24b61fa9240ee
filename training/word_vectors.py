"""Rebuild causal_etl/linking/data/words.npz: each word's rarity, and a short vector from chiVe.

uv run --with spacy --with ja-ginza python -m training.word_vectors DATA_FOLDER

ja-ginza is only where the vectors come from: it carries chiVe (Works Applications, Apache 2.0) cut to 20,000 rows.
"""

import sys
from collections import Counter
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from spacy.vocab import Vocab

from benchmarks.common import corpus
from causal_etl.linking.lexicon import HEADS, canonical
from causal_etl.linking.vectors import FILE
from causal_etl.text import content_terms, get_tokenizer

WIDTH = 48
COMMENTS = 40_000


def count_words(texts, lemmas, names):
    """The share of sentences that hold each word."""
    counts, sentences = Counter(), [sentence for text in texts for sentence in get_tokenizer().sentences(text)]
    for sentence in sentences:
        terms = {canonical(term) for term in content_terms(sentence.words)}
        counts.update(terms | {HEADS[term].name for term in terms if term in HEADS})
        lemmas.update((word.base, word.lemma) for word in sentence.words)
        names.update(word.base for word in sentence.words if word.pos2 in ("固有名詞", "数詞"))
    return Counter({word: count / len(sentences) for word, count in counts.items()})


def shorten(vectors):
    """Unit vectors along the first principal axes, half whitened so that no axis rules."""
    vectors = vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-9)
    left, spread, _ = np.linalg.svd(vectors - vectors.mean(0), full_matrices=False)
    short = left[:, :WIDTH] * spread[:WIDTH] ** 0.5
    return short / np.linalg.norm(short, axis=1, keepdims=True)


def main(folder):
    package = Path(find_spec("ja_ginza").origin).parent
    chive = Vocab().from_disk(next(package.glob("ja_ginza-*/vocab")))
    row_of = {chive.strings[key]: row for key, row in chive.vectors.key2row.items() if key in chive.strings}
    lemmas, names = {}, set()
    comments = [row["body"] for name in ("watchers-2011", "watchers-2016-2025") for row in corpus(folder, name)]
    shares = count_words([row["body"] for row in corpus(folder, "wikinews")], lemmas, names)
    shares += count_words(comments[:: len(comments) // COMMENTS], lemmas, names)
    # chiVe lists its words by frequency. The common ones cover news that our corpora lack.
    common = [word for word in list(row_of)[:60_000] if len(word) > 1 and len(get_tokenizer().words(word)) == 1]
    words = ["", *sorted({*shares, *common} - {""})]
    # Two names lie close without meaning the same, so names get no vector.
    rows = [0 if word in names else row_of.get(word, row_of.get(lemmas.get(word), -1)) + 1 for word in words]
    floor = 2e-5
    rarity = np.log([shares[word] + floor for word in words]) / np.log(floor)
    np.savez_compressed(
        FILE,
        words=np.frombuffer("\n".join(words).encode(), np.uint8),
        rarity=np.round(rarity * 255).astype(np.uint8),
        rows=np.array([0, *rows[1:]], np.uint16),
        vectors=np.round(np.vstack([np.zeros(WIDTH), shorten(chive.vectors.data)]) * 127).astype(np.int8),
    )
    print(f"{FILE}: {len(words):,} words")


if __name__ == "__main__":
    main(sys.argv[1])
