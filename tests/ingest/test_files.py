import bz2
import csv
import gzip
import io
import json
import subprocess
import sys
from dataclasses import replace
from datetime import datetime

import openpyxl
import pandas as pd
import pytest
from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

from causal_etl.errors import SettingsError
from causal_etl.ingest import canonical_url, limits, read_articles, read_frame
from causal_etl.records import TOKYO, Article, Refusal
from tests.ingest.web import BODY, page

HEADER = ["id", "source", "title", "body", "published"]
ROWS = [
    ["1", "架空新聞", "大雪で運休", "　大雪のため、①髙崎線が運休した。1,200人に影響した。", "2011-03-11 14:46"],
    ["2", "見本通信", '工場が"停止"', "停電で工場が止まった。\n再開は未定だ; 会社が発表した。", "2011-03-13 09:05"],
]
RECORDS = [dict(zip(HEADER, row, strict=True)) for row in ROWS]
CLEAN = [
    Article(id_, body, title, source, None, datetime.fromisoformat(when).replace(tzinfo=TOKYO))
    for id_, source, title, body, when in ROWS
]
LINES = "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in RECORDS)


def table(header=HEADER, above=(), below=(), **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows([*above, header, ROWS[0], [], ROWS[1], *below])
    return text.getvalue()


def workbook(**sheets):
    book, data = openpyxl.Workbook(), io.BytesIO()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(data)
    return data.getvalue()


@pytest.fixture
def read(tmp_path):
    def run(name, content, *arguments, **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return list(read_articles([str(tmp_path / name)], *arguments, **options))

    return run


NATIVE = [[int(row[0]), *row[1:4], datetime.fromisoformat(row[4])] for row in ROWS]
FORMS = {
    "plain.jsonl": LINES,
    "bom-crlf.jsonl": ("\ufeff" + LINES.replace("\n", "\r\n\r\n")),
    "fenced.jsonl": f"```json\n{LINES}```\n",
    "powershell.jsonl": LINES.encode("utf-16"),
    "packed.jsonl.gz": gzip.compress(LINES.encode()),
    "packed-with-no-name": bz2.compress(LINES.encode()),
    "lines.json": LINES,
    "array.jsonl": json.dumps(RECORDS),
    "indented.json": json.dumps(RECORDS, indent=2),
    "jq.json": "\n".join(json.dumps(record, indent=2) for record in RECORDS),
    "wrapped.json": json.dumps({"status": "ok", "articles": RECORDS}, indent=1),
    "pandas.json": pd.DataFrame(RECORDS).to_json(),
    "plain.csv": table(),
    "bom.CSV": table().encode("utf-8-sig"),
    "excel.csv": table(["ＩＤ", "媒体", "見出し", "本文", "掲載日"]).encode("cp932"),
    "excel-unicode.txt": table(delimiter="\t").encode("utf-16"),
    "semicolons.csv": "sep=;\r\n" + table(["Id", "Source ", "Headline", "TEXT", "Date"], delimiter=";"),
    "titled.csv": table(above=[["記事"], []], below=[["合計"], [""] * 5, HEADER]),
    "old-mac.tsv.gz": gzip.compress(table(delimiter="\t", lineterminator="\r", quoting=csv.QUOTE_ALL).encode()),
    "plain.xlsx": workbook(news=[["一覧"], [], [None, *HEADER], *([None, *row] for row in NATIVE)]),
    "sheets.xlsx": workbook(notes=[["メモ"]], first=[HEADER, ROWS[0]], second=[HEADER, ROWS[1]]),
    "plain.parquet": pd.DataFrame(NATIVE, columns=HEADER, index=[5, 9]).to_parquet(),
    "packed.parquet.gz": gzip.compress(pd.DataFrame(RECORDS).to_parquet()),
}


@pytest.mark.parametrize("name", FORMS)
def test_every_form_gives_the_same_articles(read, name):
    assert read(name, FORMS[name]) == CLEAN


@pytest.mark.parametrize("name", ["excel.csv", "plain.xlsx", "packed.jsonl.gz", "indented.json"])
def test_standard_input(name):
    script = "from causal_etl.ingest import *; print([a.id for a in read_articles(['-'])])"
    data = FORMS[name] if isinstance(FORMS[name], bytes) else FORMS[name].encode()
    assert subprocess.run([sys.executable, "-c", script], input=data, capture_output=True).stdout == b"['1', '2']\n"


@pytest.mark.parametrize("encoding", ["utf-8", "cp932", "utf-16"])
def test_files_longer_than_any_buffer(read, encoding):
    records = [RECORDS[1] | {"id": str(number), "body": "雪で止まった。" * 200} for number in range(900)]
    assert read("a.json", json.dumps(records, ensure_ascii=False).encode(encoding)) == [
        replace(CLEAN[1], id=record["id"], body=record["body"]) for record in records
    ]


def test_a_frame():
    frame = pd.DataFrame(NATIVE, columns=HEADER).rename(columns={"body": "記事全文"}).set_index("published")
    assert list(read_frame(frame, {"body": "記事全文"})) == CLEAN
    frame = pd.DataFrame(
        {"text": ["雪。", "雨。"], "date": pd.to_datetime(["2011-03-11", None]), "n": [1, 2], "x": None}
    )
    article, refusal = read_frame(frame)
    assert (json.dumps(article.meta), refusal.place.row) == ('{"n": 1}', 2)


def test_a_folder_is_read_in_order_without_its_litter(tmp_path):
    names = ["b/2011-03-12.txt", "a_20110311.txt", "~$a.xlsx", ".hidden/c.txt", "page_files/d.html", "photo.jpg"]
    for name in names:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(BODY, encoding="utf-8")
    assert [(a.day.day, a.body) for a in read_articles([str(tmp_path)])] == [(11, BODY), (12, BODY)]


def test_a_text_is_dated_by_a_line_of_its_own_and_never_by_its_prose(read):
    assert read("a.txt", f"見出し\n平成23年3月11日\n{BODY}")[0].day.isoformat() == "2011-03-11"
    assert "no date" in read("a.txt", "2011年3月11日に雪が降った。")[0].reason
    assert read("a.txt", BODY, dated=False)[0].published_at is None


def test_a_saved_page(read):
    [article] = read("a.html", page(head='<link rel="canonical" href="https://example.jp/1">'))
    assert (article.id, article.source, article.body) == ("https://example.jp/1", "example.jp", BODY)
    assert "no date" in read("a.html", page(published=None))[0].reason


def test_a_warc_gives_its_japanese_pages(read):
    data = io.BytesIO()
    writer = WARCWriter(data, gzip=False)
    for path, status, html in [("en", "200 OK", "<p>Snow.</p>"), ("gone", "404 No", page()), ("1", "200 OK", page())]:
        headers = StatusAndHeaders(status, [("Content-Type", "text/html; charset=Shift_JIS")], "HTTP/1.1")
        body = html.encode("cp932")
        record = writer.create_warc_record(
            f"https://example.jp/{path}", "response", io.BytesIO(body), len(body), http_headers=headers
        )
        writer.write_record(record)
    [article] = read("a.warc.gz", gzip.compress(data.getvalue()))
    assert (article.id, article.body) == ("https://example.jp/1", BODY)
    assert "cut short" in read("a.warc", data.getvalue()[:-60])[0].reason


GOOD = '{"body": "雪。", "published": "2011-03-11"}'


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (GOOD[:-5], "not valid JSON"),
        ("[1]", "not a JSON object"),
        ('{"published": "2011-03-11"}', 'no "body"'),
        (GOOD.replace("雪。", " "), "body is empty"),
        (GOOD.replace('"雪。"', '["雪。"]'), "must be text"),
        (GOOD.replace('"2011-03-11"', "null"), "date is missing"),
        (GOOD.replace("2011-03-11", "03/04/05"), "several dates"),
        (GOOD.replace('"body"', '"text": "雨。", "content"'), "--column body=NAME"),
        (GOOD.replace("雪。", "雪" * 1_000_001), "limit is 1,000,000"),
        (GOOD.replace("雪。", "x" * limits.RECORD_CHARACTERS), "limit of 16,000,000"),
        (GOOD.replace("}", ', "x": ' + "[" * 10_000 + "]" * 10_000 + "}"), "nested"),
        (GOOD.replace("}", ', "id": "1.23457E+15"}'), "rounded"),
        (GOOD.replace("雪。", "\udcff"), "not utf-8"),
    ],
    ids=lambda value: ascii(value[-20:]),
)
@pytest.mark.parametrize("at", [0, 1])
def test_a_bad_line_is_refused_and_the_rest_are_kept(read, line, cause, at):
    lines = [GOOD, GOOD]
    lines.insert(at, line)
    items = read("a.jsonl", "\n".join(lines).encode(errors="surrogateescape"))
    refusal = items.pop(at)
    assert cause in refusal.reason and refusal.place.row == at + 1
    assert [article.body for article in items] == ["雪。"] * 2


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ('"閉じない引用,2011-03-11', "quote"),
        ("雪,雨,2011-03-11", "3 cells"),
        ("#NAME?,2011-03-11", "spreadsheet error"),
    ],
)
def test_a_bad_row_costs_no_other(read, row, cause):
    first, refusal, *rest = read("a.csv", f'本文,日付\n"一\n行目",2011-03-11\n{row}\n二,2011-03-11\n"三",2011-03-11\n')
    assert cause in refusal.reason and refusal.place.row == 4
    assert [article.body for article in (first, *rest)] == ["一\n行目", "二", "三"]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.jsonl", "", "empty"),
        ("a.csv", "名前,日付\n雪,2011-03-11\n", 'no "body" among "名前", "日付"'),
        ("a.csv", "本文,本文,日付\n雪,雨,2011-03-11\n", "could each be"),
        ("a.json", json.dumps(RECORDS)[:-1], "cut short"),
        ("a.json", json.dumps(RECORDS)[:-9], "not valid JSON"),
        ("a.jsonl.gz", gzip.compress(LINES.encode())[:-9], "cut short"),
        ("a.xlsx", FORMS["plain.xlsx"][:-99], "damaged"),
        ("a.parquet", FORMS["plain.parquet"][:-9], "damaged"),
        ("a.xls", b"\xd0\xcf\x11\xe0", "Save it as xlsx"),
    ],
    ids=lambda value: ascii(value[:12]) if isinstance(value, str) else "bytes",  # an archive holds its time
)
def test_a_bad_file_is_one_refusal(read, name, content, cause):
    [refusal] = [item for item in read(name, content) if isinstance(item, Refusal)]
    assert cause in refusal.reason and refusal.place.file.endswith(name)


def test_a_missing_file_stops_no_other(tmp_path):
    (tmp_path / "b").write_text(LINES, encoding="utf-8")
    refusal, *articles = read_articles([str(tmp_path / "a"), str(tmp_path / "b")])
    assert "No such file" in refusal.reason and articles == CLEAN


def test_named_columns(read):
    text = "要約,body,日付\n雪。,雨。,2011-03-11\n"
    [article] = read("a.csv", text, {"body": "要約"})
    assert (article.body, article.meta) == ("雪。", {"body": "雨。"})
    assert 'no "見出"' in read("a.csv", text, {"title": "見出"})[0].reason
    with pytest.raises(SettingsError):
        read("a.csv", text, {"text": "要約"})


def test_text_stays_as_given_and_meta_is_json(read):
    [article] = read("a.jsonl", '{"body": " a\\u0000\\ud800\\r\\n", "date": 20110311, "x": [NaN, 1e999, {"y": 1}]}')
    assert (article.body, article.meta) == (" a\x00\ud800\r\n", {"x": [None, None, {"y": 1}]})


def test_identity(read):
    def identity(**values):
        return read("a.jsonl", json.dumps({"body": "雪で\n止まる", "published": "2011-03-11"} | values))[0].id

    assert identity(id=7, url="https://example.jp/1") == "7"
    assert identity(url="https://example.jp/1?utm_source=x") == "https://example.jp/1"
    assert identity() == identity(published="2011-03-10T15:00Z", url="-") == identity(body="雪て\u3099\r\n止まる")
    assert len({identity(), identity(source="a"), identity(title="a"), identity(body="雨")}) == 4


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("HTTPS://u:p@Example.JP:443?b=2&fbclid=x&a=1#top", "https://example.jp/?a=1&b=2"),
        ("http://example.jp/雪/%e9%9b%a8?ref=rss&n_cid=1", "http://example.jp/%E9%9B%AA/%E9%9B%A8"),
        ("http://example.jp/view?ref=1234&cid=56#!/a", "http://example.jp/view?cid=56&ref=1234#!/a"),
    ],
)
def test_canonical_url(url, expected):
    assert canonical_url(url) == canonical_url(expected) == expected
