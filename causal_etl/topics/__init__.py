"""Topics of a window's causal sentences, by a hierarchical Dirichlet process."""

from causal_etl.topics.model import SpanTopic, TopicModel, fit_topics

__all__ = ["SpanTopic", "TopicModel", "fit_topics"]
