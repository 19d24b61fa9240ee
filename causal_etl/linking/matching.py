"""Does this effect name the same event as that cause?"""

from causal_etl.linking.jaccard import jaccard
from causal_etl.linking.reading import read_span


def same_event(effect: str, cause: str) -> float:
    """From 0 to 1. From 0.5 the two count as one event."""
    return jaccard(set(read_span(effect).terms), set(read_span(cause).terms))
