"""Topics of a window's causal sentences, by a hierarchical Dirichlet process."""

from causal_etl.topics.model import TopicModel, fit_topics

__all__ = ["TopicModel", "fit_topics"]
