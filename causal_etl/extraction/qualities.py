"""What the grammar round a pair says of it: its modality, and each span's negation and direction."""

import re
from itertools import islice

from causal_etl.extraction.pieces import Piece
from causal_etl.records import Direction, Kind, Modality
from causal_etl.text import Word

_NOT = "(?:な[いくか]|無[いくか]|ありませ|ず)"
# After a cue that is the predicate: が原因|ではない, につながら|ない.
_CUE_DENIED = re.compile(
    rf"(?:原因|要因|理由|きっかけ|せい|ため|から|もの|影響|結果|目的|狙い)(?:など)?(?:では|じゃ|でも|には?なら|とは?なら){_NOT}"
    rf"|(?:つなが|繋が|結び|響|影響|寄与|起因|招|もたら|引き起こ|押し[上下]げ|及ぼ|与え)[ぁ-ん出]{{0,5}}?(?:{_NOT}|ません)"
)
# After the whole statement: 寒いから風邪をひく|わけではない.
_STATEMENT_DENIED = re.compile(
    rf"[ぁ-ん]{{0,6}}?(?:(?:わけ|訳|の|もの)(?:では|じゃ){_NOT}|とは(?:考え(?:にく|られ|てい|難)|[い言]え[なずま]|認められ[なず]|思えな)"
    r"|(?:可能性|こと|との見方|との指摘)[をは]否定(?:し[たて、]|する|され))"
)
_PREDICATE_DENIED = re.compile(f"(?:こと|ため|から|せい)?(?:では|じゃ){_NOT}")
_NOT_REALLY = re.compile("ない(?:か|だろう|でしょう|のでは|のか)|かね[なずま]|ざるを|ずには|なければ|なくては")
_HEDGE = re.compile(
    "と[もは]?(?:[み見](?:られ|て|る)|思[わういっ]|考え|推[定測察]|の見方|いう見方|[い言]われ)"
    "|(?:おそれ|恐れ|懸念|期待|疑い|予想|予測)(?:[がもだ。]|され|でき|し|$)|可能性|見込[みまむん]|見通し|危険性?が"
    "|公算|模様|もよう|[だで](?:ろう|しょう|あろう)|かも[し知]れ|かね[なずま]|よう(?:だ|で[あす、]|で$)|らし[いく]"
    "|(?<![るたい])そう[だでな]|はず[だで]|ないか(?!ら)|(?<![ほな])か[。？?]?$"
)
_DOUBTING_CUE = re.compile("(?:せい|ため|から|影響|の|て|原因)か(?!ら)")
_SUPPOSED = re.compile("(?:た|だ)?(?:場合|ら[、，]|なら|とし?(?:たら|ても)|とすれば)|れ?ば")
_CLAUSE = re.compile("[^、，,」]{0,24}")
_LAST_WORDS = 7

_NEGATORS = frozenset("ない 無い ず 無し 不能 不可".split())
_DOUBLE_NEGATIVE = re.compile(
    "(?:ざるを[得え]|(?:なければ|なくては|ないと)(?:なら|なり|いけ)|かも[し知]れ|しか|[過す]ぎ|かね|違い)"
    "(?:な[いくかっ]+|ず|ません)[たて]?$"
)
_HELPERS = frozenset(
    "居る 有る 成る 為る 来る 行く 仕舞う 出来る 続く 状態 状況 事 恐れ 可能 性 傾向 見通し 見込み 知れる".split()
)

_WAYS: dict[Direction, str] = {
    "up": """
        増 増加 増大 増える 増やす 増す 急増 激増 微増 倍増 増収 増益 増産 増税 増額 増便 増員 増強 上昇 上がる 上げる
        上向く 上回る 高 高騰 急騰 暴騰 続伸 反発 高まる 高める 高い 高値 値上がり 値上げ 利上げ 賃上げ 引き上げる
        引き上げ 押し上げる 跳ね上がる 上振れ 上方 拡大 膨らむ 伸びる 伸び 伸ばす 伸長 急伸 向上 改善 回復 好転 好調
        持ち直す 強まる 多い アップ プラス 円高 株高
    """,
    "down": """
        減 減少 減る 減らす 急減 激減 微減 半減 減収 減益 減産 減税 減額 減便 減速 削減 低減 軽減 下落 低下 下降 下がる
        下げる 下回る 安 急落 暴落 続落 反落 低い 安い 安値 値下がり 値下げ 利下げ 引き下げる 引き下げ 押し下げる
        落ち込む 落ち込み 下振れ 下方 縮小 縮む 悪化 低迷 不振 低調 後退 減退 鈍化 鈍る 冷え込む 弱まる 遠のく 少ない
        落ちる ダウン マイナス 円安 株安
    """,
}
_DIRECTIONS = {word: way for way, words in _WAYS.items() for word in words.split()}
_ENDS = frozenset("止まる 止める 抑える 抑制 防ぐ 防止 歯止め".split())
# These are moves only when said of a quantity: 株価が反発, but 野党が反発.
_QUANTITY = re.compile("株|円|ドル|相場|平均|先物|債|東証|売り?上|収[入益]|利益|価|客|[量率数額力高]")
_OF_QUANTITIES = frozenset(("反発", "落ちる"))


def modality(kind: Kind, cause: Piece, cue: Piece, effect: Piece) -> Modality:
    last = max((p for p in (cause, cue, effect) if p.sentence is cue.sentence), key=lambda piece: piece.stop)
    after = _clause(last.rest)
    # Where the statement ends: the words on either side of that point carry its mood.
    ending = Piece(last.sentence, max(last.first, last.stop - _LAST_WORDS), last.stop).text + after
    said = cue.text + after if last is cue else ""
    denied = (
        _CUE_DENIED.search(said, 0, len(cue.text) + 9)
        or (last is not effect and _PREDICATE_DENIED.match(after))
        or _STATEMENT_DENIED.match(after)
    )
    if denied and not _NOT_REALLY.search(ending):
        return "denied"
    if kind == "condition" or _SUPPOSED.match(last.rest):
        return "hypothetical"
    cue_and_particle = cue.text + cue.rest[:2]
    return "hedged" if _HEDGE.search(ending) or _DOUBTING_CUE.search(cue_and_particle) else "fact"


def is_negated(piece: Piece) -> bool:
    """Whether the last predicate is. A span may stop just short of its ず, which is then the cue."""
    words = piece.sentence.words[piece.first : piece.stop + piece.rest.startswith("ず")]
    count = 0
    for word in reversed(words):
        count += word.lemma in _NEGATORS
        if _is_content(word):
            break
    return count % 2 == 1 and not _DOUBLE_NEGATIVE.search("".join(word.surface for word in words[-8:]))


def direction(piece: Piece) -> Direction | None:
    """The way that the span's last content words say something moved. A negated or halted move has none."""
    content = (word for word in reversed(piece.words) if _is_content(word) and word.pos2 != "数詞")
    for word in islice(content, 2):
        if way := _DIRECTIONS.get(word.base) or _DIRECTIONS.get(word.lemma):
            literal = word.lemma in _OF_QUANTITIES and not _QUANTITY.search(piece.text)
            return None if literal or is_negated(piece) else way
        if word.lemma in _ENDS:
            break
    return None


def _is_content(word: Word) -> bool:
    grammar = word.pos in ("助詞", "助動詞", "補助記号") or word.lemma in _HELPERS or word.lemma in _NEGATORS
    return not grammar


def _clause(text: str) -> str:
    found = _CLAUSE.match(text)
    return found[0] if found else ""
