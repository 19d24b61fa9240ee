"""Evidence as the page shows it. Sentences are cut into marked pieces here, where an offset counts code points."""

from collections.abc import Iterator, Mapping
from itertools import groupby

from causal_etl.records import TOKYO
from causal_etl.store.database import Row

Piece = tuple[str, str]
"""A role (cause, cue, effect, subject, or "" for the rest) and its text."""

_LONGEST_PIECE = 240
_LONGEST_URL = 2000


def clipped(text: str) -> str:
    half = _LONGEST_PIECE // 2
    return text if len(text) <= _LONGEST_PIECE else f"{text[:half]} … {text[-half:]}"


def pieces(sentence: str, spans: Mapping[str, tuple[int, str]]) -> list[Piece]:
    """`spans` gives each role's start and text; a later one wins an overlap. One that lies elsewhere is appended."""
    roles = [""] * len(sentence)
    elsewhere: list[Piece] = []
    for role, (start, text) in spans.items():
        if start >= 0 and sentence.startswith(text, start):
            roles[start : start + len(text)] = [role] * len(text)
        else:
            elsewhere += [("", " … "), (role, text)]
    runs = groupby(zip(roles, sentence, strict=True), key=lambda marked: marked[0])
    cut = [(role, "".join(character for _, character in run)) for role, run in runs]
    return [(role, clipped(text)) for role, text in cut + elsewhere]


def quote_pair(row: Row) -> Row:
    """A row of `evidence`, or of `chain_evidence`, which has no offsets."""
    if "sentence_start" in row:
        return _quote(row, pieces(row["sentence"], dict(_spans(row))))
    return quote_texts(row, {"cause": row["cause_text"], "effect": row["effect_text"]})


def quote_texts(row: Row, texts: Mapping[str, str]) -> Row:
    """Marks the texts where the row's sentence first holds them."""
    spans = {role: (row["sentence"].find(text), text) for role, text in texts.items()}
    return _quote(row, pieces(row["sentence"], spans))


def _spans(pair: Row) -> Iterator[tuple[str, tuple[int, str]]]:
    for role in ("subject", "effect", "cause"):
        # The sentence is the cause's, and the subject shares the effect's field.
        beside = role == "cause" or pair["effect_field"] == pair["cause_field"]
        if text := pair[f"{role}_text"]:
            yield role, (pair[f"{role}_start"] - pair["sentence_start"] if beside else -1, text)
    if pair["cue_start"] is not None:
        yield "cue", (pair["cue_start"] - pair["sentence_start"], pair["cue"])


def _quote(row: Row, marked: list[Piece]) -> Row:
    confidence = row.get("confidence")
    quote = {"pieces": marked, "kind": row["kind"], "modality": row["modality"], **origin(row)}
    return quote if confidence is None else quote | {"confidence": round(confidence, 2)}


def origin(row: Row) -> Row:
    """An article's outlet, title, note, day and link, without what it lacks. Only a web address becomes a link."""
    found = {name: clipped(row[name]) for name in ("source", "title", "note") if row.get(name)}
    if time := row.get("published_at"):
        found["day"] = time.astimezone(TOKYO).date().isoformat()
    url = row.get("url") or ""
    if url.lower().startswith(("http://", "https://")) and len(url) <= _LONGEST_URL:
        found["url"] = url
    return found
