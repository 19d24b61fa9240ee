from datetime import date

import pytest

from causal_etl.linking import Claim, read_span
from causal_etl.records import Pair, Span, digest


def make_claim(cause, effect, article=None, *, day=11, at=0, kind="reason", modality="fact", before=""):
    """A claim from the sentence `before` + cause + ため + effect, which starts at offset `at` of its article."""
    article = article or digest(cause, effect, day)
    start = at + len(before)
    spans = Span("body", start, start + len(cause), cause)
    result = Span("body", spans.end + 2, spans.end + 2 + len(effect), effect)
    return Claim(
        id=f"{cause}>{effect}@{article}",
        day=date(2024, 1, day),
        article_id=article,
        source="test",
        pair=Pair(article, kind, "ため", 0.95, modality, "learned", spans, result),
        sentence=f"{before}{cause}ため{effect}",
        cause=read_span(cause),
        effect=read_span(effect),
    )


@pytest.fixture
def claim():
    return make_claim
