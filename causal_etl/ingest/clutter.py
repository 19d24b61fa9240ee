"""The words and markup by which pages give away what is not their article. None of it is about one site."""

import re
from functools import lru_cache

from causal_etl.ingest.markup import Line

ASIDE_TAGS = {"nav", "aside", "footer", "figure", "figcaption", "caption", "dialog", "menu", "address", "h1"}

_ASIDE_WORDS = re.compile(
    r"\b(?:ads?|pr|nav\w*|\w*navi|menu|\w*footer|side(?:bar)?|relat\w+|kanren|recommend\w*|rank\w*|shar(?:e|ing)|sns"
    r"|social\w*|comments?|bread\w*|pankuzu|\w*caption|cap|credit|copyright|byline|author|writer|profile|banner"
    r"|promo\w*|advert\w*|sponsor\w*|modal|popup|pulldown|tooltip|cookie|pager|paging|pagination|tags|keywords?|toc"
    r"|btn|button|regist\w*|login|subscri\w+|newsletter|thumb\w*|photo\w*|figure|gallery|tweet|instagram|date)\b"
)
_BODY_WORDS = re.compile(r"\b(?:article|entry|post|news|story|main|kiji|detail) ?(?:body|te?xt|contents?)\b|honbun")
_SENTENCE = re.compile(r"[。｡]|[^\d０-９]．|[a-z]\.(?: |$)|(?:[」』！？…]|\.\.\.)$")
_LABEL = re.compile(
    r"\W*(?:関連(?:記事|リンク|ニュース|情報|キーワード|トピック|\W|$)|(?:写真|画像|動画|図解|広告|PR)(?:.{0,8}[】］\]]|$)"
    r"|(?:あわ|合わ|併)せて読|こちらも|おすすめ|注目記事|(?:著者|筆者|執筆者|プロフィール)|この記事を|(?:お問い?合わ?せ|連絡)先?$)"
)
_NOTICE = re.compile(
    r"(?:記事|コンテンツ|続き|ここから先?)は.{0,20}(?:(?:会員|購読者|読者)(?:様|の方)?(?:限定|専用|のみ|向け|登録)|有料)"
    r"|残り[：:\s]*[\d,０-９]+\s*文?字|(?:続き|全文)[をは](?:読むには|お読みいただ|ご覧いただ|ご覧にな|お読みにな)"
    r"|(?:ログイン|登録|購読)して(?:続き|全文)を|^\W*(?:有料)?(?:会員|読者)限定(?:記事)?(?:です)?\W*$"
)
_BOILERPLATE = re.compile(
    r"^\W*(?:(?i:copyright)|©|続きを読む|もっと見る|次の?ページ)|(?i:all rights reserved)"
    r"|無断.{0,12}禁じ|JavaScript.{0,6}[有無]効"
    r"|(?:有料会員|会員登録).*(?:いただけます|ください|必要です)|^\W*(?:取材・)?(?:文|撮影|写真|構成)[＝=／/：:]"
    r"|[（(][^（(]*(?:撮影|提供)[）)]$"
)
_CUT = re.compile(r"(?:…|‥|\.\.\.|・・・|続きを読む|続きを見る|もっと見る|(?i:read more))[\s\]］)）»>→]*$")
_SHORT = 120  # a longer line that holds such words is writing about them


@lru_cache(8192)
def read_names(classes: str | None, identifier: str | None, itemprop: str | None) -> tuple[str, bool, bool]:
    """An element's name among its siblings, whether it is said to be an aside, and whether to be a body."""
    names = (classes or "").split() or [identifier or ""]
    words = " ".join(re.findall("[A-Z]?[a-z]+|[A-Z]+(?![a-z])", f"{classes or ''} {identifier or ''}")).lower()
    aside = bool(_ASIDE_WORDS.search(words)) and itemprop != "articleBody"
    return re.sub(r"\d+", "", names[0]), aside, itemprop == "articleBody" or bool(_BODY_WORDS.search(words))


def prose(line: Line) -> int:
    """How much of the line is sentences that are not a link."""
    unlinked = len(line.text) - line.linked
    return unlinked if unlinked > 3 and _SENTENCE.search(line.text) else 0


def is_cut(text: str) -> bool:
    """Whether the text trails off, as a teaser does."""
    return bool(_CUT.search(text[-30:]))


def is_notice(line: Line) -> bool:
    """A paywall's notice. In a list, it is a badge on another article."""
    found = len(line.text) < _SHORT and _NOTICE.search(line.text)
    return bool(found) and next(line.block.iterancestors("li", "a"), None) is None and line.block.tag != "li"


def is_label(line: Line) -> bool:
    """A heading over links, a profile or the like."""
    return not prose(line) and bool(_LABEL.match(line.text))


def is_clutter(line: Line) -> bool:
    text = line.text
    if line.linked > (0.9 if text.endswith("。") else 0.6) * len(text):
        return True
    return len(text) < _SHORT and bool(
        (line.linked and _LABEL.match(text)) or _BOILERPLATE.search(text) or is_notice(line)
    )
