"""One period as a file spells it: 2024-01-07, 7 Jan 2024, 2024W02, 202402, Semana 02."""

import datetime
import re
from typing import Literal, NamedTuple

from breakbone_shared.tables.text import ascii_digits, tidy, words

FIRST_YEAR, LAST_YEAR = 1900, 2199
# Thailand's 2567 is 2024.
BUDDHIST_ERA, BUDDHIST_YEARS = 543, range(2530, 2600)
_LONE_YEAR = re.compile(r"\s*((?:19|20)[0-9]{2}|25[3-9][0-9])(\.0+)?\*?\s*")


class Label(NamedTuple):
    """A day (`number` is its month), a week or a month, or one of two forms that the whole column settles.

    "either" has day and month in an unknown order. "numbered" is a week or a month. `iso` marks a week
    written as ISO 8601 writes it, which some publishers do for weeks that are not ISO's.
    """

    kind: Literal["day", "either", "week", "month", "numbered"]
    year: int | None
    number: int
    day: int = 1
    weekday: int | None = None
    iso: bool = False

    def first_day(self, weekday: int = 0) -> datetime.date | None:
        """None if there is no such period. A numbered week begins on `weekday` unless it names its own."""
        if self.year is None or not FIRST_YEAR <= self.year <= LAST_YEAR:
            return None
        if self.kind == "week":
            weekday = weekday if self.weekday is None else self.weekday
            start = _week_one(self.year, weekday) + datetime.timedelta(weeks=self.number - 1)
            return start if self.number > 0 and start < _week_one(self.year + 1, weekday) else None
        try:
            return datetime.date(self.year, self.number, self.day)
        except ValueError, OverflowError:
            return None


_MONTH_NAMES = (
    "jan january enero ene janeiro janvier janv januari জানুয়ারি",
    "feb february febrero fevereiro fev fevrier fevr februari ফেব্রুয়ারি",
    "mar march marzo marco mars maret mac মার্চ",
    "apr april abril abr avril avr এপ্রিল",
    "may mayo maio mai mei মে",
    "jun june junio junho juin juni জুন",
    "jul july julio julho juillet juil juli julai জুলাই",
    "aug august agosto ago aout agustus agu ogos আগস্ট",
    "sep sept september septiembre setiembre setembro set septembre সেপ্টেম্বর",
    "oct october octubre outubro out octobre oktober okt অক্টোবর",
    "nov november noviembre novembro novembre নভেম্বর",
    "dec december diciembre dic dezembro dez decembre desember des disember dis ডিসেম্বর",
)
_MONTHS = {name: number for number, names in enumerate(_MONTH_NAMES, 1) for name in words(names).split()}
_WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
_WEEK_WORD = r"(?:epi ?)?(?:w|wk|week|ew|mw|se|s|sem|semana|semaine|minggu) ?"
_YEAR = r"(?:19|20|21)\d\d"
_FILLER = re.compile(
    r"\b(?:(?:mon|tues?|wed|wednes|thu|thurs|fri|sat|satur|sun)(?:day)?|de|of)\b|(?<=\d)(?:st|nd|rd|th)\b"
)
_ISO_DATE = re.compile(r"(\d{4})-(\d\d)-(\d\d)")
_TIME = re.compile(
    r"[T ,]+\d\d?:\d\d(?::\d\d(?:\.\d+)?)? ?(?:[AP]M)? ?(?:Z|UTC|GMT|[-+]\d\d:?\d\d)?$", re.IGNORECASE
)
_LATE_IN_UTC = re.compile(r"[T ](?:1[3-9]|2[0-3]):[03]0:00(?:\.0+)? ?(?:Z|\+00:?00)$")
_RANGE = re.compile(r"(\d{4}-\d\d-\d\d)/(\d{4}-\d\d-\d\d)|(.{6,}?) (?:-|\u2013|to) (.{6,})")
_SPREADSHEET_EPOCH = datetime.date(1899, 12, 30)
_UNIX_EPOCH = datetime.date(1970, 1, 1)


def parse_label(text: str) -> Label | None:
    if iso := _ISO_DATE.fullmatch(text):
        return Label("day", int(iso[1]), int(iso[2]), int(iso[3]))
    text = tidy(text)
    # An evening in UTC is the next day's midnight somewhere in Asia, so its day is unknown.
    if len(text) > 60 or _LATE_IN_UTC.search(text):
        return None
    if span := _RANGE.fullmatch(text):
        text = span[1] or span[3]
    joined = re.search(r"\w\.?[-/']\w", text) is not None
    text = words(_TIME.sub("", text).removesuffix(".0"))
    if text.isdecimal():
        return _from_digits(text)
    return _numeric_date(text) or _week(text) or _with_month_name(text, joined)


def lone_year(text: str) -> int | None:
    found = _LONE_YEAR.fullmatch(ascii_digits(text))
    return _full_year(found[1]) if found else None


def range_end(text: str) -> str:
    """The second date of 2024-01-07/2024-01-13, or "" if the text is no range."""
    span = _RANGE.fullmatch(text.strip()) if len(text) <= 60 else None
    return (span[2] or span[4]) if span else ""


def _from_digits(text: str) -> Label | None:
    number = int(text)
    if len(text) <= 2:
        return Label("numbered", None, number)
    if re.fullmatch(rf"{_YEAR}\d\d", text):
        return Label("numbered", number // 100, number % 100)
    if re.fullmatch(rf"{_YEAR}\d{{4}}", text):
        return Label("day", number // 10_000, number // 100 % 100, number % 100)
    if 20_000 < number < 80_000:
        date = _SPREADSHEET_EPOCH + datetime.timedelta(days=number)
    elif len(text) in (9, 10, 12, 13):
        days, seconds = divmod(number // 1000 if len(text) > 10 else number, 86_400)
        if seconds > 43_200:
            return None
        date = _UNIX_EPOCH + datetime.timedelta(days=days)
    else:
        return None
    return Label("day", date.year, date.month, date.day)


def _numeric_date(text: str) -> Label | None:
    if found := re.fullmatch(r"(\d{4}) (\d\d?) (\d\d?)", text):
        return Label("day", int(found[1]), int(found[2]), int(found[3]))
    if found := re.fullmatch(r"(\d\d?) (\d\d?) (\d{4}|\d\d)", text):
        return Label("either", _full_year(found[3]), int(found[2]), int(found[1]))
    if found := re.fullmatch(rf"({_YEAR}) (\d\d?)", text):
        return Label("numbered", int(found[1]), int(found[2]))
    if found := re.fullmatch(rf"(\d\d?) ({_YEAR})", text):
        return Label("numbered", int(found[2]), int(found[1]))
    if found := re.fullmatch(rf"({_YEAR}) ?m(\d\d?)", text):
        return Label("month", int(found[1]), int(found[2]))
    return None


def _week(text: str) -> Label | None:
    # 2024W02 is ISO 8601, and 2024SunW2 is DHIS2's way to name another first weekday.
    if found := re.fullmatch(rf"({_YEAR}) ?({'|'.join(_WEEKDAYS)})?w(\d\d?)", text):
        weekday = _WEEKDAYS.index(found[2]) if found[2] else None
        return Label("week", int(found[1]), int(found[3]), weekday=weekday, iso=weekday is None)
    if found := re.fullmatch(rf"(?:({_YEAR}) ?)?{_WEEK_WORD}(\d\d?)(?: ({_YEAR}))?", text):
        year = found[1] or found[3]
        return Label("week", int(year) if year else None, int(found[2]))
    return None


def _with_month_name(text: str, joined: bool) -> Label | None:
    """Jan-24, `joined` as spreadsheets write it, is a month; Jan 24 and 24-Jan are days."""
    parts = re.findall(r"\d+|[^\d\s]+", _FILLER.sub(" ", text))
    names, numbers = [part for part in parts if not part.isdecimal()], [p for p in parts if p.isdecimal()]
    if len(names) != 1 or names[0] not in _MONTHS or len(numbers) > 2:
        return None
    month = _MONTHS[names[0]]
    if len(numbers) == 2:
        day, year = numbers[::-1] if len(numbers[0]) == 4 else numbers
        return Label("day", _full_year(year), month, int(day))
    if not numbers:
        return Label("month", None, month)
    if len(numbers[0]) < 4 and (parts[0].isdecimal() or not joined):
        return Label("day", None, month, int(numbers[0]))
    return Label("month", _full_year(numbers[0]), month)


def _full_year(digits: str) -> int:
    year = int(digits)
    if year in BUDDHIST_YEARS:
        return year - BUDDHIST_ERA
    return year if len(digits) > 2 else year + (2000 if year < 69 else 1900)


def _week_one(year: int, weekday: int) -> datetime.date:
    """Week 1 is the first with four days in the year, which makes it the one that holds 4 January."""
    fourth = datetime.date(year, 1, 4)
    return fourth - datetime.timedelta(days=(fourth.weekday() - weekday) % 7)
