"""From three runs of words to a pair."""

from causal_etl.extraction.pieces import Piece
from causal_etl.extraction.qualities import direction, is_negated, modality
from causal_etl.records import Kind, Method, Pair, Span
from causal_etl.text import Word

CUES_A_SENTENCE = 12
"""No real sentence has more, and a made-up one must not give pairs by the square of its length."""

_NOUNS = ("名詞", "代名詞", "接頭辞", "接尾辞", "記号")
_PREDICATES = ("動詞", "形容詞", "助動詞")
_CLAUSE_NOUNS = frozenset("事 為 物 恐れ 可能 見通し 見込み 模様 予定 方針 他 影響 場合".split())
"""A clause before one of these is a statement; before any other noun it describes that noun, its real subject."""
_TIMES = frozenset("年 月 日 度 期 時 頃 週 今年 今月 今後 今回 現在 当初 最近 昨年".split())


def make_pair(
    article: str, method: Method, kind: Kind, confidence: float, cause: Piece, cue: Piece, effect: Piece
) -> Pair:
    written, subject = cue.sentence.span(cue.first, cue.stop), _subject(cause, cue, effect)
    return Pair(
        article,
        kind,
        written.text,
        confidence,
        modality(kind, cause, cue, effect),
        method,
        _span(cause),
        _span(effect, cue if effect.precedes(cue) and effect.stop == cue.first else None),
        cue_start=written.start if written.field == cause.sentence.field else None,
        subject=subject and subject.sentence.span(subject.first, subject.stop),
        omitted=effect.sentence is not cue.sentence and cause.sentence is cue.sentence,
    )


def _span(piece: Piece, verb: Piece | None = None) -> Span:
    """A cue that is the span's verb may give its direction: 利益|を押し上げた."""
    span = piece.sentence.span(piece.first, piece.stop)
    return Span(
        span.field, span.start, span.end, span.text, is_negated(piece), direction(piece) or (verb and direction(verb))
    )


def _subject(cause: Piece, cue: Piece, effect: Piece) -> Piece | None:
    """The noun phrase marked by は or が just before the cause, if the effect is a clause that lacks a subject."""
    words = cause.sentence.words
    if not (cause.precedes(effect) and cue.precedes(effect) and _wants_subject(cue, effect)):
        return None
    for at in range(cause.first - 1, 0, -1):
        if words[at].pos in _PREDICATES or words[at].surface in ("「", "『"):
            return None
        if _marks_subject(words, at) and (phrase := _noun_phrase(Piece(cause.sentence, 0, at))):
            return phrase
    return None


def _wants_subject(cue: Piece, effect: Piece) -> bool:
    words = effect.sentence.words
    if any(_marks_subject(words, at) for at in range(effect.first + 1, effect.stop)):
        return False
    if cue.words[-1].form.startswith("連体形") or cue.words[-1].surface == "の":
        return False
    following = words[effect.stop] if effect.stop < len(words) else None
    if words[effect.stop - 1].pos in _PREDICATES:
        return not following or following.pos not in _NOUNS or following.lemma in _CLAUSE_NOUNS
    return not following or following.surface not in ("を", "が", "は", "の")


def _marks_subject(words: list[Word], at: int) -> bool:
    marker = (words[at].surface, words[at].pos2) in (("は", "係助詞"), ("が", "格助詞"))
    return marker and (words[at - 1].pos in _NOUNS or words[at - 1].pos2 in ("括弧閉", "副助詞"))


def _noun_phrase(before: Piece) -> Piece | None:
    """The nouns at the end of a piece, joined by の, unless they name a time."""
    words, stop = before.words, before.stop
    if words[-1].surface in ("）", ")"):  # an age or a seat: 山田さん（５３）は
        stop = max((at for at, word in enumerate(words) if word.surface in ("（", "(")), default=0)
    first = stop
    while first and (words[first - 1].pos in _NOUNS or words[first - 1].surface in ("の", "・", "や", "など")):
        first -= 1
    while first < stop and words[first].pos == "助詞":
        first += 1
    if first == stop or words[first].pos == "接尾辞":
        return None
    if words[stop - 1].lemma in _TIMES | _CLAUSE_NOUNS or words[stop - 1].pos3 == "副詞可能":
        return None
    return Piece(before.sentence, first, stop)
