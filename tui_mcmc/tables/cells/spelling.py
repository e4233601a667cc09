"""Dates in words, respelt so that one set of formats reads them in any of the commoner languages."""

import re

import polars as pl

# English, German, French, Spanish, Italian, Portuguese, Dutch, Scandinavian and Russian, whole or cut short.
_MONTHS = {
    "Jan": "jan januar january jänner jän janvier janv enero ene gennaio gen janeiro januari янв января "
    "январь",
    "Feb": "feb february februar février févr fév febrero febbraio fevereiro fev februari фев февр февраля "
    "февраль",
    "Mar": "mar march märz mär mrz mars marzo março maart mrt marts мар марта март",
    "Apr": "apr april avril avr abril abr aprile апр апреля апрель",
    "May": "may mai mayo maggio mag maio mei maj мая май",
    "Jun": "jun june juni juin junio giugno giu junho июн июня июнь",
    "Jul": "jul july juli juillet juil julio luglio lug julho июл июля июль",
    "Aug": "aug august août agosto ago augustus augusti авг августа август",
    "Sep": "sep sept september septembre septiembre settembre set setembro сен сент сентября сентябрь",
    "Oct": "oct october oktober okt octobre octubre ottobre ott outubro out окт октября октябрь",
    "Nov": "nov november novembre noviembre novembro ноя нояб ноября ноябрь",
    "Dec": "dec december dezember dez décembre déc diciembre dic dicembre dezembro desember des дек декабря "
    "декабрь",
}
_MONTH_OF = {word: month for month, words in _MONTHS.items() for word in words.split()}
MONTH_WORDS = "|".join(_MONTH_OF)
MONTH_NUMBERS = {name.lower(): number for number, name in enumerate(_MONTHS, 1)}  # once they are respelt
_RESPELLINGS = {
    r" (@|at|um|à|-) (\d\d?:)": " ${2}",
    r" de |  +": " ",
    r" ?г\.": "",
    r"(?i)\b(\d\d?)(st|nd|rd|th|er|\.) ([^\W\d])": "${1} ${3}",
    r"(?i)(\d)(st|nd|rd|th)\b": "${1}",
    r"^(\d+)\. (\d+)\. (\d+)\.?": "${1}.${2}.${3}",
    r"(:\d\d),(\d+)": "${1}.${2}",
    r"(/\d{4}):": "${1} ",  # a web server's log
    r"^[A-Z][a-z]{2} ([A-Z][a-z]{2}) (\d\d?) ([\d:]+) (\d{4})": "${2} ${1} ${4} ${3}",  # git, and C's ctime
}


def respelt(text: pl.Series) -> pl.Series:
    """Only the patterns that a few cells call for are run: each takes far longer to compile than to match."""
    seen = text.drop_nulls()
    cells = seen.gather_every(len(seen) // 40 + 1).to_list()
    for pattern, plain in _RESPELLINGS.items():
        if any(re.search(pattern, cell) for cell in cells):
            text = text.str.replace_all(pattern, plain)
            cells = [re.sub(pattern, re.sub(r"\$\{(\d)\}", r"\\g<\1>", plain), cell) for cell in cells]
    if not any(word.lower() in _MONTH_OF for cell in cells for word in re.findall(r"[^\W\d]+", cell)):
        return text
    words = text.str.extract_all(r"[^-0-9 ,./:+]+").explode().drop_nulls().unique()
    for word in words:
        if (month := _MONTH_OF.get(word.lower())) is not None:
            text = text.str.replace(rf"(^|[-0-9 ,./]){word}\.?($|[-0-9 ,/])", f"${{1}}{month}${{2}}")
    return text
