"""The one table: it sorts, copies and exports, and stays quick with 200,000 rows."""

from typing import Any

import numpy as np
import pandas as pd
from PySide6.QtCore import (
    QAbstractTableModel,
    QItemSelectionModel,
    QLocale,
    QModelIndex,
    QPersistentModelIndex,
    Qt,
    Signal,
)
from PySide6.QtGui import QAction, QColor, QGuiApplication, QKeySequence, QPaintEvent
from PySide6.QtWidgets import QTableView, QWidget

from mixwright.core.storage.spreadsheet import as_text, write_table
from mixwright.gui.files import TABLE_FORMATS, export
from mixwright.gui.plots.listing import Listing
from mixwright.gui.state import State
from mixwright.gui.widgets.basic import STRETCH, button, column, label, row, tip

Index = QModelIndex | QPersistentModelIndex
_ROOT = QModelIndex()
# Qt asks for every role of every cell, and plain integers compare faster than its enums.
_DISPLAY, _EDIT, _TIP, _ALIGN, _BACKGROUND, _FOREGROUND = (
    int(getattr(Qt.ItemDataRole, f"{name}Role"))
    for name in ("Display", "Edit", "ToolTip", "TextAlignment", "Background", "Foreground")
)
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter


class _Cells(QAbstractTableModel):
    """Sorts with pandas: a proxy model would call back into Python for every comparison."""

    edited = Signal(int, int, str)

    def __init__(self, state: State, editable: bool, parent: QWidget) -> None:
        super().__init__(parent)
        self._state = state
        self._flags = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
        if editable:
            self._flags |= Qt.ItemFlag.ItemIsEditable
        self.load(Listing("", pd.DataFrame()))

    def load(self, listing: Listing) -> None:
        self.beginResetModel()
        self.listing = listing
        self.frame = listing.shown(self._state.units)
        self.order = np.arange(len(self.frame))
        self._columns = [cells.array for _, cells in self.frame.items()]
        self._spellers = [listing.formatter(cells) for _, cells in self.frame.items()]
        self._alignments = [
            _RIGHT if dtype.kind in "fiu" or n in listing.numeric else _LEFT
            for n, dtype in enumerate(self.frame.dtypes)
        ]
        self.endResetModel()

    def text(self, row: int, column: int) -> str:
        return self._spellers[column](self._columns[column][self.order[row]])

    def rowCount(self, parent: Index = _ROOT) -> int:
        return len(self.order)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return len(self._columns)

    def flags(self, index: Index) -> Qt.ItemFlag:
        return self._flags

    def data(self, index: Index, role: int = _DISPLAY) -> Any:
        if role in (_DISPLAY, _EDIT):
            return self.text(index.row(), index.column())
        if role == _ALIGN:
            return self._alignments[index.column()]
        if role in (_BACKGROUND, _FOREGROUND) and self.listing.tone:
            tone = self.listing.tone(self.order[index.row()], index.column())
            if tone and (tone == "muted") == (role == _FOREGROUND):
                return QColor(getattr(self._state.theme, tone))
        if role == _TIP:
            given = self.listing.tip(self.order[index.row()], index.column()) if self.listing.tip else ""
            text = self.text(index.row(), index.column())
            return tip(given or (text if len(text) > 24 else ""))
        return None

    def setData(self, index: Index, value: Any, role: int = _EDIT) -> bool:
        if str(value) != self.text(index.row(), index.column()):
            self.edited.emit(int(self.order[index.row()]), index.column(), str(value))
        return True

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _DISPLAY) -> Any:
        if (
            role not in (_DISPLAY, _ALIGN, _TIP)
            or orientation is Qt.Orientation.Vertical
            or section >= len(self._columns)
        ):
            return None
        if role == _TIP:
            return tip(self.listing.help.get(self.listing.frame.columns[section], self.frame.columns[section]))
        return self._alignments[section] if role == _ALIGN else _two_lines(self.frame.columns[section])

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        self.beginResetModel()
        self.order = np.arange(len(self.frame))
        if 0 <= column < len(self._columns):
            cells = self.frame.iloc[:, column].reset_index(drop=True)
            keys = cells.to_frame("value")
            if cells.dtype == object:  # numbers by size, then text
                keys = pd.DataFrame({"value": pd.to_numeric(cells, errors="coerce"), "text": cells.astype("str")})
            ascending = order is Qt.SortOrder.AscendingOrder
            self.order = keys.sort_values(list(keys), ascending=ascending, kind="stable").index.to_numpy()
        self.endResetModel()


def _two_lines(header: str) -> str:
    """A long header, broken at the space nearest its middle."""
    if "\n" in header:
        return header
    spaces = [i for i, letter in enumerate(header) if letter == " "]
    if len(header) <= 9 or not spaces:
        return header
    cut = min(spaces, key=lambda i: abs(2 * i - len(header)))
    return f"{header[:cut]}\n{header[cut + 1 :]}"


class _View(QTableView):
    def paintEvent(self, event: QPaintEvent) -> None:
        # Painting from Python keeps the interpreter lock, instead of queueing behind a worker for every cell.
        super().paintEvent(event)


class Table(QWidget):
    """Shows a Listing. Rows in its signals and methods are positions in the listing's frame, however it is sorted."""

    row_chosen = Signal(int)
    edited = Signal(int, int, str)  # row, column and the text typed

    def __init__(self, state: State, *tools: QWidget, editable: bool = False) -> None:
        super().__init__()
        self._state = state
        self._cells = _Cells(state, editable, self)
        self._cells.edited.connect(self.edited, Qt.ConnectionType.QueuedConnection)  # after the editor has closed
        self.view = _View()
        self.view.setModel(self._cells)
        self.view.setAlternatingRowColors(True)
        self.view.setWordWrap(False)
        self.view.setTabKeyNavigation(False)
        self.view.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.view.verticalHeader().hide()
        self.view.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 8)
        header = self.view.horizontalHeader()
        header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        header.setSortIndicatorClearable(True)
        # With the table's own selection, the header would ask about every selected cell each time that it is painted.
        header.setSelectionModel(QItemSelectionModel(self._cells, header))
        self.view.setSortingEnabled(True)
        self.view.selectionModel().currentRowChanged.connect(self._announce_row)

        copy = QAction("Copy", self.view, shortcut=QKeySequence(QKeySequence.StandardKey.Copy))
        copy.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        copy.triggered.connect(self.copy)
        self.view.addAction(copy)
        self.view.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)

        self._title, self._note = label(kind="heading"), label(kind="muted", wrap=True)
        copy_button = button("Copy", self.copy, "link", help="Copy the selected cells, or the whole table.")
        self.export_button = button("Export…", self.export, "link", help="Save this table as .xlsx or .csv.")
        top = row(self._title, STRETCH, *tools, copy_button, self.export_button, spacing=4)
        self.setLayout(column(top, self.view, self._note, grow=self.view, spacing=4))

    @property
    def listing(self) -> Listing:
        return self._cells.listing

    @property
    def frame(self) -> pd.DataFrame:
        """As the user sees it: in their units and order."""
        return self._cells.frame.iloc[self._cells.order]

    def display(self, listing: Listing) -> None:
        header = self.view.horizontalHeader()
        same_columns = listing.frame.columns.equals(self.listing.frame.columns)
        scroll = [(bar, bar.value()) for bar in (self.view.verticalScrollBar(), self.view.horizontalScrollBar())]
        self._cells.load(listing)
        self.view.sortByColumn(header.sortIndicatorSection() if same_columns else -1, header.sortIndicatorOrder())
        self._title.setText(listing.title)
        self.view.setAccessibleName(listing.title)
        self._note.setText(listing.note)
        self._note.setVisible(bool(listing.note))
        self._fit_columns()
        for bar, value in scroll:
            bar.setValue(value if same_columns else 0)

    def selected_rows(self) -> list[int]:
        return self._cells.order[self._selection()[0]].tolist()

    def selected_columns(self) -> list[int]:
        return self._selection()[1].tolist()

    def go_to(self, row: int, column: int = 0) -> None:
        index = self._cells.index(int(np.flatnonzero(self._cells.order == row)[0]), column)
        self.view.setCurrentIndex(index)
        self.view.scrollTo(index, QTableView.ScrollHint.PositionAtCenter)

    def copy(self) -> None:
        rows, columns = self._selection()
        part = self.frame.iloc[rows, columns] if len(rows) else self.frame
        text = as_text(part, header=len(part) == len(self.frame), decimal=QLocale.system().decimalPoint())
        QGuiApplication.clipboard().setText(text)

    def export(self) -> None:
        frame, title = self.frame, self.listing.title
        export(self, self._state, title, TABLE_FORMATS, lambda path, _: write_table(path, frame, title=title))

    def _selection(self) -> tuple[np.ndarray, np.ndarray]:
        rows, columns = (np.zeros(size, bool) for size in self._cells.frame.shape)
        selection = self.view.selectionModel().selection()
        for block in map(selection.at, range(selection.count())):
            rows[block.top() : block.bottom() + 1] = columns[block.left() : block.right() + 1] = True
        return np.flatnonzero(rows), np.flatnonzero(columns)

    def _announce_row(self, index: QModelIndex) -> None:
        if index.isValid():
            self.row_chosen.emit(int(self._cells.order[index.row()]))

    def _fit_columns(self) -> None:
        """From a few rows: Qt's own fitting asks for a thousand, column by column."""
        width, frame = self.fontMetrics().horizontalAdvance, self._cells.frame
        rows = range(0, len(frame), max(1, frame.size // 600, len(frame) // 40))
        for number, header in enumerate(frame.columns):
            longest = max((self._cells.text(row, number) for row in rows), key=len, default="")
            needed = max(width(longest) + 24, *(width(line) + 22 for line in _two_lines(header).split("\n")))
            self.view.setColumnWidth(number, min(needed, 420))
        self.view.horizontalHeader().setStretchLastSection(frame.shape[1] > 0 and frame.dtypes.iloc[-1].kind == "O")
