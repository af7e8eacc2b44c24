"""Roles that a header cannot settle alone: the values and the other columns decide."""

import re

import numpy as np

from mixwright.core.data import units
from mixwright.core.data.mixes import number_rows
from mixwright.core.data.reading.cells import Kind
from mixwright.core.data.reading.dates import holds_dates
from mixwright.core.data.reading.fields import Draft, having
from mixwright.core.data.reading.meaning import SHAPES, meaning
from mixwright.core.data.roles import ADDITIONS, AGGREGATES, DATES, LABELS, MATERIALS, PROPORTIONS, ROLE_TITLES, Role
from mixwright.core.data.sheet import letter

MOST_CATEGORIES = 50
UNRECOGNISED = "The header is not recognised. Make sure that this is known before casting."
IDENTIFIER = "A row number or identifier."


def settle_roles(drafts: list[Draft]) -> None:
    for draft in drafts:
        if not draft.is_chosen and not draft.cells.is_empty:
            (_as_numbers if draft.cells.is_numeric else _as_text)(draft)
    for draft in drafts:
        if draft.meaning.has("twofold") and draft.role in (Role.FINE_AGGREGATE, Role.OTHER_PROPORTION):
            _settle_twofold(draft, drafts)
    _settle_aggregates(drafts)
    _settle_labels(drafts)
    _keep_one_age(drafts)
    _keep_one_water(drafts)


def _as_numbers(draft: Draft) -> None:
    said, role = draft.meaning, draft.role
    if said.role is None:
        if _counts_up(draft) or draft.header == f"Column {letter(draft.position)}":
            draft.becomes(Role.REFERENCE, IDENTIFIER if _counts_up(draft) else "It has no header.")
        elif said.has("sized") and draft.typical > 100:
            draft.reread(meaning(f"aggregate {draft.header}"))
        else:
            draft.becomes(Role.OTHER_MATERIAL if said.has("mass") else Role.PROPERTY, UNRECOGNISED)
    elif role is Role.CATEGORY:
        is_amount = said.has("material") and draft.typical > 60  # "Type I cement"
        draft.reread(said.without("kind", "grade", "source", "code")) if is_amount else draft.becomes(Role.PROPERTY)
    elif role in (Role.WATER_CEMENT, Role.WATER_BINDER) and 1.3 < draft.typical < 15:
        draft.becomes(Role.OTHER_PROPORTION, "Too high for water over cement.")
    elif role is Role.OTHER_ADDITION and said.words <= {"limestone", "addition", "material"} and draft.typical > 500:
        draft.becomes(Role.COARSE_AGGREGATE, "So much limestone is aggregate, not powder.")
    elif (role is Role.SPECIMEN and not said.has("kind", "size", "length", "span") and draft.typical not in (100, 150)) or (role is Role.MIX_CODE and not said.has("mix")) or (role is Role.STRENGTH and not said.has("strength", "fc", "stress", "aged") and _counts_up(draft)):
        draft.becomes(Role.REFERENCE, IDENTIFIER)
    elif role in DATES and not holds_dates(draft.cells):
        draft.becomes(Role.REFERENCE, "It holds no dates.")


def _as_text(draft: Draft) -> None:
    role, cells = draft.role, draft.cells
    if role in (*LABELS, Role.REFERENCE, Role.OTHER_RESULT):
        return
    if holds_dates(cells):
        is_test = role is Role.TEST_DATE or draft.meaning.has("test", "outcome", "aged")
        draft.becomes(Role.TEST_DATE if is_test else Role.CAST_DATE)
    elif role in (Role.SPECIMEN, Role.STRENGTH, Role.CATEGORY) and _names_shapes(draft):
        draft.becomes(Role.SPECIMEN)
    elif role is Role.SPECIMEN and not draft.meaning.has("kind", "size"):
        draft.becomes(Role.MIX_CODE)
    elif (
        role in (*MATERIALS, *PROPORTIONS, Role.AGE, Role.STRENGTH)
        and 4 * cells.counts[Kind.NUMBER] > cells.counts[Kind.TEXT]
    ):
        return  # numbers, though many are unreadable
    elif role in (*DATES, Role.STRENGTH, Role.REPLICATE, Role.AGE, Role.BATCH_VOLUME):
        draft.becomes(Role.REFERENCE, "It holds text, not dates." if role in DATES else "It holds text, not numbers.")
    elif cells.distinct > MOST_CATEGORIES or (cells.distinct > 12 and 2 * cells.distinct > cells.filled.sum()):
        draft.becomes(Role.REFERENCE, "Too many different texts to learn from.")
    elif role not in (Role.SPECIMEN, Role.CURING, Role.CATEGORY):
        draft.becomes(Role.CATEGORY, "" if draft.meaning.role else UNRECOGNISED)


def _counts_up(draft: Draft) -> bool:
    """1, 2, 3… or 1, 1, 2, 2…, perhaps with a few deleted."""
    numbers = draft.cells.number[draft.cells.kind == Kind.NUMBER]
    steps = np.diff(numbers)
    rises = steps[steps != 0]
    if len(rises) < 3 or (numbers % 1).any():
        return False
    return bool(np.mean(rises == 1) > 0.7 and (rises > 0).all() and (len(rises) > 7 or steps.all()))


def _names_shapes(draft: Draft) -> bool:
    texts = set(draft.cells.texts[draft.cells.filled][:200])
    shapes = [meaning(text).has(*SHAPES) or re.search(r"\d\s*[x×*]\s*\d", text) for text in texts]
    return len(texts) <= 12 and 2 * sum(map(bool, shapes)) > len(texts)


def _settle_twofold(draft: Draft, drafts: list[Draft]) -> None:
    """ "FA" is fine aggregate or fly ash, and "S" is sand or slag."""
    addition = "fly-ash" if draft.meaning.has("fly-ash") else "slag"
    clear = [other for other in drafts if not other.meaning.has("twofold") and other.role in (*MATERIALS, *PROPORTIONS)]
    sands = [other for other in having(clear, Role.FINE_AGGREGATE) if not other.cells.is_empty]
    namesakes = [other for other in clear if other.meaning.has(addition)]
    rivals = [other for other in drafts if other is not draft and other.meaning.has("twofold") and other.is_mass]
    cement = max(
        (other.typical for other in having(clear, Role.CEMENT, Role.BINDER) if other.cells.number.min() > 0), default=0
    )
    often_none = np.mean(draft.cells.number > 0) < 0.7 and not having(clear, Role.RECYCLED_FINE)

    if draft.meaning.has("recycled", "natural", "gravel", "some-aggregate") or namesakes:
        is_sand, why = True, "other words or columns rule out the addition"
    elif not draft.is_mass:
        is_sand, why = False, "it is a share"
    elif sands:
        is_sand, why = False, f"“{sands[0].header}” is the fine aggregate"
    elif rivals:
        is_sand, why = (
            draft.typical > max(other.typical for other in rivals),
            f"of its size beside “{rivals[0].header}”",
        )
    elif often_none:
        is_sand, why = False, "many mixes have none"
    else:
        is_sand, why = draft.typical > (0.9 * cement or 500), f"its values are about {draft.typical:.3g}"
    said = draft.meaning.without(*((addition, "addition") if is_sand else ("sand", "aggregate")))
    draft.reread(said, f"Read as {'fine aggregate' if is_sand else addition.replace('-', ' ')}, since {why}.")


def _settle_aggregates(drafts: list[Draft]) -> None:
    for draft in having(drafts, Role.COARSE_AGGREGATE, Role.RECYCLED_COARSE):
        sizes = draft.meaning.numbers
        if (
            (len(sizes) > 1 or draft.meaning.has("sized"))
            and max(sizes) <= 5
            and not draft.meaning.has("coarse", "gravel")
        ):
            fine = Role.FINE_AGGREGATE if draft.role is Role.COARSE_AGGREGATE else Role.RECYCLED_FINE
            draft.becomes(fine, "Its grains are 5 mm or less.")
    if having(drafts, Role.RECYCLED_COARSE, Role.RECYCLED_SHARE):
        for draft in having(drafts, Role.OTHER_RESULT):
            if draft.meaning.has("density") and draft.meaning.has("bulk"):
                draft.becomes(Role.PROPERTY, "Taken to be the recycled aggregate's.")
    else:
        for draft in having(drafts, Role.PROPERTY):
            if draft.meaning.has("absorption") and not draft.meaning.has(
                "aggregate", "addition", "other", "fine", "coarse"
            ):
                draft.becomes(Role.OTHER_RESULT, "Taken to be measured on the concrete.")

    for family, total in ((AGGREGATES, Role.OTHER_PROPORTION), ((Role.CEMENT, *ADDITIONS), Role.BINDER)):
        for draft in (members := having(drafts, *family)):
            parts = [other for other in members if other is not draft and other.positives.size]
            is_plain = draft.role is not Role.CEMENT and not draft.meaning.has("natural", "recycled")
            for kin in (parts, having(parts, *AGGREGATES[:2]), having(parts, *AGGREGATES[2:])):
                if is_plain and len(kin) > 1 and _is_sum(draft, kin):
                    draft.becomes(total, "The sum of other columns.")


def _is_sum(draft: Draft, parts: list[Draft]) -> bool:
    summed = np.nansum([part.cells.number for part in parts], axis=0)
    return len(np.unique(summed)) > 2 and bool(
        np.mean(np.isclose(draft.cells.number, summed, rtol=0.005) & (summed > 0)) > 0.9
    )


def _settle_labels(drafts: list[Draft]) -> None:
    recipe = [draft.cells.number for draft in having(drafts, *MATERIALS, *PROPORTIONS)]
    for draft in having(drafts, Role.CATEGORY):
        if draft.reason == UNRECOGNISED and recipe and draft.cells.distinct > 4:
            if 0.8 <= draft.cells.distinct / (number_rows(np.column_stack(recipe)).max() + 1) <= 1.25:
                draft.becomes(Role.MIX_CODE, "Each recipe has a text of its own here.")

    cast = having(drafts, Role.CAST_DATE)
    if len(cast) > 1 and not having(drafts, Role.TEST_DATE):
        for draft in [draft for draft in cast if not draft.meaning.has("cast")][-1:]:
            if any(other.position < draft.position for other in cast) and not draft.meaning.has("unknown"):
                draft.becomes(Role.TEST_DATE, "Taken to be the test date, since it follows the cast date.")

    for role in (*LABELS, *DATES, Role.BATCH_VOLUME):
        _keep_best(sorted(having(drafts, role), key=_merit, reverse=True))


def _merit(draft: Draft) -> tuple[bool, bool, bool, bool, int]:
    cells = draft.cells
    is_label = draft.role in LABELS
    repeats = draft.role is Role.BATCH or not cells.is_numeric or cells.distinct < cells.filled.sum()
    return draft.is_chosen, not cells.is_empty, repeats, draft.meaning.has("mix", "cast"), cells.distinct * is_label


def _keep_best(rivals: list[Draft]) -> None:
    for draft in rivals[1:]:
        draft.role, draft.reason = Role.REFERENCE, f"“{rivals[0].header}” is the {ROLE_TITLES[draft.role].lower()}."


def _keep_one_age(drafts: list[Draft]) -> None:
    ages = having(drafts, Role.AGE)
    ages.sort(
        key=lambda d: (
            d.is_chosen,
            not d.cells.is_empty,
            d.meaning.has("age"),
            d.meaning.has("test"),
            d.unit == units.DAYS,
        ),
        reverse=True,
    )
    for draft in ages[1:]:
        if draft.meaning.has("curing"):
            draft.becomes(Role.CURING)
    _keep_best(having(ages, Role.AGE))


def _keep_one_water(drafts: list[Draft]) -> None:
    """Total and effective water are two accounts of the same water, and must not add up."""
    waters = having(drafts, Role.WATER)
    most = max((draft.typical for draft in waters), default=0)
    accounts = [draft for draft in waters if draft.typical > 0.6 * most and not draft.is_chosen]
    if len(accounts) > 1 and any(draft.meaning.has("total", "effective", "extra") for draft in accounts):
        accounts.sort(
            key=lambda d: (len(d.positives), d.meaning.has("effective"), not d.meaning.has("extra")), reverse=True
        )
        for draft in accounts[1:]:
            draft.becomes(Role.OTHER_PROPORTION, f"Not added to “{accounts[0].header}”, which is the water.")
    waters = having(drafts, Role.WATER)
    if total := next((draft for draft in waters if draft.meaning.has("total")), None):
        for part in set(waters) - {total}:
            part.becomes(Role.OTHER_PROPORTION, f"Part of “{total.header}”.")
