"""A second reading of a phrase that names no event as it stands."""

import threading

_reading = threading.Lock()  # the server's threads share one MeCab tagger


def as_label(phrase: str) -> str | None:
    """SQL cannot tell that 来客数が減っている is 来客数の減少; the reader of spans can."""
    from causal_etl.linking import read_span

    with _reading:
        events = read_span(phrase).events
    return events[0].label if len(events) == 1 else None
