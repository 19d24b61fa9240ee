"""Rebuild causal_etl/stories/model.json: python -m training.headline DATA_FOLDER

Nothing here sees the test part of the data folder's labels, or its articles.
"""

import sys
from bisect import bisect_left, bisect_right
from itertools import groupby, pairwise
from pathlib import Path

import msgspec
import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from benchmarks.common import read_lines
from causal_etl.records import Article, Pair, Span
from causal_etl.stories.classifier import SPLITTING_CLUES, Classifier, best_clues, clue_scores
from causal_etl.stories.descriptions import clauses
from causal_etl.stories.headline import matrix
from causal_etl.stories.model import PATH, Model
from causal_etl.stories.roles import probability
from causal_etl.stories.signs import Headline, explains
from causal_etl.stories.sketches import terms
from causal_etl.stories.titles import read_subject, title_parts
from causal_etl.stories.vectors import Frequencies
from causal_etl.text import get_tokenizer
from training.extractor_data import articles, reference_labels, without_test_part

LABELS = Path(__file__).parents[1] / "labels"
RIDGE = 0.3
LEAST_WEIGHT = 0.15


def cut_descriptions(document, labels):
    """The paper's training set: each cause with its cue, and the rest of the body cut at punctuation.

    Gives the words of each, and the labels whose cause it is: none for the rest. An optional cause is neither.
    """
    reasons = [label for label in labels if label["kind"] == "reason" and label["cause"]["field"] == "body"]
    for sentence in document.body:
        causes, taken = {}, set()
        for label in reasons:
            start, end = _with_cue(label)
            if sentence.start < end <= sentence.end:
                first, stop = bisect_right(sentence.ends, start), bisect_left(sentence.ends, end) + 1
                taken.update(range(first, stop))
                if not label.get("optional"):
                    causes.setdefault((first, stop), []).append(label)
        for (first, stop), own in causes.items():
            words = sentence.words[first:stop]
            yield words[: max(end for _, end in clauses(words))], own  # some cues take in their comma
        for is_taken, run in groupby(range(len(sentence.words)), taken.__contains__):
            words = [sentence.words[at] for at in run]
            yield from ((words[first:stop], []) for first, stop in clauses(words) if not is_taken)


def _with_cue(label):
    cause, cue = label["cause"], label.get("cue")
    follows = cue and cue["field"] == "body" and cue["start"] == cause["end"]
    return cause["start"], cue["end"] if follows else cause["end"]


def train_classifier(descriptions):
    causes, others = ([words for words, own in descriptions if bool(own) == wanted] for wanted in (True, False))
    return Classifier.train(causes, others)


def title_clues(news):
    causes, others = [], []
    for row in (row for path in sorted((LABELS / "titles").glob("*.jsonl")) for row in read_lines(path)):
        title = row["title"] if "title" in row else news[row["id"]].title
        for part, tail in title_parts(get_tokenizer().document(Article("", "", title))):
            (causes if any(end == part.end for _, end in row["causes"]) else others).append(tail)
    return best_clues(clue_scores(causes, others, tail=1), SPLITTING_CLUES)


def as_pair(article, label):
    def span(stretch):
        field, start, end = stretch["field"], stretch["start"], stretch["end"]
        return Span(field, start, end, getattr(article, field)[start:end])

    cue = span(label["cue"]).text if label.get("cue") else ""
    cause, effect = span(label["cause"]), span(label["effect"])
    return Pair(
        article.id, label["kind"], cue, 1, "fact", "learned", cause, effect, omitted=label.get("omitted", False)
    )


def role_examples(documents, labels, clues, frequencies):
    """Signs and answers for "the effect is the subject", then for "the cause is the subject"."""
    asked = {}
    for row in read_lines(LABELS / "stories" / "subject-as-cause.jsonl"):
        asked.setdefault(row["id"], []).append((as_pair(documents[row["id"]].article, row["pair"]), row["subject"]))
    of_effects, of_causes = [], []
    for key, own in labels.items():
        if subject := read_subject(documents[key], clues, keep_settings=True):
            pairs = [as_pair(documents[key].article, label) for label in own]
            of_cause = asked.get(key, [])
            headline = Headline(documents[key], subject, frequencies, pairs + [pair for pair, _ in of_cause])
            of_effects += [
                (headline.signs(pair, pair.effect, pair.cause), label.get("headline", False))
                for pair, label in zip(pairs, own, strict=True)
                if explains(pair) and pair.cause.field == pair.effect.field == "body"
            ]
            of_causes += [(headline.signs(pair, pair.cause, pair.effect), answer) for pair, answer in of_cause]
    return of_effects, of_causes


def logistic_weights(examples):
    """With a ridge penalty. Weights too small to matter are left out."""
    names = dict.fromkeys(name for signs, _ in examples for name in signs)
    x, y = matrix([signs for signs, _ in examples]), np.array([answer for _, answer in examples], dtype=float)

    def loss(weights):
        z = x @ weights
        value = np.logaddexp(0, z).sum() - y @ z + RIDGE * weights @ weights / 2
        return value, x.T @ (expit(z) - y) + RIDGE * weights

    weights = minimize(loss, np.zeros(len(names)), jac=True, method="L-BFGS-B", options={"ftol": 1e-12}).x
    return {name: round(w, 2) for name, w in zip(names, weights.tolist(), strict=True) if abs(w) >= LEAST_WEIGHT}


def cross_validation(examples, folds=5):
    """Precision and recall at 0.5. The folds are runs of examples, which come in order of article."""
    found, answers = [], np.array([answer for _, answer in examples])
    for first, stop in pairwise(len(examples) * fold // folds for fold in range(folds + 1)):
        weights = logistic_weights(examples[:first] + examples[stop:])
        found += [probability(signs, weights) > 0.5 for signs, _ in examples[first:stop]]
    right = answers[found].sum()
    return f"precision {right / sum(found):.2f}, recall {right / answers.sum():.2f} on {len(examples):,} pairs"


def training_set(folder):
    texts = without_test_part(folder, "wikinews") | articles(folder, "written")
    rows = reference_labels(folder, "wikinews", test=False)
    rows += [row for name in ("wikinews", "written") for row in read_lines(LABELS / "pairs" / f"{name}.jsonl")]
    documents = {key: get_tokenizer().document(article) for key, article in texts.items()}
    return documents, {row["id"]: row["pairs"] for row in rows if row["id"] in documents}


def main(folder):
    documents, labels = training_set(folder)
    descriptions = [each for key in labels for each in cut_descriptions(documents[key], labels[key])]
    clues = title_clues({key: document.article for key, document in documents.items()})
    by_article = Frequencies.of([list(terms(document.title + document.body)) for document in documents.values()])
    examples = role_examples(documents, labels, clues, by_article)
    model = Model(
        clues,
        train_classifier(descriptions),
        *map(logistic_weights, examples),
        Frequencies.of([[word.base for word in words] for words, _ in descriptions]),
        by_article,
    )
    PATH.write_bytes(msgspec.json.encode(model) + b"\n")
    print(f"{PATH.name}: {len(labels):,} articles, {len(descriptions):,} descriptions")
    print("Title clues:", *clues, "\nBody clues:", *list(model.classifier.clues)[:SPLITTING_CLUES])
    for role, own in zip(("effect", "cause"), examples, strict=True):
        print(f"The {role} is the subject, in five folds: {cross_validation(own)}")


if __name__ == "__main__":
    main(sys.argv[1])
