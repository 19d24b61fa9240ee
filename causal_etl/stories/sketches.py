"""Reduce an article to what grouping compares."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import chain
from math import log
from operator import itemgetter
from zlib import crc32

from causal_etl.linking import aliases
from causal_etl.stories.records import Sketch
from causal_etl.stories.vectors import Frequencies, unit
from causal_etl.text import Document, Sentence, Word, content_terms, fold

OPENING = 8
"""Sentences. News puts its event first; further down come background, links and boilerplate."""
TERMS = 32
SHORTEST_UNTITLED = 300
"""Characters. A shorter text with no title is a comment, and two comments on one topic are no story."""

# A column's name says nothing of the story: 【速報】, 〔外為〕.
_TAG = re.compile(r"^\s*[【〔［\[＜<][^】〕］\]＞>]{1,16}[】〕］\]＞>]|[【〔［\[][^】〕］\]]{1,16}[】〕］\]]\s*$")
_DIGITS = str.maketrans("一二三四五六七八九", "123456789")
_NUMBER = r"([\d十]++)"
_SERIALS = {
    "part": re.compile(rf"(?:第|vol\.? ?|part ?|その|#){_NUMBER}(?![号日原])"),
    "model": re.compile(r"(?<![a-z\d])([a-z]{1,3}-\d+[a-z]*|\d{3}[a-z]{1,2})(?![a-z\d])(?<![kcm]m)(?<![kgmt][gb])"),
    **{counted: re.compile(_NUMBER + counted) for counted in ("号機", "号(?!機)", "日目", "回戦", "kg級")},
}
_FOREIGN = re.compile("[a-zァ-ー]{3,}")
_NO_LETTER = re.compile(r"\W+")
_DATELINE = re.compile(r"(?<!\d)(\d\d?)日(?![間目ぶ連続])")


def sketch(document: Document, frequencies: Frequencies) -> Sketch:
    opening = document.body[:OPENING]
    hashes = [crc32(_letters(sentence).encode(errors="replace")) for sentence in opening]
    if not document.title and len(document.article.body) < SHORTEST_UNTITLED:
        return Sketch({}, {}, "", [], {}, "", hashes)
    title_words = _title_words(document)
    title = dict.fromkeys(map(term_of, title_words))
    folded = fold(document.article.title).translate(_DIGITS)
    idf = frequencies.idf
    counts = Counter(terms(opening[:1] + opening))  # the lead counts twice
    weights = {term: (1 + log(count)) * idf(term) for term, count in counts.items()}
    weights |= {term: weights.get(term, 0) + idf(term) for term in title}
    kept = unit(dict(sorted(weights.items(), key=itemgetter(1), reverse=True)[:TERMS]))
    total = sum(map(idf, title))
    dateline = _DATELINE.search(fold(opening[0].text)) if opening else None
    return Sketch(
        title={term: round(idf(term) / total, 3) for term in title},
        terms={term: round(weight, 3) for term, weight in kept.items()},
        mentions=" ".join(weights),
        names=[term_of(word) for word in title_words if _is_name(word, frequencies)],
        serials={counted: found for counted, serial in _SERIALS.items() if (found := serial.findall(folded))},
        dateline=dateline[1] if dateline else "",
        sentences=hashes,
    )


def terms(sentences: Iterable[Sentence]) -> Iterator[str]:
    return filter(None, map(term_of, chain.from_iterable(sentence.words for sentence in sentences)))


@lru_cache(maxsize=1 << 16)
def term_of(word: Word) -> str:
    """A content word in the spelling that labels use, or an empty string."""
    if not content_terms([word]) or word.pos2 == "非自立可能" or word.pos3 == "助数詞可能":
        return ""
    return aliases().get(word.base, word.base)


def _title_words(document: Document) -> list[Word]:
    """The content words outside the title's tags, or inside them if it has no others."""
    tags = [range(*tag.span()) for tag in _TAG.finditer(document.article.title)]
    placed = [(word, end) for s in document.title for word, end in zip(s.words, s.ends, strict=True) if term_of(word)]
    return [word for word, end in placed if not any(end - 1 in tag for tag in tags)] or [word for word, _ in placed]


def _is_name(word: Word, frequencies: Frequencies) -> bool:
    """MeCab knows few brands, but an unfamiliar word in Latin letters or katakana is nearly always one."""
    foreign = bool(_FOREIGN.fullmatch(word.base))
    return word.pos2 == "固有名詞" or (foreign and (word.base.isascii() or word.base not in frequencies.holding))


def _letters(sentence: Sentence) -> str:
    return fold(_NO_LETTER.sub("", sentence.text))
