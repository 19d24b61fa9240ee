"""Concessions, which no label teaches: found by their markers and cut at the edges of the clause."""

import re
from collections.abc import Iterator

from causal_etl.extraction.pieces import Piece
from causal_etl.text import Sentence

# のに is "although" after a past, a negative or a state; after a plain verb it is "in order to".
_MARKER = re.compile(
    "けれども?|(?:の)?にも(?:かか|関|拘)わ?らず|(?<=[ただない])のに(?![対伴続加比合はも]|あわせ|ともな)|(?<=いる|ある)のに(?=[、，])"
)
_BEFORE = re.compile(".*(?:[はが][、，]|によると[、，]?|「(?!.*」))", re.DOTALL)
_AFTER = re.compile("(?:[^「」]|「[^「」]*」)*?(?=」|と(?:いう|[いし]ている|話|述べ|発表|語)|$)")
_MOST = 4


def concessions(sentence: Sentence) -> Iterator[tuple[Piece, Piece, Piece]]:
    """What is conceded, the marker, and what holds all the same."""
    text = sentence.text
    for marker, _ in zip(_MARKER.finditer(text), range(_MOST), strict=False):
        before, after = _BEFORE.match(text, 0, marker.start()), _AFTER.match(text, marker.end())
        edges = (before.end() if before else 0, *marker.span(), after.end() if after else len(text))
        at = {end - sentence.start: n for n, end in enumerate([sentence.start, *sentence.ends])}
        if all(edge in at for edge in edges):
            start, first, stop, end = (at[edge] for edge in edges)
            cause, effect = Piece(sentence, start, first).trimmed(), Piece(sentence, stop, end).trimmed()
            if cause and effect and sentence.words[first].pos == "助詞":
                yield cause, Piece(sentence, first, stop), effect
