"""What Breakbone says to people: a code and parameters in the source, the wording in gettext catalogues."""

import gettext
import io
import re
import string
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import date
from functools import cache, lru_cache
from numbers import Real
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

if TYPE_CHECKING:
    from babel.messages import Catalog

ENGLISH = "en"
LOCALE = Path(__file__).parent / "locale"
LANGUAGES = (ENGLISH, *sorted({path.stem for path in LOCALE.glob("*.po")} - {ENGLISH}))
language: ContextVar[str] = ContextVar("language", default=ENGLISH)
_NUMBER = re.compile(r"[0-9][0-9,]*(?:\.[0-9]+)?")


@contextmanager
def speaking(lang: str) -> Iterator[None]:
    """Messages made within this are in that language."""
    token = language.set(lang)
    try:
        yield
    finally:
        language.reset(token)


class Message(str):
    """Text for a person, with the `code` and `parameters` that a program reads instead."""

    code: str
    parameters: Mapping[str, object]

    def __new__(cls, text: str, code: str, parameters: Mapping[str, object]) -> Self:
        message = super().__new__(cls, text)
        message.code, message.parameters = code, parameters
        return message

    def __reduce__(self) -> tuple[Any, ...]:
        return Message, (str(self), self.code, self.parameters)


class Catalogue:
    """A package's wording. A key is a code, or `code.variant` where one code has several wordings."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def __call__(self, key: str, /, **parameters: object) -> Message:
        """The wording is a format string. Where it has plural forms, `count` chooses among them."""
        lang, count = language.get(), parameters.get("count")
        wordings = _compiled(self.folder, lang)
        wording = key if count is None else wordings.ngettext(key, key, int(count))  # type: ignore[call-overload]
        if wording == key and (wording := wordings.gettext(key)) == key:
            raise KeyError(f"{self.folder} has no message {key}")
        shown = parameters if lang == ENGLISH else {name: _Local(value) for name, value in parameters.items()}
        return Message(wording.format_map(shown), key.partition(".")[0], parameters)

    def wordings(self, prefix: str) -> dict[str, str]:
        """Those whose keys begin so, unfilled and without the prefix: for a page's scripts."""
        translate = _compiled(self.folder, language.get()).gettext
        keys = (str(message.id) for message in read_catalogue(self.folder, ENGLISH))
        return {key.removeprefix(prefix): translate(key) for key in keys if key.startswith(prefix)}


@cache
def read_catalogue(folder: Path, lang: str) -> Catalog:
    from babel.messages.pofile import read_po

    with (folder / f"{lang}.po").open("rb") as source:
        return read_po(source, lang, abort_invalid=True)


@cache
def _compiled(folder: Path, lang: str) -> gettext.GNUTranslations:
    from babel.messages.mofile import write_mo

    compiled = io.BytesIO()
    write_mo(compiled, read_catalogue(folder, lang))
    wordings = gettext.GNUTranslations(io.BytesIO(compiled.getvalue()))
    if lang != ENGLISH:
        wordings.add_fallback(_compiled(folder, ENGLISH))
    return wordings


class _Local:
    """A parameter that writes its number or date as the current language does."""

    def __init__(self, value: object) -> None:
        self.value = value

    def __format__(self, spec: str) -> str:
        if isinstance(self.value, date):
            return local_date(self.value)
        return local_number(self.value, spec) if isinstance(self.value, Real) else format(self.value, spec)


def local_number(value: object, spec: str = ",.0f") -> str:
    """`format(value, spec)`, with the current language's marks, grouping and digits."""
    text = format(value, spec)
    return text if language.get() == ENGLISH else _NUMBER.sub(_rewritten, text)


def local_date(day: date, skeleton: str = "yMMMd") -> str:
    """`skeleton` names the parts to show, as in CLDR."""
    return _written_date(day, skeleton, language.get())


@lru_cache(maxsize=4096)
def _written_date(day: date, skeleton: str, lang: str) -> str:
    from babel.dates import format_skeleton

    return _in_own_digits(format_skeleton(skeleton, day, locale="en_GB" if lang == ENGLISH else lang))


def _rewritten(number: re.Match[str]) -> str:
    from babel import Locale
    from babel.numbers import format_decimal

    locale, (whole, _, fraction) = Locale(language.get()), number[0].partition(".")
    grouping = locale.decimal_formats[None].pattern.partition(".")[0] if "," in whole else "0"
    pattern = f"{grouping}.{'0' * len(fraction)}".rstrip(".")
    return _in_own_digits(format_decimal(number[0].replace(",", ""), pattern, locale))


def _in_own_digits(text: str) -> str:
    return text.translate(str.maketrans(string.digits, say("digits")))


say = Catalogue(LOCALE)
