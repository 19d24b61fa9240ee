"""More examples of rare cues: a labelled sentence is told again with another cue, or in another frame."""

import re

from msgspec import structs

from causal_etl.extraction.labels import Label, Labelled, Stretch
from causal_etl.records import Article
from causal_etl.text import get_tokenizer

NOUNS = ("名詞", "接尾辞")

# The kind, whether the cause ends in a noun, the cues that may be replaced, and those that may replace them.
SLOTS = (
    (
        "reason",
        True,
        "の影響で|により|によって|を受けて?|に伴い|の影響により|もあり",
        """
        で で で で から が響き が響いて が影響し が影響して を背景に を背景として のあおりで のあおりを受け
        が災いして が原因で を機に を契機に をきっかけに がきっかけで が引き金となり を追い風に が追い風となり
        が重荷となり が寄与し が奏功し のせいで のおかげで の余波で の反動で に押され に支えられ を反映して を映して
        を嫌気して を好感して を手掛かりに が重なり もあって も手伝って が要因となり を理由に に伴って にともない
        をうけ の効果で がたたり に起因して がもとで
        """,
    ),
    (
        "reason",
        False,
        "ため|ことから|ことで|ことにより|ことを受けて?",
        """
        ことが響き ことが影響し ことを背景に ことが原因で のが原因で のを受け のを受けて のに伴い ことに伴い せいで
        おかげで 影響で あおりで 結果 のをきっかけに のを機に ことが重荷となり ことが追い風となり ことが好感され
        ことが嫌気され こともあって ことも手伝い ことなどから ことを理由に ことが災いし から との見方から との理由で
        """,
    ),
    (
        "reason",
        True,
        "による|に伴う",
        """
        に伴う にともなう に起因する を受けた が原因の を背景とした を背景にした がもたらした が招いた の影響による
        """,
    ),
    (
        "reason",
        None,
        "このため|そのため|これにより|これを受けて?|これによって|この影響で",
        """
        その影響で この結果 その結果 これに伴い このあおりで そのせいで そのおかげで これをきっかけに これを機に
        これが響き これが原因で それが原因で このことから それだけに こうしたことから これを背景に
        """,
    ),
    ("purpose", False, "ために?", "狙いで ねらいで 目的で ことを目指し ことを狙い ことを目的に"),
    ("purpose", True, "のために?", "に向け に向けて へ向け を目指し をめざして を狙い を目的に を目的として"),
)
# Frames for a cause C and an effect E that are both noun phrases, or both clauses. Brackets hold the cue.
NOUN_FRAMES = """
    CがE[を招いた] CがE[をもたらした] Cが、E[をもたらしている] CはE[を引き起こす] CがE[を引き起こした]とみられる
    CがE[につながった] CはE[につながる]恐れがある CがE[を生んだ] CもE[を後押しした] CがE[に拍車をかけた]
    CがE[を助長している] CがE[を誘発した] CがE[に影響した] CがE[に響いた] CもE[に寄与した] CがE[を促した]
    CがE[に直結する] CがE[の原因となった] CがE[の引き金になった] CがE[のきっかけとなった] CもE[の一因だ]
    CがE[の背景にある] CがE[の要因]とされる E[の原因は]Cだ E[の主因は]Cとみられる E[の背景には]Cがある
    E[の背景には]、Cがあるという E[のきっかけは]Cだった E[の理由は]Cだ EはC[が原因]だ Eは、C[が要因]とみられる
    EはC[に起因する] EはC[によるもの]だ EはC[が原因]ではない E[の原因は]Cではない CはE[にはつながらなかった]
""".split()
CLAUSE_FRAMES = """
    E。C[ためだ] E。C[ためとみられる] E。C[ためで]、今後の動向が注目される E。C[からだ] E。C[ことが背景にある]
    E。C[ことが響いた] E。C[のが要因だ] E。C[ことが影響した] E。C[ことが主な理由だ] E。C[ことが大きい] E。C[のが響く]
    E。C[ため] E。C[ことが寄与した] E。[背景には]、Cことがある E。[理由は]Cことだ Eのは、C[ためだ] Eのは、C[からだ]
    Eのは、C[ためではない] E[背景には]、Cことがある
""".split()
CUE_SHARE, FRAME_SHARE = 0.4, 0.25


def variants(labelled, random):
    found = []
    for document, row in labelled:
        for label in row.pairs:
            if label.optional or not label.cue.field == label.effect.field == "body":
                continue
            if random.random() < CUE_SHARE and (cues := _replacements(document, label)):
                found.append(_retold(document, row, label, random.choice(cues)))
            frames = _frames(document, row, label)
            # Noun phrases are far the rarer, so each is used twice.
            for _ in range(2 if frames is NOUN_FRAMES else bool(frames) and random.random() < FRAME_SHARE):
                found.append(_framed(document.article, label, random.choice(frames)))
    return list(filter(None, found))


def _last_word(document, stretch):
    return next((s.words[s.ends.index(stretch.end)] for s in document.body if stretch.end in s.ends), None)


def _frames(document, row, label):
    """The frames that fit a reason with no other pair inside it."""
    ends = [_last_word(document, stretch) for stretch in (label.cause, label.effect)]
    within = [each for each in row.pairs if label.cause.start <= each.cue.start < label.effect.end]
    if label.kind != "reason" or within != [label] or not all(ends):
        return None
    if all(word.pos in NOUNS for word in ends) and document.article.body[label.cue.end - 1] in "るう":
        return NOUN_FRAMES
    return (
        CLAUSE_FRAMES if all(word.form.startswith(("終止", "連体")) and word.lemma != "だ" for word in ends) else None
    )


def _framed(article, label, frame):
    texts = {name: article.body[each.start : each.end] for name, each in (("C", label.cause), ("E", label.effect))}
    body, places = "", {}
    for part in re.findall(r"[CE]|\[.*?]|.", frame):
        text = texts.get(part, part.strip("[]"))
        places[part[0]] = Stretch(len(body), len(body) + len(text))
        body += text
    pairs = [Label(places["C"], places["E"], places["["])]
    return get_tokenizer().document(Article(article.id, body + "。")), Labelled(article.id, pairs)


def _replacements(document, label):
    written = document.article.body[label.cue.start : label.cue.end]
    last = _last_word(document, label.cause)
    if not last or label.effect.start < label.cue.end or last.surface == "な":
        return None
    noun = last.pos in NOUNS
    for kind, after_noun, old, new in SLOTS:
        fits = after_noun is None or (after_noun == noun and label.cause.end == label.cue.start)
        if kind == label.kind and fits and re.fullmatch(old, written):
            return new.split()
    return None


def _retold(document, row, label, cue):
    body, old = document.article.body, label.cue
    touched = [s for s in document.body if s.start < label.effect.end and s.end > label.cause.start]
    start, end = touched[0].start, touched[-1].end
    others = [each for each in row.pairs if each.cue.field == "body" and start <= each.cue.start < end]
    stretches = [stretch for each in others for stretch in (each.cause, each.effect)]
    if not all(stretch.field == "body" and start <= stretch.start and stretch.end <= end for stretch in stretches):
        return None

    def moved(stretch):
        growth = len(cue) - (old.end - old.start)
        return Stretch(*(at - start + growth * (at >= old.end) for at in (stretch.start, stretch.end)))

    pairs = [structs.replace(p, cause=moved(p.cause), cue=moved(p.cue), effect=moved(p.effect)) for p in others]
    article = Article(row.id, body[start : old.start] + cue + body[old.end : end])
    return get_tokenizer().document(article), Labelled(row.id, pairs)
