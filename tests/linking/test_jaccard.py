import random
import subprocess
import sys
from importlib import import_module

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from causal_etl.linking import jaccard, jaccard_prime
from causal_etl.linking.jaccard import join


def brute_force(effects, causes, threshold, best, sentences):
    found = []
    for i, effect in enumerate(effects):
        ranked = sorted(
            (-jaccard_prime(effect, cause), j) for j, cause in enumerate(causes) if sentences[i] != sentences[j]
        )
        found += [(i, j, -score) for score, j in ranked[:best] if -score > threshold]
    return found


def test_the_formulas():
    effect, cause = set("abc"), set("bcd")
    assert (jaccard(effect, cause), jaccard_prime(effect, cause)) == (0.5, 1.0)
    assert jaccard_prime(set("abcd"), set("abcd")) == 2
    assert jaccard(set(), set()) == jaccard_prime(set(), set()) == 0


spans = st.frozensets(st.sampled_from("abcdefghij"), max_size=7)


@settings(deadline=None, max_examples=300)
@given(
    st.lists(st.tuples(spans, spans, st.integers(0, 12)), max_size=25),
    st.sampled_from([0.1, 0.5, 0.7, 1.0, 1.5]),
    st.integers(1, 30),
)
def test_the_join_equals_brute_force(pairs, threshold, best):
    effects, causes, sentences = ([pair[column] for pair in pairs] for column in range(3))
    assert join(effects, causes, threshold, best, sentences) == brute_force(effects, causes, threshold, best, sentences)


@pytest.mark.parametrize("compiled_from", [0, 10_000], ids=["compiled", "interpreted"])
def test_the_join_equals_brute_force_with_more_words_than_bits(monkeypatch, compiled_from):
    monkeypatch.setattr(import_module("causal_etl.linking.jaccard"), "COMPILED_FROM", compiled_from)
    draw, words = random.Random(0), [str(number) for number in range(300)]
    weights = [1 / (rank + 5) for rank in range(len(words))]
    effects, causes = ([set(draw.choices(words, weights, k=draw.randrange(40))) for _ in range(400)] for _ in range(2))
    expected = brute_force(effects, causes, 0.7, 5, range(400))
    assert len(expected) > 1000
    assert join(effects, causes, 0.7, 5, range(400)) == expected


def test_a_small_window_never_loads_numba():
    code = "import sys; from causal_etl.linking.jaccard import join; assert join(['ab'], ['ab'], 0.7, 5)\n"
    subprocess.run([sys.executable, "-c", code + "assert 'numba' not in sys.modules"], check=True)
