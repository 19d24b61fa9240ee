"""The headline paper's tables 2, 3, 5, 9 and 10 on labelled Wikinews, and its figures 3 and 4.

python -m benchmarks.headline_paper DATA_FOLDER
"""

import re
import sys
from collections import defaultdict
from itertools import combinations
from pathlib import Path
from statistics import mean

import numpy as np

from benchmarks.common import corpus, read_lines
from benchmarks.stories import as_article, as_items, listed_stories
from causal_etl.linking import read_span
from causal_etl.records import Article
from causal_etl.stories.clusters import cluster_readings
from causal_etl.stories.headline import cluster, s_scores
from causal_etl.stories.model import shipped
from causal_etl.stories.titles import read_subject
from causal_etl.stories.vectors import Frequencies, dot, unit
from causal_etl.text import get_tokenizer
from training.headline import cut_descriptions, train_classifier

FOLDS = 10
THETAS = [tenths / 10 for tenths in range(1, 10)]


def related_sets(folder, labels):
    """The labelled articles' descriptions, by story."""
    articles = [as_article(row) for row in corpus(folder, "wikinews") if row["id"] in labels]
    story_of = {
        key: min(story.reports) for story in listed_stories(as_items(articles, extract=False)) for key in story.reports
    }
    sets = defaultdict(list)
    for article in articles:
        sets[story_of[article.id]] += cut_descriptions(get_tokenizer().document(article), labels[article.id])
    return [sets[key] for key in sorted(sets)]


def bases(words):
    return [word.base for word in words]


def hypotheses(labels):
    reasons = [p for pairs in labels.values() for p in pairs if p["kind"] == "reason" and not p.get("optional")]
    for table, flag in ((2, "headline"), (9, "omitted")):
        print(f"Table {table}: {mean(p.get(flag, False) for p in reasons):.2f} of {len(reasons)} pairs are `{flag}`")


def similarities(sets, frequencies):
    means = defaultdict(list)
    for descriptions in sets:
        vectors = [(unit(frequencies.tfidf(bases(words))), bool(own)) for words, own in descriptions]
        cosines = defaultdict(list)
        for (one, one_is_cause), (other, other_is_cause) in combinations(vectors, 2):
            for name in (("other – other", "cause – other", "cause – cause")[one_is_cause + other_is_cause], "all"):
                cosines[name].append(dot(one, other))
        for name, values in cosines.items():
            means[name].append(mean(values))
    print("Table 3: mean cosine")
    for name in sorted(means):
        print(f"  {name:14} {mean(means[name]):.3f}")


def cross_validate(sets, frequencies):
    """Each description's p-score and s-score, from a classifier that saw none of its story."""
    p_scores, spread = [], []
    classifiers = [
        train_classifier([each for at, story in enumerate(sets) if at % FOLDS != fold for each in story])
        for fold in range(FOLDS)
    ]
    for at, story in enumerate(sets):
        scores = [classifiers[at % FOLDS].p_score(words) for words, _ in story]
        p_scores += scores
        spread += s_scores([frequencies.tfidf(bases(words)) for words, _ in story], scores)
    return np.array(p_scores), np.array(spread)


def classification(sets, both):
    owners = [own for story in sets for _, own in story]
    cause = np.array(list(map(bool, owners)))
    omitted, headline = (
        np.array([any(p.get(flag) for p in own) for own in owners]) for flag in ("omitted", "headline")
    )
    print(f"Table 4: {cause.sum()} causes, {(~cause).sum()} others, {len(sets)} related sets")
    print("Table 5: θ, then precision and recall by p-score, and by s-score")
    for theta in THETAS:
        print(f"  {theta}", *(f"{cause[s > theta].mean():.2f} {(s[cause] > theta).mean():.2f} " for s in both))
    for name, scores in zip(("p-score", "s-score"), both, strict=True):
        ranked = cause[np.argsort(-scores, kind="stable")]
        precision = ranked.cumsum() / np.arange(1, len(ranked) + 1)
        recalls = [f"{ranked.cumsum()[precision >= least].max() / cause.sum():.2f}" for least in (0.7, 0.8, 0.9)]
        print(
            f"  {name}: average precision {precision[ranked].mean():.3f}; recall at precision 0.7, 0.8, 0.9:", *recalls
        )
    print(f"Table 10: θ, then recall of the {omitted.sum()} causes with an unsaid effect, and effect = subject")
    for theta in THETAS:
        found = [omitted & (scores > theta) for scores in both]
        print(
            f"  {theta}", *(f"{f.sum() / omitted.sum():.2f} {headline[f].sum() / max(f.sum(), 1):.2f} " for f in found)
        )


def bullets(text):
    """The items of a boxed list, whose lines the PDF has broken."""
    return [re.sub(r"\s*\n\s*", "", item.split("\ufffd")[0]).strip() for item in text.split("•")[1:]]


def figures(folder):
    paper = re.sub(
        "[\x00-\x08\x0b-\x1f]", "\ufffd", (Path(folder) / "papers" / "headline-paper.txt").read_text("utf-8")
    )
    print("Figure 3: the parts dropped from each title")
    for title in bullets(paper[paper.index("\n表 10") : paper.index("\n図 3")]):
        subject = read_subject(get_tokenizer().document(Article("", "", title)), shipped().title_clues)
        print(f"  {title}  ✂", *(part.text for part in subject.causes))
    boxes = re.split(r"\nクラスタ \d\ufffd", paper[paper.index("\n図 3") : paper.index("\n図 4")])[1:]
    numbers, texts = zip(*[(n, text) for n, box in enumerate(boxes, 1) for text in bullets(box)], strict=True)
    vectors = [shipped().descriptions.tfidf(bases(get_tokenizer().words(text))) for text in texts]
    print(f"Figure 4: {len(texts)} descriptions, each shown as the number of its cluster in the paper")
    for name, clusters in (
        ("headline", cluster(vectors)),
        ("default", cluster_readings([(text, read_span(text)) for text in texts])),
    ):
        print(f"  {name:9}", sorted(sorted(numbers[at] for at in members) for members in clusters))


def main(folder):
    labels = {row["id"]: row["pairs"] for row in read_lines(Path(folder) / "labels" / "wikinews.jsonl.gz")}
    sets = related_sets(folder, labels)
    frequencies = Frequencies.of([bases(words) for story in sets for words, _ in story])
    hypotheses(labels)
    similarities(sets, frequencies)
    classification(sets, cross_validate(sets, frequencies))
    figures(folder)


if __name__ == "__main__":
    main(sys.argv[1])
