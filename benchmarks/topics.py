"""Topic quality on three corpora, beside gensim's defaults and the chain paper's Gibbs settings."""

import sys
import warnings

import numpy as np
import tomotopy
from gensim.corpora import Dictionary
from gensim.models import HdpModel

from benchmarks.common import corpus, timed
from causal_etl.pipeline.analysis import analyse
from causal_etl.settings import Settings
from causal_etl.text import get_tokenizer, noun_terms
from causal_etl.topics import TopicModel, fit_topics
from causal_etl.topics.model import training_sample

SEEDS = range(5)


def causal_sentences(articles):
    analyses = analyse([("", article["body"]) for article in articles], Settings())
    return [nouns for analysis in analyses for nouns in analysis.causal_sentences]


def first_nouns(article):
    return [noun for sentence in get_tokenizer().sentences(article["body"]) for noun in noun_terms(sentence.words)][
        :150
    ]


def gensim_defaults(documents, seed):
    documents = training_sample(documents, seed)
    dictionary = Dictionary(documents)
    model = HdpModel([dictionary.doc2bow(document) for document in documents], dictionary, random_state=seed)
    return TopicModel([dictionary[word] for word in range(len(dictionary))], model.get_topics(), documents)


def paper_gibbs(documents, seed):
    documents = training_sample(documents, seed)
    model = tomotopy.HDPModel(alpha=2.8, gamma=0.04, seed=seed)
    for document in documents:
        model.add_doc(document)
    with warnings.catch_warnings(action="ignore"):
        model.train(10, workers=1)
    live = [model.get_topic_word_dist(topic) for topic in range(model.k) if model.is_live_topic(topic)]
    return TopicModel(list(model.used_vocabs), np.array(live, dtype=float), documents)


def measure(fit, documents, seed):
    with timed() as took:
        topics = fit(documents, seed).topics
    words = [word for topic in topics for word in topic.words]
    return (
        len(topics),
        sum(topic.share * topic.coherence for topic in topics),
        sum(topic.share for topic in topics if topic.share >= 0.01),
        topics[0].share,
        len(set(words)) / len(words),
        took.cpu,
    )


def main(folder):
    corpora = {
        "March 2011": causal_sentences(a for a in corpus(folder, "watchers-2011") if a["published"] == "2011-03-25"),
        "Wikinews": causal_sentences(corpus(folder, "wikinews")[:1200]),
        "livedoor": [first_nouns(article) for article in corpus(folder, "livedoor")[::4]],
    }
    fits = {"ours": fit_topics, "gensim's defaults": gensim_defaults, "the paper's Gibbs": paper_gibbs}
    print("| corpus | model | topics | NPMI | covered | largest | distinct words | CPU s |")
    for name, documents in corpora.items():
        for model, fit in fits.items():
            count, *figures = np.mean([measure(fit, documents, seed) for seed in SEEDS], axis=0)
            print(
                f"| {name} | {model} | {count:.0f} |",
                " | ".join(f"{figure:.2f}" for figure in figures),
                "|",
                flush=True,
            )


if __name__ == "__main__":
    main(sys.argv[1])
