"""Concessions, which no label teaches: found by their markers and cut at the edges of the clause."""

import re
from collections.abc import Iterator
from itertools import islice

from causal_etl.extraction.pairs import CUES_A_SENTENCE
from causal_etl.extraction.pieces import Piece
from causal_etl.text import Document, Sentence

# のに is "although" after a past, a negative or a state; after a plain verb it is "in order to".
_MARKER = re.compile(
    "けれども?|(?:の)?にも(?:かか|関|拘)わ?らず|(?:(?<=[ただな])|(?<=ない))のに(?![対伴続加比合はも]|あわせ|ともな)"
    "|(?:(?<=いる|ある)|(?<=い))のに(?=[、，])"
)
_HINT = re.compile("けれど|のに|にも[か関拘]")  # found far faster than the marker itself
_BEFORE = re.compile(".*(?:[はが][、，]|によると[、，]?|「(?!.*」))", re.DOTALL)
_AFTER = re.compile("(?:[^「」]|「[^「」]*」)*?(?=」|と(?:いう|[いし]ている|話|述べ|発表|語)|$)")


def concessions(document: Document) -> Iterator[tuple[Piece, Piece, Piece]]:
    """What is conceded, the marker, and what holds all the same."""
    for sentences, text in ((document.title, document.article.title), (document.body, document.article.body)):
        for sentence in sentences if _HINT.search(text) else ():
            yield from _within(sentence) if _HINT.search(sentence.text) else ()


def _within(sentence: Sentence) -> Iterator[tuple[Piece, Piece, Piece]]:
    text = sentence.text
    for marker in islice(_MARKER.finditer(text), CUES_A_SENTENCE):
        before, after = _BEFORE.match(text, 0, marker.start()), _AFTER.match(text, marker.end())
        edges = (before.end() if before else 0, *marker.span(), after.end() if after else len(text))
        at = {end - sentence.start: n for n, end in enumerate([sentence.start, *sentence.ends])}
        if all(edge in at for edge in edges):
            start, first, stop, end = (at[edge] for edge in edges)
            cause, effect = Piece(sentence, start, first).trimmed(), Piece(sentence, stop, end).trimmed()
            if cause and effect and sentence.words[first].pos == "助詞":
                yield cause, Piece(sentence, first, stop), effect
