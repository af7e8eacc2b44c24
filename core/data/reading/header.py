"""Finding a table's header, which may stand under a title and run over several rows."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from mixwright.core.data.options import Choice, Unclear
from mixwright.core.data.reading.cells import Kind, content, spelling
from mixwright.core.data.reading.meaning import meaning
from mixwright.core.data.reading.vocabulary import squashed, unit_named
from mixwright.core.data.roles import ADDITIONS, INPUTS_BY_DEFAULT, MATERIALS, PROPORTIONS, Role
from mixwright.core.data.sheet import Sheet, quoted

ROWS_SEARCHED = 60  # filled ones
LONGEST_NAME = 120
CENTRAL_ROLES = (*MATERIALS, *PROPORTIONS, Role.AGE, Role.STRENGTH)
RESULTS = (Role.STRENGTH, Role.OTHER_RESULT, Role.REPLICATE)


@dataclass(frozen=True)
class Header:
    row: int
    top: int
    bottom: int
    names: list[str]  # "" for a column that has none


def weight(row: np.ndarray) -> float:
    """How much a row looks like a header: its distinct names, those of concrete above all, less its numbers."""
    texts = dict.fromkeys(spelling(cell) for cell in row if isinstance(cell, str) and len(cell) <= LONGEST_NAME)
    names = [text for text in texts if content(text).kind is Kind.TEXT or meaning(text).age is not None]
    roles = [meaning(name).role for name in names if not unit_named(name)]
    known = sum(1 if role in CENTRAL_ROLES else 0.5 if role else 0.2 for role in roles)
    return known - 0.3 * (sum(content(cell).kind is Kind.NUMBER for cell in row) - sum(_is_number(n) for n in names))


def candidates(sheet: Sheet, filled_rows: np.ndarray, numbers_per_row: np.ndarray) -> list[int]:
    """Rows that may be the header, the likeliest first. The search ends with the first long run of numbers."""
    weights: dict[int, float] = {}
    run = 0
    for row in filled_rows[:ROWS_SEARCHED].tolist():
        run = run + 1 if numbers_per_row[row] > 1 else 0
        if run > 12 and max(weights.values(), default=0) >= 3:
            break
        if run < 3:
            weights[row] = weight(sheet.cells[row])
    best = max(weights.values(), default=0)
    return sorted((row for row in weights if weights[row] > 0), key=lambda row: -min(weights[row], 0.8 * best))


def which_header(problem: str, sheet: Sheet, rows: list[int]) -> Unclear:
    shown = {row: quoted((spelling(cell) for cell in sheet.cells[row] if cell is not None), 4) for row in rows}
    choices = [Choice(f"{row + 1} ({names})", {"header_row": row + 1}) for row, names in shown.items()]
    return Unclear(f"{problem} Which row is the header?", "header_row", choices)


def read_header(sheet: Sheet, row: int) -> Header:
    """The names of the columns, from `row` and the rows of groups or units next to it."""
    top = bottom = row
    while top > max(row - 2, 0) and _is_group_row(sheet, top - 1):
        top -= 1
    while bottom < min(row + 3, len(sheet.cells) - 1) and _continues(sheet, bottom + 1, row):
        bottom += 1

    levels = [_texts(sheet, level) for level in range(top, bottom + 1)]
    for at in range(len(levels) - 1):
        levels[at] = _spread(sheet, top + at, levels[at], levels[at + 1 :])
    pieces = [[piece for piece in dict.fromkeys(column) if piece] for column in zip(*levels, strict=True)]
    own = Counter(_last_name(column) for column in pieces)
    return Header(row, top, bottom, [_name(column, own[_last_name(column)] > 1) for column in pieces])


def _texts(sheet: Sheet, row: int) -> list[str]:
    return [
        "" if content(cell).kind <= Kind.BLANK and not str(cell).isalpha() else spelling(cell)
        for cell in sheet.cells[row]
    ]


def _is_number(text: str) -> bool:
    return content(text).kind is Kind.NUMBER


def _is_unit(text: str) -> bool:
    return bool(unit_named(text)) and not text[0].isdecimal()


def _is_group_row(sheet: Sheet, row: int) -> bool:
    """Groups such as "Compressive strength" stand over some of the columns; a title starts over the first."""
    texts, below = _texts(sheet, row), _texts(sheet, row + 1)
    named = [text for text in dict.fromkeys(texts) if text]
    if not named or not any(below) or any(text.endswith(":") or _is_number(text) for text in named):
        return False
    first = next(position for position, text in enumerate(below) if text)
    is_title = len(named) == 1 and any(texts[: first + 1])
    return not is_title and any(meaning(text).role or meaning(text).unit for text in named)


def _continues(sheet: Sheet, row: int, main: int) -> bool:
    """A row of units, or of the ages or specimens under a wide header."""
    texts, above = _texts(sheet, row), _texts(sheet, main)
    # A wide header leaves blanks to its right or, if it is a merged cell, repeats.
    is_carried = [position > 0 and name in ("", above[position - 1]) for position, name in enumerate(above)]
    under_wide, group = [], ""
    for position, text in enumerate(texts):
        group = above[position] or group
        is_wide = is_carried[position] or (any(is_carried[position + 1 : position + 2]) and texts[position + 1])
        if _is_number(text) and not (is_wide and meaning(group).role in (*RESULTS, Role.AGE)):
            return False
        under_wide += [text] if is_wide and text else []
    return any(_is_unit(text) for text in texts if text) or len(set(under_wide)) > 1


def _spread(sheet: Sheet, row: int, texts: list[str], below: list[list[str]]) -> list[str]:
    """Carries a group's name to the right, where no merged cell shows how far it reaches."""
    if any(top <= row <= bottom and right > left for top, left, bottom, right in sheet.merges):
        return texts
    spread, group = [], ""
    for text, *lower in zip(texts, *below, strict=True):
        under = next((piece for piece in lower if piece), "")
        group = (text if under else "") if text else group if under and _belongs(under, group) else ""
        spread.append(text or group)
    return spread


def _belongs(name: str, group: str) -> bool:
    own, of_group = meaning(name), meaning(group).role
    if of_group in RESULTS:
        return own.role in (None, Role.STRENGTH, Role.REPLICATE) or (own.role is of_group)
    return own.role not in (*RESULTS, Role.AGE) and own.role in (None, *INPUTS_BY_DEFAULT)


def _last_name(pieces: list[str]) -> str:
    return next((piece for piece in reversed(pieces) if not _is_unit(piece)), "")


def _name(pieces: list[str], is_repeated: bool) -> str:
    """The lowest name, with the names above it only where they change what it means."""
    if len(pieces) < 2:
        return "".join(pieces)
    *groups, name = [piece for piece in pieces if not _is_unit(piece)] or pieces[:1]
    unit = next((piece.strip("()[] ") for piece in reversed(pieces) if _is_unit(piece) and piece != name), "")
    for group in reversed(groups):
        above, own = meaning(group), meaning(name)
        if len(group) > 60:  # a sentence, of which only the unit can be trusted
            unit = unit or (above.unit if above.has("stress", "mass") else "")
            continue
        if _is_number(name) and not content(name).unit and above.has("time", "age"):
            name = f"{name} {above.unit if above.has('time') else 'd'}"
            group = "" if above.role is Role.AGE else above.label if above.has("time") else group
            above, own = meaning(group), meaning(name)
        joined = f"{above.label} {name}".strip()
        both = meaning(joined)
        is_family = own.role in (Role.CEMENT, Role.WATER, *ADDITIONS) and above.role in (
            None,
            Role.BINDER,
            Role.MIX_CODE,
        )
        adds = (both.role, both.age, both.specimen) != (own.role, own.age, own.specimen)
        says_little = own.role not in MATERIALS and above.role in (*MATERIALS, *RESULTS)
        if squashed(group) not in squashed(name) and (
            is_repeated or says_little or (adds and above.role and not is_family)
        ):
            name = joined
        takes_mass = own.role in (None, *MATERIALS, Role.BINDER)
        unit = unit or (above.unit if takes_mass or not above.has("mass") else "")
    return f"{name} ({unit})" if unit and not meaning(name).unit else name
