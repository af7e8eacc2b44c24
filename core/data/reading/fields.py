"""A column of the file, and what the reader makes of it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mixwright.core.data import units
from mixwright.core.data.options import Choice, Options, Unclear
from mixwright.core.data.reading.cells import Cells
from mixwright.core.data.reading.layout import Layout
from mixwright.core.data.reading.meaning import Meaning, meaning
from mixwright.core.data.reading.vocabulary import squashed, unit_named
from mixwright.core.data.roles import MATERIALS, Role
from mixwright.core.data.sheet import letter, quoted
from mixwright.core.errors import InputError

CHOSEN = "Your choice."


@dataclass(frozen=True)
class Field:
    position: int
    header: str
    role: Role
    is_input: bool
    unit: str  # of the file's values
    table_unit: str
    name: str  # of the table column that it feeds, "" for none
    reason: str
    age: float | None  # in days, where the header of a strength gives it
    specimen: str


@dataclass(eq=False)
class Draft:
    """A Field in the making, with its cells."""

    position: int
    header: str
    cells: Cells
    meaning: Meaning
    role: Role
    reason: str = ""
    unit: str = ""
    table_unit: str = ""
    name: str = ""
    is_input: bool = False
    is_text: bool = False
    age: float | None = None
    specimen: str = ""
    unit_is_chosen: bool = False
    is_repeated: bool = False  # another column has the same header

    @property
    def is_chosen(self) -> bool:
        return self.reason.startswith(CHOSEN)

    @property
    def is_mass(self) -> bool:
        is_total = self.role is Role.OTHER_PROPORTION and not self.meaning.has("share", "ratio")
        return self.role in (*MATERIALS, Role.BINDER) or (is_total and self.unit != units.PERCENT)

    @cached_property
    def positives(self) -> np.ndarray:
        return self.cells.number[self.cells.number > 0]

    @cached_property
    def typical(self) -> float:
        """The median of its numbers above 0, or 0."""
        return float(np.median(self.positives)) if self.positives.size else 0.0

    def becomes(self, role: Role, reason: str = "") -> None:
        if not self.is_chosen:
            self.role, self.reason = role, reason

    def reread(self, said: Meaning, reason: str = "") -> None:
        self.meaning = said
        self.becomes(said.role or Role.PROPERTY, reason or (said.rule.reason if said.rule else ""))

    def remark(self, sentence: str) -> None:
        self.reason = f"{self.reason} {sentence}".strip()

    def finished(self) -> Field:
        return Field(**{name: getattr(self, name) for name in Field.__dataclass_fields__})


def having(drafts: list[Draft], *roles: Role) -> list[Draft]:
    return [draft for draft in drafts if draft.role in roles]


def first_drafts(layout: Layout, options: Options) -> list[Draft]:
    """Each column as its header and the user describe it."""
    drafts = []
    plains = [header.removesuffix(f" [column {letter(position)}]") for position, header in layout.headers.items()]
    for (position, header), plain in zip(layout.headers.items(), plains, strict=True):
        cells = layout.columns[position]
        unit = meaning(plain).unit or (cells.usual_unit if cells.is_numeric else "")
        draft = Draft(
            position, header, cells, meaning(plain), Role.PROPERTY, unit=unit, is_repeated=plains.count(plain) > 1
        )
        draft.reread(draft.meaning if draft.meaning.unit or not unit else meaning(f"{plain} ({unit})"))
        drafts.append(draft)
    for key, unit in options.units.items():
        draft = find(drafts, key)
        draft.unit, draft.unit_is_chosen = (
            unit if unit in units.choices(Role.PROPERTY) else unit_named(unit) or unit,
            True,
        )
        if units.PERCENT in (draft.unit, draft.meaning.unit):
            draft.reread(meaning(f"{draft.meaning.label} ({draft.unit})"))
    for key, role in options.roles.items():
        draft = find(drafts, key)
        draft.role, draft.reason = role, CHOSEN
    return drafts


def find(drafts: list[Draft], key: str) -> Draft:
    """The column that the user means by a header, a name in the table or a letter."""
    for is_meant in (
        lambda draft: key in (draft.header, draft.name),
        lambda draft: squashed(draft.header) == squashed(key),
        lambda draft: squashed(draft.meaning.label) == squashed(meaning(key).label),
        lambda draft: letter(draft.position) == key,
    ):
        if len(meant := [draft for draft in drafts if is_meant(draft)]) == 1:
            return meant[0]
    raise InputError(f"There is no one column “{key}”. The columns are {quoted((d.header for d in drafts), 60)}.")


def which_unit(problem: str, drafts: list[Draft], offered: tuple[str, ...], options: Options) -> Unclear:
    return Unclear(
        f"{problem} What is the unit of {quoted(draft.header for draft in drafts)}?",
        "units",
        [Choice(unit, {"units": options.units | {draft.header: unit for draft in drafts}}) for unit in offered],
    )
