"""The live page and the report file, in headless Chromium."""

import re
from itertools import combinations

import pytest

from causal_etl.report.offline import write_report
from tests.conftest import ingest_and_run, sample_articles
from tests.report.conftest import serving
from tests.report.news import FORMULA, SCRIPT


class Tab:
    """The page as a user works it. Every action waits until the page has drawn its result."""

    def __init__(self, page):
        self.page, self.faults, self.requests = page, [], []
        page.on("pageerror", lambda error: self.faults.append(str(error)))
        page.on("console", lambda message: message.type == "error" and self.faults.append(message.text))
        page.on("request", lambda request: self.requests.append(request.url))

    def settle(self):
        self.page.wait_for_selector("main[aria-busy=false]")

    def open(self, url):
        self.page.goto("about:blank")
        self.page.goto(url)
        self.settle()
        return self

    def search(self, phrase):
        self.page.fill("#search input", phrase)
        self.page.press("#search input", "Enter")
        self.settle()

    def click(self, selector):
        self.page.locator(selector).first.click()
        self.settle()

    def choose(self, name, value):
        self.page.select_option(f"select[name={name}]", value)
        self.settle()

    def texts(self, selector):
        return self.page.locator(selector).all_text_contents()

    def drawn(self, what):
        return self.page.evaluate(f"document.querySelector('.picture').{what}")

    def boxes(self):
        return {box["title"]: box for box in self.drawn("boxes")}

    def edge(self, title):
        (edge,) = (edge for edge in self.drawn("edges") if edge["title"].startswith(title))
        return edge

    def click_at(self, *points):
        """A real click on the canvas, midway between these points of the layout."""
        middle = {axis: sum(point[axis] for point in points) / len(points) for axis in "xy"}
        self.page.click(".picture > div", position=self.drawn(f"network.canvasToDOM({middle})"))
        self.settle()


@pytest.fixture(scope="module")
def shared_tab(browser):
    return Tab(browser.new_page(locale="en-US", viewport={"width": 1400, "height": 900}))


@pytest.fixture
def tab(shared_tab):
    shared_tab.faults.clear()
    shared_tab.requests.clear()
    yield shared_tab
    assert shared_tab.faults == []


@pytest.fixture(scope="module")
def report(news, tmp_path_factory):
    path = tmp_path_factory.mktemp("report") / "報告 #1.html"
    write_report(news.db, path)
    return path.as_uri()


@pytest.fixture(params=["live", "report"])
def either(request, tab):
    return tab.open(request.getfixturevalue(request.param))


def test_search_follow_a_node_and_read_the_marked_sentences(either):
    either.search("大雪")
    boxes = either.boxes()
    assert boxes["寒波"]["x"] < boxes["大雪"]["x"] < boxes["列車の運休"]["x"] < boxes["駅の混雑"]["x"]

    either.click_at(boxes["列車の運休"])
    assert either.texts("h1") == ["列車の運休"]
    assert either.texts(".causes li bdi") == ["大雪", "強風"]

    either.click_at(*either.edge("大雪 → 列車の運休")["route"])
    assert either.texts("blockquote") == [
        "🌨️𠮷野では大雪のため👨‍👩‍👧列車が運休した。",
        "記録的な大雪で列車の運休が続いた。",
    ]
    assert either.texts("mark.cause") == ["大雪", "記録的な大雪"]
    assert either.texts("mark.cue") == ["のため", "で"]
    assert either.texts("mark.effect") == ["列車が運休した", "列車の運休が続いた"]
    first, reprinted = either.texts(".quote footer")
    assert first.startswith("架空新聞 · 2011-03-12 · 見出しsnow")
    assert "Also in" in reprinted
    assert either.page.locator(".quote a").first.get_attribute("href") == "https://news.example/snow"
    bars = [bar.get_attribute("title") for bar in either.page.locator(".bars > *").all()]
    assert bars == ["2011-03-11: 1 sentence", "2011-03-12: 1 sentence"]


def test_the_address_keeps_the_view(either):
    either.search("寒波")
    either.click(".effects li a")
    either.click(".effects .amount")
    before = either.texts("h1, h2, blockquote")
    assert len(before) == 4
    either.page.reload()
    either.settle()
    assert either.texts("h1, h2, blockquote") == before
    either.page.go_back()
    either.page.go_back()
    either.page.wait_for_selector("h1:text-is('寒波'), h1 :text-is('寒波')")


def test_support_hypotheses_and_topic_links_look_different(either):
    either.search("列車の運休")
    edges = [either.edge(title) for title in ("大雪 → 列車", "強風 → 列車", "駅の混雑 → けが人")]
    assert [edge["stroke"] for edge in edges] == ["fact", "forecast", "topic"]
    drawn = [either.drawn(f"network.body.data.edges.get('{edge['show']} 0')") for edge in edges]
    assert len({str(edge["dashes"]) for edge in drawn}) == len({edge["color"]["color"] for edge in drawn}) == 3
    assert drawn[0]["width"] > drawn[1]["width"]


def test_chains_links_stories_and_topics(either):
    either.click("#tabs >> text=Chains")
    assert either.texts(".chain:first-child .chip") == ["寒波", "大雪", "列車の運休", "駅の混雑"]
    assert (len(either.texts(".chain .forecast")), either.texts(".chain .chip.topic")) == (1, ["駅の混雑"])
    either.click(".chain >> text=Sentences")
    assert either.texts("mark.cause") == ["寒波", "大雪", "列車の運休"]

    either.click("#tabs >> text=Links")
    for by, strokes in {
        "words": ["fact", "fact"],
        "topic": ["topic", "fact"],
        "both": ["fact", "fact", "topic"],
    }.items():
        either.click(f"text=By {by}")
        assert [edge["stroke"] for edge in either.drawn("edges")] == strokes
    either.click_at(*either.edge("Score 0.50")["route"])
    assert either.texts("mark.effect") == ["駅が混雑した", "けが人が出た"]

    either.click("#tabs >> text=Stories")
    assert either.texts(".story bdi") == ["列車が運休", "大雪", "強風"]
    either.click(".story .amount")
    assert either.texts("mark") == ["大雪", "のため", "列車が運休した"]

    either.click("#tabs >> text=Topics")
    either.click(".topics >> text=寒波")
    assert either.texts(".effects li bdi") == ["大雪"]


def test_article_text_stays_text(either):
    either.search("100%の'")
    either.click(".effects .amount")
    assert either.texts("mark.effect") == [FORMULA]
    assert SCRIPT in either.texts(".quote footer")[0]
    assert either.texts(".quote a") == []
    for phrase in ("%%", "_", "'; DROP TABLE pairs; --", "\\", "<b>"):
        either.search(phrase)
        assert either.texts("h1") == [f"No cause or effect of “{phrase}” was found"]
    either.page.wait_for_selector(".empty .chip >> text=大雪")
    either.click("#tabs >> text=Chains")
    either.click("text=Show all")
    assert SCRIPT in either.texts(".chain .chip")
    assert either.page.evaluate("[window.hacked, document.images.length]") == [None, 0]


def test_filters_and_days(tab, live):
    def causes():
        return dict(zip(tab.texts(".causes li a bdi"), tab.texts(".causes .amount"), strict=True))

    tab.open(live + "?q=運休")
    tab.click(".matches .chip")
    assert causes() == {"大雪": "2", "強風": "1"}
    for name, value, expected in [
        ("confidence", "0.9", {"大雪": "2"}),
        ("source", "見本日報", {"大雪": "1"}),
        ("kind", "purpose", {"点検": "1"}),
        ("modality", "hedged,hypothetical", {"強風": "1"}),
    ]:
        tab.choose(name, value)
        assert causes() == expected
        tab.click("#filters >> text=Clear")
    tab.page.locator("input[name=to]").press_sequentially("03112011")
    tab.settle()
    assert causes() == {"大雪": "1", "強風": "1"}

    tab.open(live + "?from=2011-03-12&to=2011-03-12")
    assert "列車の運休" in tab.boxes()
    assert "寒波" not in tab.boxes()


def test_the_report_asks_the_network_for_nothing_and_says_what_it_is(tab, report):
    tab.open(report)
    tab.search("人出の多さ")  # in a span, but in no label
    assert tab.texts(".effects li bdi") == ["けが人"]
    scope, note = tab.texts("#notices p")
    assert scope.startswith("Report for 2011-03-11 to 2011-03-12: 11 articles")
    assert note.startswith("written sample")
    assert tab.requests == [report]


def test_an_empty_database_and_a_bad_address_say_what_to_do(tab, live, settings):
    with serving(settings) as url:
        assert "causal-etl run FILE" in tab.open(url).texts(".empty code")
    assert "Clear the days and filters" in tab.open(live + "?from=2020-01-01").texts(".empty a")
    assert "from" in tab.open(live + "?from=yesterday").texts("[role=alert]")[0]
    assert "400" in tab.faults.pop()


def test_the_sample_is_marked_by_its_offsets_and_no_boxes_overlap(tab, db):
    ingest_and_run(db, sample_articles())
    stated = set(db.table("SELECT sentence, cause_text FROM pairs")[1])
    with serving(db.settings) as url:
        for address in ("", "?view=links&by=both", "?q=地震&depth=3&breadth=15"):
            tab.open(url + address)
            boxes = tab.drawn(
                "boxes.map(({id}) => document.querySelector('.picture').network.body.nodes[id].shape)"
                ".map(({left, top, width, height}) => [left, top, left + width, top + height])"
            )
            assert len(boxes) > 10
            for a, b in combinations(boxes, 2):
                assert a[2] <= b[0] or b[2] <= a[0] or a[3] <= b[1] or b[3] <= a[1]
        tab.click(".effects .amount")
        sentence = re.sub(" … .*", "", tab.texts("blockquote")[0])
        assert (sentence, tab.texts("mark.cause")[0]) in stated
