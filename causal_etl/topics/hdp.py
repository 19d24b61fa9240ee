"""gensim's HDP, started from a short Gibbs run.

From its own random start, gensim's variational HDP gives noise on texts as short as sentences.
"""

import warnings
from collections import Counter
from collections.abc import Sequence

import numpy as np
import tomotopy
from gensim.corpora import Dictionary
from gensim.matutils import dirichlet_expectation
from gensim.models import HdpModel
from numpy.typing import NDArray

_GIBBS = {"alpha": 0.05, "gamma": 1.0, "initial_k": 25}
_GIBBS_ITERATIONS = 60
_LIVE_SHARE = 0.007
_LIVE_DOCUMENTS = 4


def fit_hdp(documents: Sequence[Sequence[str]], seed: int) -> tuple[list[str], NDArray[np.float64]]:
    """The vocabulary, and each topic's distribution over it."""
    dictionary = Dictionary(documents)
    corpus = [dictionary.doc2bow(document) for document in documents]
    counts = _gibbs_counts(documents, dictionary, seed)
    model = HdpModel(None, dictionary, T=len(counts), K=min(4, len(counts)), tau=64, kappa=0.7, random_state=seed)
    model.m_lambda = counts + 0.01
    model.m_lambda_sum = model.m_lambda.sum(axis=1)
    model.m_Elogbeta = dirichlet_expectation(model.m_eta + model.m_lambda)
    model.m_D = len(corpus)
    with np.errstate(invalid="ignore"):  # its test of convergence divides 0 by 0 when there is one topic
        model.update(corpus)
    model.update_expectations()
    return [dictionary[word] for word in range(len(dictionary))], model.get_topics()


def _gibbs_counts(documents: Sequence[Sequence[str]], dictionary: Dictionary, seed: int) -> NDArray[np.float64]:
    """Word counts of each topic that leads enough documents to count as alive."""
    sampler = tomotopy.HDPModel(**_GIBBS, seed=seed)
    for document in documents:
        sampler.add_doc(document)
    with warnings.catch_warnings(action="ignore"):
        sampler.train(_GIBBS_ITERATIONS, workers=1)
    counts = np.zeros((sampler.k, len(dictionary)))
    leads: Counter[int] = Counter()
    for document, sampled in zip(documents, sampler.docs, strict=True):
        np.add.at(counts, (sampled.topics, dictionary.doc2idx(document)), 1)
        leads[int(np.bincount(sampled.topics).argmax())] += 1
    least = min(max(_LIVE_DOCUMENTS, _LIVE_SHARE * len(documents)), max(leads.values()))
    return counts[[topic for topic, led in leads.most_common() if led >= least]]
