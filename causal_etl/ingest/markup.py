"""HTML as the lines of text that a reader sees."""

import re
from dataclasses import dataclass
from typing import TypeAlias

from lxml import etree
from w3lib.encoding import html_to_unicode

Element: TypeAlias = etree._Element

# Furigana (rt, rp) would split the words that it stands over.
_UNSEEN = ("script", "style", "noscript", "template", "svg", "iframe", "select", "textarea", "button", "rt", "rp")
_BLOCKS = frozenset(
    "address article aside blockquote body br caption center dd details dialog div dl dt figcaption figure footer form"
    " h1 h2 h3 h4 h5 h6 header hr li main menu nav ol p pre section summary table td th tr ul".split()
)
_SPACE = re.compile(r"[ \t\r\n\f\xa0]+")
_WRAP = re.compile(r"(?<=[^\x00-\x7f])[ \t\r]*\n[ \t\r\n]*(?=[^\x00-\x7f])")
_HIDDEN = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden")


@dataclass(slots=True)
class Line:
    text: str
    linked: int
    """The length of its longest link. A keyword's link is short, and another article's headline is long."""
    block: Element


def decode(data: bytes, content_type: str | None = None) -> str:
    """As a browser would, so that Shift_JIS means cp932."""
    return html_to_unicode(content_type, data)[1]


def parse(html: str) -> Element:
    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, collect_ids=False)
    root = etree.fromstring(html.encode(errors="replace"), parser)
    return etree.Element("html") if root is None else root


def strip_unseen(root: Element) -> None:
    etree.strip_elements(root, "head", *_UNSEEN, with_tail=False)


def is_hidden(element: Element) -> bool:
    return element.get("hidden") is not None or bool(_HIDDEN.search(element.get("style", "")))


def tidy(text: str) -> str:
    """A line break in the source is no space between Japanese characters."""
    return _SPACE.sub(" ", _WRAP.sub("", text) if "\n" in text else text).strip()


def text_of(element: Element) -> str:
    return tidy("".join(element.itertext()))


def lines_of(root: Element) -> list[Line]:
    lines: list[Line] = []
    pieces: list[str] = []
    linked = 0

    def end_line(block: Element) -> None:
        nonlocal linked
        if text := tidy("".join(pieces)):
            lines.append(Line(text, min(linked, len(text)), block))
        pieces.clear()
        linked = 0

    def walk(element: Element, block: Element, in_link: bool) -> None:
        nonlocal linked
        tag, outer = element.tag, block
        if is_block := tag in _BLOCKS:
            if pieces:
                end_line(outer)
            block = element
        elif tag == "span" and is_hidden(element):
            return
        in_link = in_link or (tag == "a" and element.get("href") is not None)
        if (text := element.text) and (pieces or not text.isspace()):
            pieces.append(text)
            linked = max(linked, in_link and len(text.strip()))
        for child in element:
            walk(child, block, in_link)
            if (text := child.tail) and (pieces or not text.isspace()):
                pieces.append(text)
                linked = max(linked, in_link and len(text.strip()))
        if is_block and pieces:
            end_line(block)

    walk(root, root, False)  # libxml2 nests no deeper than 256, so this cannot overflow
    end_line(root)
    return lines


def plain_text(fragment: str) -> str:
    """The text of a piece of HTML, such as a feed's summary, a line for each paragraph."""
    root = parse("<body>" + (fragment if re.search("<(p|br|div)\\b", fragment) else fragment.replace("\n", "<br>")))
    strip_unseen(root)
    etree.strip_elements(root, "figcaption", with_tail=False)
    return "\n".join(line.text for line in lines_of(root))
