"""Dates as people and programs write them. What could be read two ways is refused, never guessed."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from functools import lru_cache
from unicodedata import normalize

from causal_etl.ingest.limits import Unreadable
from causal_etl.records import TOKYO

YEARS = range(1868, 2200)

_ERAS = {"明治": 1868, "大正": 1912, "昭和": 1926, "平成": 1989, "令和": 2019}
_ERAS |= {short: year for letter, (era, year) in zip("mtshr", _ERAS.items(), strict=True) for short in (letter, era[0])}
_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()
_ZONES = {"z": 0, "ut": 0, "utc": 0, "gmt": 0, "jst": 9, "日本時間": 9, "asia/tokyo": 9, "kst": 9, "cet": 1, "cest": 2}
_ZONES |= {"est": -5, "edt": -4, "cdt": -5, "mst": -7, "mdt": -6, "pst": -8, "pdt": -7}  # CST is also China's
_KANJI_DIGITS = str.maketrans("〇一二三四五六七八九元", "01234567891")

_NAME = rf"(?P<name>{'|'.join(_MONTHS)})[a-z]*\.?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_MONTH_DAY = r" ?[-/.年 ] ?(?P<month>\d\d?) ?[-/.月 ] ?(?P<day>\d\d?)(?!\d)(?: ?日|\.)?"
_DATES = [
    re.compile(pattern)
    for pattern in (
        rf"(?:西暦)?(?P<year>\d{{4}}){_MONTH_DAY}",
        rf"(?P<era>{'|'.join(_ERAS)})\.? ?(?P<year>\d\d?){_MONTH_DAY}",
        r"(?P<year>\d{4})(?P<month>\d\d)(?P<day>\d\d)(?:\.0$)?",
        rf"{_DAY}[-/. ]*{_NAME}[-/, ]*(?P<year>\d{{4}})",
        rf"{_NAME}[-/ ]*{_DAY}[-/, ]+(?P<year>\d{{4}})",
        r"(?P<day>\d\d?)\.(?P<month>\d\d?)\.(?P<year>\d{4})",  # with dots, the day always comes first
        r"(?P<first>\d\d?)[-/](?P<second>\d\d?)[-/](?P<year>\d{4})",
    )
]
_REORDERINGS = [
    (re.compile(r"^([a-z]{3}, \d\d? [a-z]{3}) ([0-4]\d) (?=\d\d:)"), r"\1 20\2 "),  # RSS allows two-digit years
    (re.compile(r"^([a-z]{3} [a-z]{3} +\d\d?) (\d\d:.*) (\d{4})$"), r"\1 \3 \2"),  # the Unix `date` command
]
_SHORT_YEAR = re.compile(r"\d\d?[-/.年 ](\d\d?|[a-z]{3})[-/.月 ]\d\d?(?!\d)")
_NOISE = re.compile(
    r"\(?(?:\b(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?|[月火水木金土日]曜日?)\)?,?|\([月火水木金土日祝・]+\)"
    r"|(?:配信|公開|掲載|発表|更新|付け?|ごろ|頃)$|^'|\((?:平成|令和|昭和)\d+年?\)|\((?:\D*標準時|[a-z ]+ time)\)"
)
_CLOCK = re.compile(
    r"(?:[t_, ]|at)*(?:(?P<before>午前|午後|am|pm)? ?(?P<hour>\d\d?)"
    r"(?:[:時.]? ?(?P<minute>\d\d|(?<=[:時])\d)分?(?::?(?P<second>\d\d?)(?P<fraction>[.,]\d+)?秒?)?|時|(?= ?[ap]\.?m))"
    r" ?(?P<after>[ap](?=\.?m))?(?:\.?m\.?)?)?"
    r" ?(?:(?:gmt|utc)?(?P<sign>[-+])(?P<hours>\d\d?):?(?P<minutes>\d\d)?)?"
    rf" ?[(\[]?(?P<zone>{'|'.join(_ZONES)})?[)\]]?"
)
_WITHIN = re.compile(
    r"(?<![\d.])(?:(?:(?:19|20)\d\d|(?:昭和|平成|令和) ?(?:\d\d?|元))"
    r" ?[-/.年] ?\d\d? ?[-/.月] ?\d\d?日?|(?:19|20)\d{6})(?!\d)"
    r"(?: ?\(.{1,3}\))?(?: *(?:午前|午後)?\d\d?[:時]\d\d?(?:分|:\d\d)?(?: ?[AP]M)?)?"
)
_HALF_DAYS = {"午前": 0, "am": 0, "a": 0, "午後": 12, "pm": 12, "p": 12}

_UNIX, _SPREADSHEET = datetime(1970, 1, 1, tzinfo=UTC), datetime(1899, 12, 30, tzinfo=TOKYO)
# Counts from an epoch, told apart by their size. None of them can also be read as 20110311, 2011031114 or longer.
_COUNTS = [
    (re.compile(r"[2-6]\d{4}(\.\d+)?"), _SPREADSHEET, 86_400),
    (re.compile(r"(1[0-8]|[6-9])\d{8}(\.\d+)?"), _UNIX, 1),
    (re.compile(r"(1\d|[6-9])\d{11}(\.0)?"), _UNIX, 0.001),
]


def parse_time(value: object) -> datetime:
    """The moment that a cell or field names. With no zone it is Tokyo's, and with no time, midnight."""
    if isinstance(value, datetime):
        moment = datetime.combine(value.date(), value.time(), value.tzinfo or TOKYO)  # no subclass, such as pandas'
    elif isinstance(value, date):
        moment = datetime.combine(value, time(), TOKYO)
    else:
        moment = _parse(str(value)[:100])
    if moment.year not in YEARS:
        raise Unreadable(f'the date "{value}" is not between the years {YEARS[0]} and {YEARS[-1]}.')
    return moment


def find_time(text: str) -> datetime | None:
    """The first date with a year that stands inside a longer text."""
    return first_time(_WITHIN.findall(normalize("NFKC", text)))


def first_time(values: Iterable[object]) -> datetime | None:
    """The first of the values that is a date."""
    for value in filter(None, values):
        with suppress(Unreadable):
            return parse_time(value)
    return None


@lru_cache(4096)
def _parse(given: str) -> datetime:
    text = _arabic(normalize("NFKC", given).lower().strip().replace("−", "-"))
    for pattern, usual in _REORDERINGS:
        text = pattern.sub(usual, text)
    text = " ".join(_NOISE.sub(" ", text).split())
    for pattern, epoch, unit in _COUNTS:
        if pattern.fullmatch(text):
            return epoch + timedelta(seconds=round(float(text) * unit))
    for pattern in _DATES:
        if (day := pattern.match(text)) and (clock := _CLOCK.fullmatch(text, day.end())):
            try:
                return datetime.combine(_day(day.groupdict(), given), time(), _zone(clock)) + _since_midnight(clock)
            except (ValueError, OverflowError) as error:
                raise Unreadable(f'there is no such date or time as "{given}".') from error
    problem = "could be several dates" if _SHORT_YEAR.match(text) else "is not a date with a year, month and day"
    raise Unreadable(f'"{given}" {problem}. Write it as 2011-03-11 or 2011-03-11 14:46.')


def _arabic(text: str) -> str:
    """二十三 and 二三 as 23."""
    digits = text.translate(_KANJI_DIGITS)
    return re.sub(r"(\d?)十(\d?)", lambda match: (match[1] or "1") + (match[2] or "0"), digits)


def _day(parts: dict[str, str], given: str) -> date:
    if not int(parts["year"]):
        raise ValueError
    year = int(parts["year"]) + (_ERAS[parts["era"]] - 1 if "era" in parts else 0)
    if "first" not in parts:
        return date(
            year, _MONTHS.index(parts["name"]) + 1 if "name" in parts else int(parts["month"]), int(parts["day"])
        )
    low, high = sorted((int(parts["first"]), int(parts["second"])))
    if low != high <= 12:
        one, other = date(year, low, high), date(year, high, low)
        raise Unreadable(f'"{given}" could be several dates. Write it as {one} or {other}.')
    return date(year, low, high)


def _since_midnight(clock: re.Match[str]) -> timedelta:
    hour, minute, second = (int(clock[part] or 0) for part in ("hour", "minute", "second"))
    if (hour, minute) > (24, 0) or minute > 59 or second > 60:
        raise ValueError
    if (half := clock["before"] or clock["after"]) and hour <= 12:
        hour = hour % 12 + _HALF_DAYS[half]
    fraction = float((clock["fraction"] or "0").replace(",", "."))
    return timedelta(hours=hour, minutes=minute, seconds=second + fraction)


def _zone(clock: re.Match[str]) -> tzinfo:
    if clock["sign"]:
        offset = timedelta(hours=int(clock["hours"]), minutes=int(clock["minutes"] or 0))
        return timezone(-offset if clock["sign"] == "-" else offset)
    return timezone(timedelta(hours=_ZONES[clock["zone"]])) if clock["zone"] else TOKYO
