"""Look-alikes of the ways in which news sites lay out a page."""

import json

import pytest

from causal_etl.ingest.limits import Unreadable
from causal_etl.ingest.pages import read_page
from tests.ingest.web import page

T = "大雪で列車が運休　県内で３万人に影響"
A = "県内は１１日、記録的な大雪となり、在来線は始発から運転を見合わせた。鉄道会社によると約３万人に影響が出た。"
B = "高速道路でも通行止めが相次ぎ、物流が滞ったため、一部のスーパーでは生鮮食品が品薄になった。"
C = "気象台は１２日朝まで強い雪が続くとみて、不要不急の外出を控えるよう呼びかけている。"
CAPTION = "雪に覆われた駅前で、バスを待つ人たち。午前８時、県庁所在地の中心部で。"
TEASER = (
    "市は来年度の予算案を発表した。子育て支援に重点を置き、総額は過去最大となる見通しで、議会は来月から審議を始める。"
)
OTHERS = "".join(
    f'<div class="card"><h3><a href="/n/{n}">市の予算案、過去最大に　その{n}</a></h3><p>{TEASER}</p></div>'
    for n in range(12)
)
URL = "https://news.example.jp/articles/123"


def read(inside, head=f"<title>{T}｜架空新聞</title>", url=URL, **options):
    html = f'<html><head>{head}</head><body><h1><a href="/">架空新聞</a></h1>{inside}<div>{OTHERS}</div></body></html>'
    return read_page(html.encode(), url, **options)


H = f"<h1>{T}</h1>"
LAYOUTS = {
    "paragraphs": f"{H}<div><p>　{A}</p><p>{B}</p><p>{C}【山川花子】</p></div>",
    "line breaks": f"{H}<div>{A}<br><br>{B}<br>\n{C}</div>",
    "a table cell": f"<table><tr><td><b>{T}</b></td></tr><tr><td><font>{A}<p>{B}<p>{C}</font></td></tr></table>",
    "a box for each": f"{H}<div>" + "".join(f'<div class="x{i}"><p>{p}</p></div>' for i, p in enumerate((A, B, C))),
    "a lead apart": f'{H}<div class="lead"><p>{A}</p></div><div class="honbun"><p>{B}</p><p>{C}</p></div>',
    "a summary that repeats": f'{H}<p class="summary">{A}</p><div><p>{A}</p><p>{B}</p><p>{C}</p></div>',
    "captions": f"""{H}<div><div><img src="a"><p>{CAPTION}</p></div><p>{A}</p><figure><figcaption>{CAPTION}</figure>
        <p>{B}</p><p class="imgCaption">{CAPTION}</p><p>{C}<img src="b"></p></div>""",
    "links among paragraphs": f"""{H}<div><p>{A}</p><p><a href="/1">除雪の予算、すでに底をつく</a></p>
        <p>【写真】<a href="/2">雪の駅前</a>を見る</p><p>{B}</p><div class="ad"><p>{TEASER}</p></div><p>{C}</p>
        <h3>関連記事</h3><p>{TEASER}</p></div>""",
    "keyword links": f"{H}<div><p>{A.replace('大雪', '<a href=/k>大雪</a>')}</p><p>{B}</p><p>{C}</p></div>",
    "furigana": f"{H}<p>{A.replace('大雪', '<ruby>大雪<rp>（</rp><rt>おおゆき</rt><rp>）</rp></ruby>')}<p>{B}<p>{C}",
    "wrapped source": f"{H}<div><p>{A[:9]}\n    {A[9:]}</p><p>{B}</p><p>{C}</p></div>",
    "a frame with misleading classes": f'<div class="has-sidebar">{H}<div><p>{A}<p>{B}<p>{C}</div></div>',
    "a profile and comments": f"""<div>{H}<div><p>{A}<p>{B}<p>{C}</div><div><h3>筆者紹介</h3><p>{TEASER}</p></div>
        <div class="comments">{f"<p>{TEASER}</p>" * 9}</div></div>""",
    "a hidden dialog": f'{H}<div style="display: none"><p>{TEASER * 5}</p></div><div><p>{A}<p>{B}<p>{C}</div>',
    "the next article": f"<div>{H}<div><p>{A}<p>{B}<p>{C}</div></div><div><h1>予算案</h1><div><p>{TEASER}</div></div>",
    "a badge on another article": f"{H}<div><p>{A}<p>{B}<p>{C}</div><ul><li><p>有料会員限定</p></li></ul>",
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_body_is_found(layout):
    found = read(LAYOUTS[layout])
    assert (found.title, found.body, found.partial) == (T, f"{A}\n{B}\n{C}", False)


@pytest.mark.parametrize(
    "inside",
    [
        f"<div><p>{A}</p><h2>物流にも影響</h2><p>{B}</p></div>",
        f'<div class="s"><p>{A}</p></div><section><h2>物流にも影響</h2><div class="t"><p>{B}</p></div></section>',
    ],
)
def test_subheadings_and_their_sections_are_kept(inside):
    assert read(H + inside).body == f"{A}\n物流にも影響\n{B}"


def test_a_brief_is_not_outweighed_by_teasers():
    assert read(f"{H}<div><p>{C}</p></div>").body == C


def test_an_article_about_subscriptions_is_whole():
    text = "動画配信の有料会員は１年で２割増えています。\nこの記事は読者の情報提供をもとに取材しました。"
    found = read_page(page(f"{A}\n{text}").encode())
    assert (found.body, found.partial) == (f"{A}\n{text}", False)


def described(**values):
    return f'<script type="application/ld+json">{json.dumps({"@graph": [{"@type": "NewsArticle", **values}]})}</script>'


PAID = {"isAccessibleForFree": False}


@pytest.mark.parametrize(
    ("inside", "head"),
    [
        (f"<div><p>{A}</p></div><div><p>この記事は有料記事です。</p><p>残り512文字（全文780文字）</p></div>", ""),
        (f"<div><p>{A}</p><p>続きを読むには会員登録が必要です。</p><p>{B}</p></div>", ""),
        (f"<div><p>{A}</p></div>", described(**PAID, articleBody=A + B)),
        (f'<div><p>{A}</p><p class="rest">{B}</p></div>', described(**PAID, hasPart={**PAID, "cssSelector": ".rest"})),
    ],
)
def test_a_paywall_stub_is_partial_and_what_it_hides_is_not_read(inside, head):
    found = read(H + inside, head)
    assert (found.body, found.partial) == (A, True)


@pytest.mark.parametrize(
    ("heading", "head"),
    [
        ("", f"<title>{T}：架空新聞デジタル</title>"),
        ("", f"<title>{T} | 社会 | 架空</title>"),
        ("", f'<meta property="og:site_name" content="見本"><title>見本 - {T}</title>'),
        (f"<h1>警報</h1>{H}", f"<title>{T} [県内] - 架空新聞</title>"),
        (f"<h1><span>速報</span><span>{T}</span><br>山川花子</h1>", described(headline=T)),
        (f"<h1>社会</h1><h2>{T}</h2>", f"<title>{T}（架空新聞） - 見本ニュース</title>"),
        (H, "<title>架空新聞</title>"),
    ],
)
def test_the_title_has_no_site_name(heading, head):
    assert read(f"{heading}<p>{A}</p>", head).title == T


def test_the_feed_says_which_heading_is_the_title():
    assert read(f"<h1>報道発表</h1><h2>{T}</h2><p>{A}</p>", "<title>報道発表</title>", listed_title=T).title == T


@pytest.mark.parametrize(
    ("near", "head", "expected"),
    [
        ("<time datetime='2011-03-12'>更新</time>", described(datePublished="2011-03-11T05:46:00Z"), "05:46:00+00:00"),
        ("<p><time datetime='2011-03-11T14:46'>3/11</time></p>", "", "14:46:00+09:00"),
        ("<p>2011年3月12日 9時00分 更新</p><p>2011年3月11日（金） 14時46分</p>", "", "14:46:00+09:00"),
        ("<p>平成２３年３月１１日</p>", "", "00:00:00+09:00"),
        ("<p>3月11日 14時46分</p>", "", None),
    ],
)
def test_the_time(near, head, expected):
    published = read(f"{H}{near}<p>{A}2010年1月5日以来となる。</p>", head).published
    assert (published and published.isoformat()) == (expected and f"2011-03-11T{expected}")


@pytest.mark.parametrize(
    ("url", "link", "is_page"),
    [
        ("/articles/123", "/articles/123/2", True),
        ("/articles/123/", "/articles/123/2/", True),
        ("/articles/123", "/articles/123?page=2", True),
        ("/a?id=5", "/a?page=2&id=5", True),
        ("/news051.html", "/news051_2.html", True),
        ("/articles/123?page=1", "/articles/123?page=2", True),
        ("/articles/1", "/articles/2", False),
        ("/?p=1", "/?p=2", False),
        ("/articles/123", "/ranking?page=2", False),
    ],
)
def test_a_next_page_is_told_from_a_next_article(url, link, is_page):
    site = "https://news.example.jp"
    found = read(f'{H}<p>{A}</p><a rel="next" href="{link}">次へ</a>', url=site + url)
    assert found.next_page == (site + link if is_page else None)


@pytest.mark.parametrize(
    ("claim", "expected"),
    [("/n/123", "https://news.example.jp/n/123"), ("/", URL), ("/articles/", URL), ("https://other.example/1", URL)],
)
def test_a_canonical_link_is_believed_within_reason(claim, expected):
    assert read(f"{H}<p>{A}</p>", f'<link rel="canonical" href="{claim}">').url == expected


def test_shift_jis_means_cp932():
    html = page("①髙崎線は大雪のため運休した。").replace("utf-8", "Shift_JIS")
    assert read_page(html.encode("cp932")).body == "①髙崎線は大雪のため運休した。"


@pytest.mark.parametrize("data", [b"", b"\x00\x01", b"<div>" * 10_000, b"<p>" * 300_000], ids=range(4))
def test_what_is_no_article_is_refused(data):
    with pytest.raises(Unreadable):
        read_page(data)
