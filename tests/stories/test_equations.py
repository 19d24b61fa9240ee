"""The headline paper's equations, each against a value worked out on paper."""

from math import exp, factorial, log

import numpy as np
import pytest
from pytest import approx

from causal_etl.stories.classifier import Classifier, best_clues, clue_scores, replaced
from causal_etl.stories.headline import cluster, entropy, s_scores
from causal_etl.stories.vectors import Frequencies, dot, unit
from causal_etl.text import Word


def words(text):
    """A capital letter is a noun, and a small one a particle."""
    return [Word(each, "N" if each.isupper() else "P", "", "", "", "", each, each, 1) for each in text]


# The tails are AxB, CxB and DEx, then AyB, CyD, EyF, GHx and I. Replaced with x and b as clues:
# N x b, N x b, N N x, then N P b, N P N, N P N, N N x, N.
CAUSES = list(map(words, ["zzAxB", "CxB", "yDEx"]))
OTHERS = list(map(words, ["xAyB", "CyD", "EyF", "GHx", "I"]))
CLASSIFIER = Classifier.train(CAUSES, OTHERS, clue_count=2)


def test_1_only_the_last_three_words_count():
    assert set(clue_scores(CAUSES, OTHERS)) == set("abcdefghixy")
    assert replaced(words("I"), "") == ["<N>"]


@pytest.mark.parametrize(
    ("word", "score"),
    [("x", 4 / (4 + 8 / 3)), ("b", 3 / (3 + 8 / 3)), ("y", 1 / (3 + 8 / 3)), ("i", 1 / (1 + 8 / 3))],
)
def test_2_clue_score(word, score):
    assert clue_scores(CAUSES, OTHERS)[word] == approx(score)


def test_2_counts_a_repeated_word_once():
    assert clue_scores([words("xx")], [words("y")]) == approx({"x": 2 / 3, "y": 1 / 3})


def test_3_4_12_a_word_that_is_no_clue_becomes_its_part_of_speech():
    assert best_clues(clue_scores(CAUSES, OTHERS), 2) == list(CLASSIFIER.clues) == ["x", "b"]
    assert replaced(words("BAyx"), CLASSIFIER.clues) == ["<N>", "<P>", "x"]


def test_5_8_word_probabilities():
    assert CLASSIFIER.cause.words == approx({"<N>": 5 / 13, "x": 4 / 13, "b": 3 / 13})
    assert CLASSIFIER.cause.unseen == approx(1 / 13)
    assert CLASSIFIER.other.words == approx({"<N>": 9 / 17, "<P>": 4 / 17, "b": 2 / 17, "x": 2 / 17})


def test_5_9_priors():
    assert (CLASSIFIER.cause.prior, CLASSIFIER.other.prior) == approx((4 / 10, 6 / 10))


def test_6_the_probabilities_of_all_descriptions_of_one_length_sum_to_one():
    """They would not by equation 8 as printed."""
    vocabulary = ["<N>", "<P>", "x", "b"]
    bags = {tuple(sorted((one, other))) for one in vocabulary for other in vocabulary}
    for model in (CLASSIFIER.cause, CLASSIFIER.other):
        ways = {bag: factorial(2) / factorial(bag.count(bag[0])) for bag in bags}
        assert sum(ways[bag] * exp(model.log_q(list(bag))) / model.prior for bag in bags) == approx(1)


def test_7_the_parameters_maximise_the_posterior_under_a_dirichlet_prior():
    grid = np.linspace(0.001, 0.999, 999)
    posterior = grid**3 * (1 - grid) ** 5 * grid ** (2 - 1) * (1 - grid) ** (2 - 1)
    assert CLASSIFIER.cause.prior == approx(grid[posterior.argmax()])

    counts = np.array([4, 0, 3, 2])
    fitted = np.array([CLASSIFIER.cause.words.get(w, CLASSIFIER.cause.unseen) for w in ("<N>", "<P>", "x", "b")])
    rivals = np.random.default_rng(0).dirichlet(counts + 2, 5000)
    assert (rivals ** (counts + 1)).prod(axis=1).max() < (fitted ** (counts + 1)).prod()


def test_11_13_q_is_the_prior_times_each_word():
    assert CLASSIFIER.cause.log_q(["<N>", "<N>", "x"]) == approx(log(0.4 * 100 / 2197))


def test_10_14_p_score():
    # q(C) = 0.4 · 5·4·3 / 13³ = 0.010924 and q(¬C) = 0.6 · 9·2·2 / 17³ = 0.0043965.
    assert CLASSIFIER.p_score(words("yyQxB")) == approx(0.71303, abs=1e-5)
    swapped = Classifier(CLASSIFIER.clues, CLASSIFIER.other, CLASSIFIER.cause)
    assert swapped.p_score(words("yyQxB")) == approx(0.28697, abs=1e-5)


def test_16_tfidf():
    frequencies = Frequencies.of(["aab", "ab", "ac", "ad"])
    assert frequencies.tfidf("abbc") == approx({"a": 0, "b": 1.38629, "c": 1.38629}, abs=1e-5)


def test_15_cosine():
    assert dot(unit({"a": 3, "b": 4}), unit({"b": 12, "c": 5})) == approx(48 / 65)


def test_18_mu_is_the_positive_entropy():
    assert entropy(np.array([0, 0.25, 0.5, 1])) == approx([0, 0.81128, 1, 0], abs=1e-5)


def test_17_s_score():
    # The similarities are 0.6 (first and second), 0.8 (first and third) and 0.
    vectors = [{"a": 3, "b": 4}, {"a": 2}, {"b": 7}]
    # First: μ = 1, so (0.6·0.75 + 0.8·1) / (1 · 1.25). Second: 0.18872·0.75 + 0.81128 · 0.3 / (0.6 · √1.25).
    assert s_scores(vectors, [0.5, 0.75, 1]) == approx([1, 0.50436, 1], abs=1e-5)


def test_17_a_description_like_no_other_gains_nothing():
    assert s_scores([{"a": 1}], [0.25]) == approx([0.04718], abs=1e-5)
    assert s_scores([], []) == []


def test_17_is_the_same_in_blocks(monkeypatch):
    vectors, scores = [{"a": 1, str(n % 3): n} for n in range(7)], [n / 8 for n in range(1, 8)]
    whole = s_scores(vectors, scores)
    monkeypatch.setattr("causal_etl.stories.headline._BLOCK_CELLS", 21)
    assert s_scores(vectors, scores) == approx(whole)


@pytest.mark.parametrize(("shared", "clusters"), [(0.11, [[0, 1]]), (0.09, [[0], [1]])])
def test_clusters_join_from_a_cosine_of_one_tenth(shared, clusters):
    assert cluster([{"a": 1}, {"a": shared, "b": (1 - shared**2) ** 0.5}]) == clusters


def test_a_merged_cluster_is_the_plain_mean_of_two_whatever_their_sizes():
    # The first three merge, then the fourth, into (1, 0.5): its cosine with the last is 0.5/√1.25/√17 = 0.108.
    # Weighted by size it would be (1, 0.25), and the cosine 0.059.
    vectors = [{"a": 1}] * 3 + [{"a": 1, "b": 1}, {"b": 1, "c": 4}]
    assert list(map(sorted, cluster(vectors))) == [[0, 1, 2, 3, 4]]
