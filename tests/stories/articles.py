"""Invented articles, and the way from them to stories with no database."""

from datetime import datetime

from benchmarks.stories import as_items, listed_stories
from causal_etl.records import TOKYO, Article


def article(key, title, body, source="", day=5, hour=9):
    return Article(key, body, title, source, published_at=datetime(2024, 2, day, hour, tzinfo=TOKYO))


def stories_of(*articles, method="learned"):
    return listed_stories(as_items(articles, method), method)


def groups_of(*articles):
    return sorted(sorted(story.reports) for story in listed_stories(as_items(articles, extract=False)))


FERRY = [
    article(
        "ferry-1",
        "青波フェリーが全便欠航",
        "青波フェリーは5日、強風のため、離島航路の全便を欠航した。"
        "この影響で、島の商店では生鮮食品が品薄になった。運航の再開は6日の見込みだ。",
        "朝刊",
    ),
    article(
        "ferry-2",
        "青波フェリー、離島航路の全便を欠航",
        "離島航路を運航する青波フェリーは5日、強い風の影響で全便の欠航を決めた。"
        "港の窓口には払い戻しを求める客が並んだ。同社は昨年、燃料費が上がったため、運賃を改定していた。",
        "夕刊",
        hour=10,
    ),
    article(
        "ferry-3",
        "離島航路の青波フェリー、全便欠航",
        "桟橋が壊れたため、青波フェリーの離島航路は5日、全便が欠航した。県が修理を急いでいる。",
        "放送",
        hour=11,
    ),
]
LIBRARY = article(
    "library", "市立図書館が新装開館", "市立図書館が5日、改装を終えて開館した。蔵書は20万冊に増えた。", "朝刊"
)
