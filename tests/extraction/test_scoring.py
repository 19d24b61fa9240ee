import pytest

from causal_etl.extraction.labels import Label, Stretch
from causal_etl.extraction.scoring import score
from causal_etl.records import Pair, Span

LABEL = Label(Stretch(0, 10), Stretch(20, 30))


def pair(cause=(0, 10), effect=(20, 30), kind="reason", fields=("body", "body")):
    return Pair("a", kind, "", 1, "fact", "learned", Span(fields[0], *cause, ""), Span(fields[1], *effect, ""))


@pytest.mark.parametrize(
    ("pairs", "label", "expected"),
    [
        ([pair()], LABEL, (1, 1, 1)),
        ([pair(effect=(20, 25))], LABEL, (1, 0, 1)),
        ([pair(effect=(20, 23))], LABEL, (0, 0, 1)),
        ([pair(), pair()], LABEL, (2 / 3, 2 / 3, 2 / 3)),
        ([pair(), pair(kind="concession"), pair(fields=("title", "title"))], LABEL, (1, 1, 1)),
        ([pair(fields=("body", "title"))], LABEL, (0, 0, 1)),
        ([pair(fields=("body", "title"))], Label(Stretch(0, 10), Stretch(50, 60), headline=True), (1, 1, 1)),
    ],
)
def test_loose_tight_and_cause_f1(pairs, label, expected):
    assert [figures["f1"] for figures in score([(pairs, [label])]).values()] == pytest.approx(expected)


def test_an_optional_label_counts_neither_way():
    optional = Label(Stretch(40, 50), Stretch(60, 70), optional=True)
    for pairs in ([pair()], [pair(), pair((40, 50), (60, 70))]):
        assert score([(pairs, [LABEL, optional])])["loose"]["f1"] == 1
