"""Reads a date as people write it. One that could mean two days is no date."""

import re
from contextlib import suppress
from datetime import date as Date

from council.adrs.words import fold

_MONTHS = {
    name: number
    for number, names in enumerate(
        (
            "january jan janvier janv januar enero janeiro gennaio januari января",
            "february feb fevrier fevr februar febrero fevereiro febbraio februari февраля",
            "march mar mars marz marzo marco maart марта",
            "april apr avril avr abril aprile апреля",
            "may mai mayo maio maggio mei мая",
            "june jun juin juni junio junho giugno июня",
            "july jul juillet juil juli julio julho luglio июля",
            "august aug aout agosto augustus августа",
            "september sep sept septembre septiembre setembro settembre сентября",
            "october oct octobre oktober okt octubre outubro ottobre октября",
            "november nov novembre noviembre novembro ноября",
            "december dec decembre dezember dez diciembre dezembro dicembre декабря",
        ),
        start=1,
    )
    for name in names.split()
}
_YEAR = r"(?P<year>(?:19|20)\d\d)"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|er)?"
_MONTH = r"(?P<month>[^\W\d_]{3,10})"
_GAP = r"[ ,./-]{1,3}(?:(?:of|de) )?"
_FORMS = [
    rf"(?<![^\W_]){form}(?!\d)"
    for form in (
        rf"{_YEAR} ?[-/._年년\u2010-\u2013] ?(?P<month>\d\d?) ?[-/._月월\u2010-\u2013] ?{_DAY}",
        rf"{_YEAR}(?P<month>\d\d)(?P<day>\d\d)",
        rf"{_DAY}{_GAP}{_MONTH}{_GAP}{_YEAR}",
        rf"{_MONTH}{_GAP}{_DAY}{_GAP}{_YEAR}",
        rf"{_YEAR}{_GAP}{_MONTH}{_GAP}{_DAY}",
        rf"{_DAY}\. ?(?P<month>\d\d?)\. ?{_YEAR}",
        rf"{_DAY}[-/](?P<either>\d\d?)[-/]{_YEAR}",
    )
]


def date_in(text: str) -> Date | None:
    """The first date in the text."""
    folded = fold(text[:200])
    found = [match for form in _FORMS for match in re.finditer(form, folded)]
    dates = (_date(match.groupdict()) for match in sorted(found, key=re.Match.start))
    return next(filter(None, dates), None)


def _date(parts: dict[str, str]) -> Date | None:
    day = int(parts["day"])
    if "either" in parts:
        month, day = sorted((day, int(parts["either"])))
        if day <= 12 and day != month:
            return None
    else:
        month = int(name) if (name := parts["month"]).isdecimal() else _MONTHS.get(name, 0)
    with suppress(ValueError):
        return Date(int(parts["year"]), month, day)
    return None
