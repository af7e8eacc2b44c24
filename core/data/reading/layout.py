"""Where the table lies in a sheet: its header, its columns and its rows of data."""

import re
from collections import Counter
from dataclasses import dataclass, replace

import numpy as np

from mixwright.core.data import limits
from mixwright.core.data.options import Choice, Unclear
from mixwright.core.data.reading import header as headers
from mixwright.core.data.reading.cells import Cells, Kind, scan, spelling
from mixwright.core.data.reading.header import CENTRAL_ROLES, Header
from mixwright.core.data.reading.meaning import meaning
from mixwright.core.data.reading.vocabulary import CELL_WORDS, listed, squashed
from mixwright.core.data.roles import MATERIALS, Role
from mixwright.core.data.sheet import Sheet, letter, places, quoted
from mixwright.core.errors import InputError

TOTALS, STATISTICS = (frozenset(listed(CELL_WORDS[name])) for name in ("total", "statistic"))


@dataclass(frozen=True, eq=False)
class Layout:
    sheet: Sheet
    header_row: int  # from 0
    header_rows: tuple[int, ...]  # all that could be the header
    headers: dict[int, str]  # by position in the sheet; no two alike
    columns: dict[int, Cells]  # of the rows of data only
    rows: np.ndarray
    captions: str  # the text above and below the table, which may name units
    notes: tuple[str, ...]


def frame_layout(sheet: Sheet) -> Layout:
    """A DataFrame to predict: its first row is the header, and every other row counts."""
    names = _distinct({position: spelling(name) for position, name in enumerate(sheet.cells[0])})
    columns = {position: scan(sheet.cells[1:, position]) for position in names}
    return Layout(sheet, 0, (0,), names, columns, np.arange(1, len(sheet.cells)), "", ())


def find_layout(sheet: Sheet, header_row: int | None) -> Layout:
    sheet = _unmerged(sheet)
    columns = [scan(column) for column in sheet.cells.T]
    kinds = np.column_stack([column.kind for column in columns]) if columns else np.zeros((0, 0))
    filled = np.flatnonzero((kinds > Kind.EMPTY).any(axis=1))
    if not filled.size:
        raise InputError("It is empty.")
    candidates = headers.candidates(sheet, filled, (kinds == Kind.NUMBER).sum(axis=1))
    header = headers.read_header(sheet, _chosen_header(sheet, candidates, filled, header_row))
    if sheet.separator:
        header = _aligned(header, columns, kinds)

    below = filled[filled > header.bottom]
    kept, notes = _table_columns(header, kinds[below], below)
    rows, row_notes = _table_rows(sheet, header, kinds[:, list(kept)], below, list(kept), columns, header_row is None)
    if not rows.size:
        raise InputError(f"There are no rows of numbers under the header in row {header.row + 1}. Add the results.")
    if len(rows) > limits.MOST_RESULTS:
        raise limits.too_many_results()
    if (above := filled[filled < header.top]).size:
        notes.insert(0, f"The header is in row {header.row + 1}; {places(above)} above it: not read.")
    around = sheet.cells[np.r_[above[-20:], filled[filled > rows[-1]][:20]]]
    return Layout(
        sheet=sheet,
        header_row=header.row,
        header_rows=tuple(sorted({header.row, *candidates[:8]})),
        headers=_distinct(kept),
        columns={position: _without_dittos(columns[position][rows]) for position in kept},
        rows=rows,
        captions="\n".join(dict.fromkeys(cell for cell in around.flat if isinstance(cell, str))),
        notes=(*sheet.notes, *notes, *row_notes),
    )


def _unmerged(sheet: Sheet) -> Sheet:
    """A merged cell holds for all its rows. Across columns only text does: a number would count twice."""
    if not sheet.merges:
        return sheet
    cells = sheet.cells.copy()
    for top, left, bottom, right in sheet.merges:
        if top < cells.shape[0] and left < cells.shape[1]:
            value = cells[top, left]
            is_text = isinstance(value, str) and not re.fullmatch(r"[\d.,%\s]+", value)
            covered = cells[top : bottom + 1, left : (right if is_text else left) + 1]
            covered[np.equal(covered, None)] = value
    return replace(sheet, cells=cells)


def _chosen_header(sheet: Sheet, candidates: list[int], filled: np.ndarray, given: int | None) -> int:
    if given is not None:
        if given - 1 not in filled:
            raise _which_header(f"Row {given} is empty.", sheet, candidates[:8] or filled[:5].tolist())
        return given - 1
    down_the_side = Counter(
        meaning(spelling(cell)).role for cell in sheet.cells[filled[:40], :2].flat if isinstance(cell, str)
    )
    best = headers.weight(sheet.cells[candidates[0]]) if candidates else 0
    if best < 3 and Role.STRENGTH in down_the_side and len(down_the_side.keys() & MATERIALS) > 1:
        raise InputError("Its mixes run across the columns. Transpose the table, so that each mix has a row.")
    if not candidates:
        raise InputError("It has no header row. Name the columns in the row above the numbers: Cement, Water, Age…")
    return candidates[0]


def _which_header(problem: str, sheet: Sheet, rows: list[int]) -> Unclear:
    shown = {row: quoted((spelling(cell) for cell in sheet.cells[row] if cell is not None), 4) for row in rows}
    choices = [Choice(f"{row + 1} ({names})", {"header_row": row + 1}) for row, names in shown.items()]
    return Unclear(f"{problem} Which row is the header?", "header_row", choices)


def _aligned(header: Header, columns: list[Cells], kinds: np.ndarray) -> Header:
    """In delimited text, a separator too many shifts the rest of its line into the wrong columns."""
    past = max((position for position, name in enumerate(header.names) if name), default=0) + 1
    body = kinds[header.bottom + 1 :]
    if past >= len(columns) or not (over := np.flatnonzero(body[:, past] == Kind.NUMBER)).size:
        return header
    first = columns[0][header.bottom + 1 :][body[:, 0] > Kind.EMPTY]
    if past + 1 == len(columns) and len(over) > len(first.raw) / 2 and header.names[0]:
        if not first.is_numeric or (np.diff(first.number) > 0).all():
            return replace(header, names=["", *header.names[:-1]])  # R writes row names under no header
    raise InputError(
        f"Row {over[0] + header.bottom + 2} has more cells than the header has names, so its numbers cannot be told "
        "apart. Put quotes around numbers that hold the separator, or name the last column."
    )


def _table_columns(header: Header, kinds: np.ndarray, rows: np.ndarray) -> tuple[dict[int, str], list[str]]:
    """The table's columns with their names. Notes and small tables beside it are left out."""
    filled = kinds > Kind.EMPTY
    is_gap = ~filled.any(axis=0) & ~np.array([bool(name) for name in header.names])
    blocks = [block[~is_gap[block]].tolist() for block in np.split(np.arange(len(is_gap)), np.flatnonzero(is_gap))]
    central = [sum(meaning(header.names[position]).role in CENTRAL_ROLES for position in block) for block in blocks]
    main = blocks[int(np.argmax(central))]
    length = np.count_nonzero(filled[:, main].any(axis=1))

    kept, aside = {}, []
    for block in blocks:
        of_concrete = [meaning(header.names[position]).role in CENTRAL_ROLES for position in block]
        is_side_table = 2 * sum(of_concrete) <= len(block) and not filled[length // 2 :, block].any()
        for position in block:
            name = header.names[position]
            if block is main or not is_side_table:
                if name or (block is main and 2 * np.count_nonzero(filled[:, position]) > length):
                    kept[position] = name or f"Column {letter(position)}"
                    continue
            if filled[:, position].any():
                aside.append(places(rows[filled[:, position]], position))
    if sum(count > 1 for name, count in Counter(kept.values()).items() if meaning(name).role in MATERIALS) > 1:
        raise InputError("It holds several tables side by side. Put their rows under one header.")
    return kept, [f"Notes beside the table are not read: {', '.join(aside)}."] if aside else []


def _table_rows(
    sheet: Sheet,
    header: Header,
    kinds: np.ndarray,
    rows: np.ndarray,
    positions: list[int],
    columns: list[Cells],
    may_ask: bool,
) -> tuple[np.ndarray, list[str]]:
    """The rows of data, without repeated headers, lines of text and totals."""
    rows = rows[(kinds[rows] > Kind.EMPTY).any(axis=1)]
    numeric = np.array([columns[position][rows].is_numeric for position in positions], dtype=bool)
    numbers = (kinds[rows] == Kind.NUMBER).sum(axis=1)
    wordy = ((kinds[rows] == Kind.TEXT) & numeric).sum(axis=1) > 1

    notes = []
    own = {
        tuple(squashed(spelling(cell)) for cell in sheet.cells[row, positions])
        for row in range(header.top, header.bottom + 1)
    }
    repeated = np.zeros(len(rows), dtype=bool)
    suspects = wordy | (kinds[rows] == kinds[header.bottom]).all(axis=1)
    for at in np.flatnonzero(suspects)[:20_000].tolist():
        cells = sheet.cells[rows[at], positions]
        if (cells == sheet.cells[header.bottom, positions]).all() or (
            wordy[at] and tuple(squashed(spelling(cell)) for cell in cells) in own
        ):
            repeated[at] = True
        elif (
            wordy[at]
            and not numbers[at]
            and headers.weight(cells) >= 2
            and not _says_the_same(sheet, int(rows[at]), header)
        ):
            if may_ask and _is_results_table(cells) and numbers[at:].astype(bool).sum() > 2:
                raise _which_header("The sheet holds more than one table.", sheet, [header.row, int(rows[at])])
            notes.append(f"Another table starts in row {rows[at] + 1}; {places(rows[at:])}: not read.")
            rows, numbers, repeated = rows[:at], numbers[:at], repeated[:at]
            break

    totals = _totals(rows, [columns[position] for position in positions], kinds[rows], numbers > 0) & ~repeated
    for skipped, what in (
        (repeated, "a repeated header"),
        (totals, "totals"),
        ((numbers == 0) & ~repeated & ~totals, "no numbers"),
    ):
        if skipped.any():
            notes.append(f"Not read, since it holds {what}: {places(rows[skipped])}.")
    return rows[(numbers > 0) & ~repeated & ~totals], notes


def _says_the_same(sheet: Sheet, row: int, header: Header) -> bool:
    """A repeated header in other words, or a row of symbols under the first."""
    pairs = [
        (meaning(spelling(cell)), meaning(name))
        for cell, name in zip(sheet.cells[row], header.names, strict=True)
        if cell
    ]
    return row == header.bottom + 1 or all(
        new.role in (None, old.role) and new.unit in ("", old.unit) and new.age in (None, old.age) for new, old in pairs
    )


def _is_results_table(cells: np.ndarray) -> bool:
    roles = {meaning(spelling(cell)).role for cell in cells}
    return Role.STRENGTH in roles and bool(roles & {*CENTRAL_ROLES} - {Role.STRENGTH})


def _totals(rows: np.ndarray, columns: list[Cells], kinds: np.ndarray, has_numbers: np.ndarray) -> np.ndarray:
    """Rows that a word such as "Average" opens, and a last row that is the sum or mean of the others."""
    if not rows.size:
        return np.zeros(0, dtype=bool)
    labels = np.full(len(rows), "", dtype=object)
    first = (kinds >= Kind.TEXT).argmax(axis=1)
    for at, column in enumerate(columns):
        # A label further right counts where the column is one of numbers.
        opens = (kinds[:, at] == Kind.TEXT) & ((first == at) | ((at < 3) and column[rows].is_numeric))
        labels[opens] = column.raw[rows[opens]]
    words = {
        label: re.sub(r"\s*[(:=].*|\s+(values?|of .*)$", "", spelling(label).casefold()).rstrip(".")
        for label in set(labels)
    }
    totals = np.isin(labels, [label for label, word in words.items() if word in TOTALS or word.startswith("total ")])
    statistics = np.isin(labels, [label for label, word in words.items() if word in STATISTICS])
    at_foot = np.logical_and.accumulate((totals | statistics | ~has_numbers)[::-1])[::-1]
    if not (statistics & ~at_foot).any():
        totals |= statistics

    data = np.flatnonzero(has_numbers & ~totals)
    if len(data) > 3:
        values = [column.number[rows[data]] for column in columns]
        varied = [(v[-1], v[:-1][~np.isnan(v[:-1])]) for v in values if not np.isnan(v[-1])]
        varied = [(last, above) for last, above in varied if above.size and above.min() < above.max()]
        is_sum = [np.isclose(last, above.sum(), rtol=1e-3) for last, above in varied]
        is_mean = [np.isclose(last, above.mean(), rtol=2e-4) and last not in above for last, above in varied]
        totals[data[-1]] = (bool(varied) and all(is_sum)) or (len(varied) > 2 and all(is_mean))
    return totals


def _without_dittos(cells: Cells) -> Cells:
    ditto = cells.kind == Kind.DITTO
    return cells[np.maximum.accumulate(np.where(ditto, 0, np.arange(len(ditto))))] if ditto.any() else cells


def _distinct(names: dict[int, str]) -> dict[int, str]:
    """A header that occurs again gets its column's letter."""
    first = {name: position for position, name in reversed(names.items())}
    return {at: name if first[name] == at else f"{name} [column {letter(at)}]" for at, name in names.items()}
