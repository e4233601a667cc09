"""Dates in words, respelt so that one set of formats reads them in any of the commoner languages."""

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
MONTH_WORDS = "|".join(_MONTHS.values()).replace(" ", "|")
_RESPELLINGS = {
    r" (@|at|um|à|-) (\d\d?:)": " ${2}",
    r" de | +": " ",
    r" ?г\.": "",
    r"(?i)\b(\d\d?)(st|nd|rd|th|er|\.) (\p{L})": "${1} ${3}",
    r"(?i)(\d)(st|nd|rd|th),": "${1},",
    r"^(\d+)\. (\d+)\. (\d+)\.?": "${1}.${2}.${3}",
    r"(:\d\d),(\d+)": "${1}.${2}",
    r"(/\d{4}):": "${1} ",  # a web server's log
    r"^[A-Z][a-z]{2} ([A-Z][a-z]{2}) (\d\d?) ([\d:]+) (\d{4})": "${2} ${1} ${4} ${3}",  # git, and C's ctime
}


def respelt(text: pl.Series) -> pl.Series:
    if not text.str.contains(r"[^-\d:./TZ+ ]|\. | - |  |/\d{4}:").any():
        return text
    for pattern, plain in _RESPELLINGS.items():
        text = text.str.replace_all(pattern, plain)
    for month, words in _MONTHS.items():
        text = text.str.replace(rf"(?i)\b({words.replace(' ', '|')})\b\.?", month)
    return text
