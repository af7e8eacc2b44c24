"""Delimited text, under any extension."""

import csv
import io
import re
from itertools import islice

import chardet
import numpy as np

from mixwright.core.data import limits
from mixwright.core.data.formats import grid
from mixwright.core.data.sheet import Sheet
from mixwright.core.errors import InputError

# A table is nearly all digits, so an open choice among all encodings would have too little to go on.
UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
ENCODINGS = (*UNICODE, "cp1252", "cp1254", "mac-roman", "gb18030", "big5")
SEPARATORS = ("\t", ";", ",", "|", " ")
NUMBER = re.compile(r"\s*[-+]?\d[\d.,]*\s*")
LINE_WITH_A_DIGIT = re.compile(rb"\d[^\r\n]*")
SEPARATOR_LINE = re.compile(r'\A"?sep=(.)"?[^\S\n]*(?=\n)', re.IGNORECASE)


def decode(data: bytes) -> str:
    if max(data.count(b"\n"), data.count(b"\r")) > limits.MOST_ROWS and next(
        islice(LINE_WITH_A_DIGIT.finditer(data), limits.MOST_ROWS, None), None
    ):
        raise limits.too_many_results()
    encoding = chardet.detect(data, include_encodings=ENCODINGS, max_bytes=len(data) + 1)["encoding"]
    if encoding is None or data.startswith(b"%PDF"):
        raise InputError("It is not a table. Open an Excel or OpenDocument workbook, or a CSV file.")
    return data.decode(encoding, errors="replace")


def read(text: str) -> Sheet:
    text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n").lstrip("\ufeff").rstrip("\x1a\0")
    if text.lstrip()[:1] in ("<", "{") and re.match(r'\s*(<[?!]|<html|<table|\{\s*["\\])', text, re.IGNORECASE):
        raise InputError("It is a web page or a document, not a table. Save its table as .xlsx or .csv.")
    if "\0" in text:
        raise InputError(
            "It holds bytes that are no text, so it is damaged or not a table. Save it again as .xlsx or .csv."
        )
    declared = SEPARATOR_LINE.match(text)
    text = text[declared.end() :] if declared else text
    separator = declared[1] if declared else _separator(text[:100_000].split("\n")[:200])

    lines = text.split("\n")
    if separator == " ":
        text = "\n".join(lines := [line.strip() for line in lines])
    used = [line.rstrip(separator + " ") for line in lines]
    filled = np.flatnonzero(np.fromiter(map(len, used), int, len(used)))
    if not (height := grid.end_of_table(filled)):
        return Sheet("", np.empty((0, 0), dtype=object))
    widest = max(used[:height], key=lambda line: line.count(separator))
    limits.check_shape(height, len(_split(widest, separator)))
    notes = grid.stray_notes(filled[filled >= height])
    return Sheet("", _cells("\n".join(used[:height]), separator), separator=separator, notes=notes)


def _cells(text: str, separator: str) -> np.ndarray:
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=separator != "\t")
    rows: list[list[str]] = []
    try:
        for row in reader:
            # A quote that is never closed swallows the lines after it.
            if reader.line_num > len(rows) + 1 and any(_holds_rows(cell, separator) for cell in row):
                raise csv.Error
            rows.append(row)
    except csv.Error:
        raise InputError(f"A quotation mark in row {len(rows) + 1} is never closed. Remove or close it.") from None
    width = max(map(len, rows))
    limits.check_shape(len(rows), width)
    cells = np.array([row if len(row) == width else row + [""] * (width - len(row)) for row in rows], dtype=object)
    cells[cells == ""] = None
    return cells


def _holds_rows(cell: str, separator: str) -> bool:
    return any(_numbers_in(line, separator) > 2 for line in cell.split("\n")[1:])


def _separator(lines: list[str]) -> str:
    """The one that frees the most numbers, since a comma may as well be a decimal mark."""
    freed = {separator: sum(_numbers_in(line, separator) for line in lines) for separator in SEPARATORS}
    freed[" "] //= 3  # spaces also stand beside other separators, and before units
    return max(SEPARATORS, key=lambda one: (freed[one], one != " " and not any(freed.values()) and lines[0].count(one)))


def _numbers_in(line: str, separator: str) -> int:
    cells = _split(line, separator)
    return sum(map(bool, map(NUMBER.fullmatch, cells))) if len(cells) > 1 else 0


def _split(line: str, separator: str) -> list[str]:
    return next(csv.reader([line[: csv.field_size_limit()]], delimiter=separator, skipinitialspace=True), [])
