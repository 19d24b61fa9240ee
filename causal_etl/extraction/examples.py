"""From labelled articles to what the network is shown and should answer."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from causal_etl.extraction.labels import Label, Labelled, Stretch
from causal_etl.extraction.network import KINDS, NO_CUE, OPTIONAL, REQUIRED, Query, context
from causal_etl.extraction.vocabulary import Text, Vocabulary
from causal_etl.text import Document, Sentence, Word

UNKNOWN = -1

# Words of a cue that come and go with the labeller's habits: ことから or から, これを受け or を受け.
_FILLERS = frozenset("事 物 言う 此れ 其れ 此の 其の".split())


class Question(NamedTuple):
    """A cue, and where in its query the spans lie. Positions count from the start of its example."""

    query: Query
    bounds: list[int]
    optional: bool
    headline: int


@dataclass
class Example:
    """A sentence, after the earlier ones that its questions need."""

    sentences: list[int]
    questions: list[Question] = field(default_factory=list)


@dataclass(frozen=True)
class Examples:
    text: Text
    answers: np.ndarray
    """For each position, its status as a cue and its kind."""
    items: list[Example]


class _Run(NamedTuple):
    """Words of one sentence of a document, by position."""

    sentence: int
    first: int
    last: int


def make_examples(labelled: Sequence[tuple[Document, Labelled]], vocabulary: Vocabulary) -> Examples:
    everything: list[Sentence] = []
    answers: list[np.ndarray] = []
    items: list[Example] = []
    for document, row in labelled:
        sentences, titles, base = [*document.title, *document.body], len(document.title), len(everything)
        known = 0 if row.title or any(label.cause.field == "title" for label in row.pairs) else titles
        marks = [np.full((len(sentence.words) + 1, 2), UNKNOWN) for sentence in sentences]
        found: dict[tuple[int, ...], Example] = {
            (number,): Example([base + number]) for number in range(known, len(sentences))
        }
        for mark in marks[known:]:
            mark[:, 0] = NO_CUE
        for label in sorted(row.pairs, key=lambda label: not label.optional):
            if label.kind in KINDS and (runs := _locate(sentences, label)):
                number, anchor = (
                    runs[2].sentence,
                    _anchor(sentences[runs[2].sentence].words, _hinge(sentences, *runs[1:])),
                )
                marks[number][anchor] = OPTIONAL if label.optional else REQUIRED, KINDS.index(label.kind)
                for numbers, question in _questions(sentences, titles, label, runs, anchor):
                    found.setdefault(numbers, Example([base + n for n in numbers])).questions.append(question)
        everything += sentences
        answers += marks
        items += found.values()
    return Examples(vocabulary.read(everything), np.concatenate(answers), items)


def _locate(sentences: list[Sentence], label: Label) -> list[_Run] | None:
    # A pair with no written cue hangs on the last character of its cause.
    cue = label.cue or Stretch(label.cause.end - 1, label.cause.end, label.cause.field)
    runs = [run for stretch in (label.cause, label.effect, cue) if (run := _run(sentences, stretch))]
    return runs if len(runs) == 3 else None


def _run(sentences: list[Sentence], stretch: Stretch) -> _Run | None:
    """The words that a stretch touches in the last sentence that it reaches."""
    for number, sentence in reversed(list(enumerate(sentences))):
        if sentence.field == stretch.field and sentence.start < stretch.end and stretch.start < sentence.ends[-1]:
            last = min(bisect_left(sentence.ends, stretch.end), len(sentence.ends) - 1)
            return _Run(number, min(bisect_right(sentence.ends, stretch.start), last) + 1, last + 1)
    return None


def _hinge(sentences: list[Sentence], effect: _Run, cue: _Run) -> _Run:
    """The cue; but in 円安が利益を押し上げた the verb, also where the label marks only が."""
    words = sentences[cue.sentence].words
    if effect.sentence == cue.sentence and effect.first > cue.last:
        written = "".join(word.surface for word in words[cue.first - 1 : cue.last])
        objects = [n for n in range(effect.first, effect.last) if words[n - 1].surface in ("を", "に")]
        if objects and written.removeprefix("こと").removeprefix("の") in ("が", "も", "は"):
            return _Run(cue.sentence, objects[-1] + 1, effect.last)
    return cue


def _anchor(words: list[Word], cue: _Run) -> int:
    """The one word that stands for a cue: its first noun or verb, else its last particle. A bare comma stands for
    the word before it."""
    run = [(position, words[position - 1]) for position in range(cue.first, cue.last + 1)]
    content = [n for n, word in run if word.pos in ("名詞", "動詞") and word.lemma not in _FILLERS]
    joining = [n for n, word in run if word.pos2 in ("格助詞", "接続助詞") or word.surface == "で"]
    others = [n for n, word in run if word.pos not in ("補助記号", "記号", "空白")]
    return (content[:1] or joining or others or [max(cue.first - 1, 1)])[-1]


def _questions(
    sentences: list[Sentence], titles: int, label: Label, runs: list[_Run], anchor: int
) -> Iterator[tuple[tuple[int, ...], Question]]:
    """The cue in its sentence alone and, where a span lies outside that, in its context."""
    cause, effect, cue = runs
    views, headline = [[cue.sentence]], int(label.headline or label.effect.field == "title") if titles else UNKNOWN
    if min(cause.sentence, effect.sentence) < cue.sentence:
        views.append(context(titles, cue.sentence))
        if effect.sentence not in views[1] and label.headline and titles:
            effect = _Run(0, 1, len(sentences[0].words))
    for numbers in views:
        lengths = [len(sentences[number].words) + 1 for number in numbers]
        starts = dict(zip(numbers, np.cumsum([0, *lengths]).tolist(), strict=False))
        query = Query.around(starts[cue.sentence] + anchor, list(zip(starts.values(), lengths, strict=True)))
        bounds: list[int] = []
        for run in (cause, effect, cue):
            ends = [starts[run.sentence] + run.first, starts[run.sentence] + run.last] if run.sentence in starts else []
            bounds += np.searchsorted(query.positions[:-1], ends).tolist() or [0, 0]
        yield tuple(numbers), Question(query, bounds, label.optional, headline if len(numbers) > 1 else UNKNOWN)
