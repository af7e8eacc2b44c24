"""Charts and Listings, numbered and cut to the width of a page."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import count, groupby

from PySide6.QtGui import QFontMetricsF, QImage
from PySide6.QtWidgets import QApplication

from mixwright.gui.drawing import picture
from mixwright.gui.drawing.chart import Chart, Field, Texts
from mixwright.gui.drawing.listing import Listing
from mixwright.gui.report.contents import Part
from mixwright.gui.units import Units

TEXT_WIDTH_MM = 174
PIXELS_PER_MM = 96 / picture.MM_PER_INCH
_TALLEST_MM = 215
_PAGE_WIDTH = TEXT_WIDTH_MM * PIXELS_PER_MM
_WRAPS_FROM = 100  # pixels; a longer text may take several lines


@dataclass(frozen=True)
class Figure:
    number: int
    title: str
    note: str
    width: int
    height: int


@dataclass(frozen=True)
class FigureRow:
    figures: list[Figure]


@dataclass(frozen=True)
class PrintedTable:
    number: int
    title: str
    headers: list[str]
    alignments: list[str]
    widths: list[float]  # percentages
    rows: list[list[tuple[str, str]]]  # text and tone
    note: str


@dataclass
class Layout:
    units: Units
    images: dict[int, QImage] = field(default_factory=dict)  # by figure number
    _table_numbers: Iterator[int] = field(default_factory=lambda: count(1))

    def arrange(self, parts: Iterable[Part]) -> Iterator[str | FigureRow | PrintedTable]:
        for is_small_chart, run in groupby(parts, key=lambda part: isinstance(part, Chart) and not _is_wide(part)):
            if is_small_chart:
                charts = [part for part in run if isinstance(part, Chart)]
                for pair in (charts[i : i + 2] for i in range(0, len(charts), 2)):
                    yield self._figures(pair, TEXT_WIDTH_MM / 2 if len(pair) == 2 else 0.8 * TEXT_WIDTH_MM)
                continue
            for part in run:
                if isinstance(part, Listing):
                    yield from self._tables(part)
                else:
                    yield part if isinstance(part, str) else self._figures([part], TEXT_WIDTH_MM)

    def _figures(self, charts: list[Chart], width_mm: float) -> FigureRow:
        height_mm = min(max(66, *(picture.fitting_height(chart, min(width_mm, 105)) for chart in charts)), _TALLEST_MM)
        figures = []
        for chart in charts:
            number = len(self.images) + 1
            self.images[number] = picture.image(chart, self.units, width_mm, height_mm, dpi=220)
            figures.append(
                Figure(number, chart.title, chart.note, int(width_mm * PIXELS_PER_MM), int(height_mm * PIXELS_PER_MM))
            )
        return FigureRow(figures)

    def _tables(self, listing: Listing) -> Iterator[PrintedTable]:
        frame, number = listing.shown(self.units), next(self._table_numbers)
        texts = [list(map(listing.formatter(cells), cells)) for _, cells in frame.items()]
        alignments = ["right" if dtype.kind in "fiu" else "left" for dtype in frame.dtypes]
        widths = [_width(*column) for column in zip(frame, texts, alignments, strict=True)]
        slices = _slices(widths, repeated=alignments.index("left") + 1 if "left" in alignments[:2] else 1)
        for columns in slices:
            yield PrintedTable(
                number,
                listing.title + " (continued)" * (columns is not slices[0]),
                [frame.columns[c] for c in columns],
                [alignments[c] for c in columns],
                _percentages([widths[c] for c in columns]),
                [
                    [(texts[c][r], listing.tone(r, c) if listing.tone else "") for c in columns]
                    for r in range(len(frame))
                ],
                listing.note if columns is slices[-1] else "",
            )


def _is_wide(chart: Chart) -> bool:
    """Diagrams, heat maps and long lists of names would be cramped at half the width."""
    has_texts = any(isinstance(mark, Texts) for mark in chart.marks)
    is_map = any(isinstance(mark, Field) for mark in chart.marks)
    return (
        chart.wide
        or is_map
        or (chart.x.hidden and has_texts)
        or len(chart.x.names or ()) > 4
        or (chart.y.names is not None and (has_texts or chart.scale is not None))
    )


def _width(header: str, cells: list[str], alignment: str) -> float:
    """In pixels, with padding. Left to itself, Qt breaks numbers and names to give a header its room."""
    font = QApplication.font()
    font.setPixelSize(10)
    longest = sorted([*header.split(), *cells], key=len)[-20:]
    return (17 if alignment == "left" else 8) + 1.12 * max(
        map(QFontMetricsF(font).horizontalAdvance, longest), default=0
    )


def _percentages(widths: list[float]) -> list[float]:
    """Short columns get what they need, and those that wrap share the rest."""
    short = sum(width for width in widths if width <= _WRAPS_FROM)
    if sum(widths) > _PAGE_WIDTH > short:
        share = (_PAGE_WIDTH - short) / sum(math.sqrt(width) for width in widths if width > _WRAPS_FROM)
        widths = [width if width <= _WRAPS_FROM else share * math.sqrt(width) for width in widths]
    return [round(100 * width / sum(widths), 1) for width in widths]


def _slices(widths: list[float], repeated: int) -> list[list[int]]:
    """The columns of each printed part of a table. Every part starts with the columns that name the row."""
    slices = [list(range(min(repeated, len(widths))))]
    for column in range(repeated, len(widths)):
        if sum(min(widths[c], _WRAPS_FROM) for c in (*slices[-1], column)) > _PAGE_WIDTH:
            slices.append(list(range(repeated)))
        slices[-1].append(column)
    return slices
