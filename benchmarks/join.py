"""The exact Jaccard′ join over 50,000 pairs, against a chunked SciPy product.

python -m benchmarks.join DATA_FOLDER
"""

import resource
import sys
from itertools import islice

import numpy as np
from scipy.sparse import csr_array

from benchmarks.common import corpus, timed
from causal_etl.extraction import get_extractor
from causal_etl.linking import read_span
from causal_etl.linking.collector import uncollected
from causal_etl.linking.jaccard import join
from causal_etl.records import Article
from causal_etl.settings import Settings
from causal_etl.text import get_tokenizer

PAIRS, CHUNK = 50_000, 250


def term_sets(folder):
    extractor, tokenizer = get_extractor("markers"), get_tokenizer()
    documents = (tokenizer.document(Article(row["id"], row["body"])) for row in corpus(folder, "watchers-2016-2025"))
    pairs = list(islice((pair for document in documents for pair in extractor.extract([document])[0]), PAIRS))
    return [read_span(pair.effect_reading).terms for pair in pairs], [
        read_span(pair.cause.text).terms for pair in pairs
    ]


@uncollected()
def product_join(effects, causes, threshold, best):
    columns = {term: place for place, term in enumerate({term for span in (*effects, *causes) for term in span})}

    def matrix(spans):
        terms, starts = [columns[term] for span in spans for term in span], np.cumsum([0, *map(len, spans)])
        return csr_array((np.ones(len(terms), np.int32), np.int32(terms), np.int32(starts)), (len(spans), len(columns)))

    left, right, found = matrix(effects), matrix(causes).T.tocsr(), []
    effect_sizes, cause_sizes = (np.int32([len(span) for span in spans]) for spans in (effects, causes))
    for start in range(0, len(effects), CHUNK):
        shared = left[start : start + CHUNK] @ right
        sizes = np.repeat(effect_sizes[start : start + CHUNK], np.diff(shared.indptr)) + cause_sizes[shared.indices]
        scores = shared.data / np.sqrt(sizes - shared.data)
        kept = np.flatnonzero(scores > threshold)
        for i, row in enumerate(np.split(kept, np.searchsorted(kept, shared.indptr[1:-1])), start):
            row = row[shared.indices[row] != i]
            if len(row) > best:
                row = row[scores[row] >= np.partition(scores[row], -best)[-best]]
            row = row[np.lexsort((shared.indices[row], -scores[row]))[:best]]
            found += [
                (i, j, score) for j, score in zip(shared.indices[row].tolist(), scores[row].tolist(), strict=True)
            ]
    return found


def repeated(function, *arguments):
    seconds = []
    for _ in range(3):
        with timed() as took:
            result = function(*arguments)
        seconds.append(took.cpu)
    return result, seconds


def main(folder):
    effects, causes = term_sets(folder)
    limits = Settings().link_threshold, Settings().links_per_effect
    indexed, ours = repeated(join, effects, causes, *limits, range(len(effects)))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    multiplied, theirs = repeated(product_join, effects, causes, *limits)
    print(f"{len(effects):,} pairs, {len(indexed):,} links, the same both ways: {indexed == multiplied}")
    print(f"index {min(ours):.2f} s ({ours[0]:.2f} s the first time, with numba's start); SciPy {min(theirs):.2f} s")
    print(f"{min(theirs) / min(ours):.1f} times as fast; the process, extraction included, peaked at {peak:.0f} MB")
    return indexed != multiplied


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
