"""The steps from a sheet to results, in order."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from mixwright.core.data.limits import TooManyResults
from mixwright.core.data.options import Choice, Options, Unclear
from mixwright.core.data.reading.cells import Kind
from mixwright.core.data.reading.decimals import with_thousands
from mixwright.core.data.reading.fields import Draft, having
from mixwright.core.data.reading.layout import Layout, find_layout, frame_layout
from mixwright.core.data.reading.matching import match
from mixwright.core.data.reading.understanding import understand
from mixwright.core.data.reading.unfolding import Results, unfold
from mixwright.core.data.reading.values import Values, read_values
from mixwright.core.data.roles import MATERIALS, RECIPE, Role
from mixwright.core.data.schema import Column, Schema
from mixwright.core.data.sheet import Sheet, quoted
from mixwright.core.data.source import Source, naming
from mixwright.core.errors import InputError


@dataclass(frozen=True, eq=False)
class Reading:
    layout: Layout
    drafts: list[Draft]
    values: Values
    results: Results
    notes: list[str]

    @property
    def rows(self) -> np.ndarray:
        """The sheet's row for each result."""
        return self.layout.rows[self.results.index]

    def draft(self, column: Column) -> Draft | None:
        return next((draft for draft in self.drafts if draft.name == column.name), None)

    def column(self, column: Column) -> np.ndarray | None:
        """A value per result; None where the file tells nothing of this column."""
        draft, results = self.draft(column), self.results
        if column.role is Role.STRENGTH:
            return results.strength if draft else None
        if column.role is Role.AGE:
            return (
                results.age if draft or self.values.dated_ages is not None or not np.isnan(results.age).all() else None
            )
        if draft is not None:
            return self.values.of[draft][results.index]
        is_in_headers = column.role is Role.SPECIMEN and column.categories is not None and any(results.specimen)
        return results.specimen if is_in_headers else None

    def lacks_recipe(self) -> np.ndarray:
        """Per result: every cell of its recipe is empty."""
        recipe = [draft for draft in having(self.drafts, *RECIPE) if draft.is_input]
        if len(recipe) < 2 or not having(recipe, *MATERIALS):
            return np.zeros(len(self.results.index), dtype=bool)
        return np.all([draft.cells.kind == Kind.EMPTY for draft in recipe], axis=0)[self.results.index]


def read_sheet(
    sheet: Sheet, options: Options, schema: Schema | None = None, *, to_learn: bool = True, is_frame: bool = False
) -> Reading:
    """With a schema, the sheet's columns are matched to it. `is_frame` keeps every row under row 1."""
    layout = with_thousands(
        frame_layout(sheet) if is_frame else find_layout(sheet, options.header_row), options.decimal
    )
    drafts, notes = understand(layout, options) if schema is None else match(layout, schema, options, to_learn)
    values = read_values(drafts, layout.rows, options.day_first)
    results = unfold(drafts, values, keep_untested=not to_learn)
    return Reading(layout, drafts, values, results, [*layout.notes, *notes, *values.notes])


def read_best_sheet(source: Source, wanted: str | None, read: Callable[[Sheet], Reading]) -> tuple[Sheet, Reading]:
    """The sheet that the user wants, or else the only one that holds a table of its own."""
    with naming(source.name):
        names = [_sheet_named(source, wanted)] if wanted is not None else list(source.sheet_names)
    found: dict[str, tuple[Sheet, Reading]] = {}
    errors: dict[str, InputError] = {}
    for name in sorted(names, key=source.hidden.__contains__):
        if found and name in source.hidden:
            break
        try:
            with naming(source.name, name if len(source.sheet_names) > 1 else ""):
                sheet = source.sheet(name)
                if sheet.cells.size or len(names) == 1:
                    found[name] = sheet, read(sheet)
        except InputError as error:
            errors[name] = error
    serious = [name for name, error in errors.items() if _may_hide_results(error)]
    leading = _leading(found) + serious
    if len(leading) == 1 and leading[0] in found:
        sheet, reading = found[leading[0]]
        if others := [name for name in [*found, *errors] if name != sheet.name]:
            reading.notes.insert(0, f"Sheet “{sheet.name}” is read, and not {quoted(others)}.")
        return sheet, reading
    if len(leading) == 1 or (len(errors) == 1 and not leading):
        raise errors[(leading or list(errors))[0]]
    if not leading and not errors:
        raise InputError(f"{source.name}: It is empty.")
    problem = (
        "Several sheets hold results."
        if leading
        else "No sheet can be read as it is. "
        + " ".join(
            str(getattr(error, "question", error)).removeprefix(f"{source.name}, s").join(("S", ""))
            for error in list(errors.values())[:3]
        )
    )
    choices = [Choice(f"“{name}”", {"sheet": name}) for name in source.sheet_names if name in (leading or errors)]
    raise Unclear(f"{source.name}: {problem} Which sheet is to be read?", "sheet", choices)


def _may_hide_results(error: InputError) -> bool:
    """A sheet that only needs an answer, or has too many results, may well be the real table."""
    return isinstance(error, TooManyResults) or (
        isinstance(error, Unclear) and (error.option != "target" or "Several" in error.question)
    )


def _sheet_named(source: Source, wanted: str) -> str:
    names = source.sheet_names
    same = [name for name in names if name == wanted] or [
        n for n in names if n.strip().casefold() == str(wanted).strip().casefold()
    ]
    if not same and names != ("",):
        raise Unclear(f"It has no sheet “{wanted}”.", "sheet", [Choice(f"“{name}”", {"sheet": name}) for name in names])
    return (same or names)[0]


def _leading(found: dict[str, tuple[Sheet, Reading]]) -> list[str]:
    """The sheets that are neither extracts of a fuller one nor summaries with far fewer inputs."""
    strengths = {
        name: reading.results.strength[reading.results.strength > 0].round(2) for name, (_, reading) in found.items()
    }
    inputs = {name: sum(draft.is_input for draft in reading.drafts) for name, (_, reading) in found.items()}
    leading: list[str] = []
    for name in sorted(found, key=lambda name: (-len(strengths[name]), -inputs[name])):
        own = strengths[name]
        is_extract = own.size and any(
            np.isin(own, strengths[other]).mean() > 0.97
            and len(set(own)) > 2
            and _same_rows(found[name][1], found[other][1])
            for other in leading
        )
        if not is_extract and 2 * inputs[name] >= max(inputs.values()):
            leading.append(name)
    return leading


def _same_rows(extract: Reading, whole: Reading) -> bool:
    """Results to one decimal recur by chance in a long table, so a material has to recur with them."""
    for ours in having(extract.drafts, *MATERIALS):
        for theirs in whole.drafts:
            if ours.name and ours.name == theirs.name:
                pairs = [
                    (r.values.of[d][r.results.index] + 1j * r.results.strength).round(2)
                    for r, d in ((extract, ours), (whole, theirs))
                ]
                return bool(np.isin(pairs[0][~np.isnan(pairs[0])], pairs[1]).mean() > 0.97)
    return False
