"""Which columns hold the measured strength, and at what age and on what specimen."""

from collections import defaultdict

import numpy as np

from mixwright.core.data import units
from mixwright.core.data.options import Choice, Options, Unclear
from mixwright.core.data.reading.cells import Kind
from mixwright.core.data.reading.dates import USUAL_AGES
from mixwright.core.data.reading.fields import CHOSEN, Draft, find, having
from mixwright.core.data.roles import DATES, LABELS, MATERIALS, Role
from mixwright.core.errors import InputError

NOT_KNOWN_YET = "Another measured result, which a new mix does not have."
Test = tuple[float | None, str]  # age and specimen


def tests_of(drafts: list[Draft]) -> dict[Test, list[Draft]]:
    """The strength columns, with the replicates that can stand in for their mean, by age and specimen."""
    tests = defaultdict(list)
    for draft in drafts:
        if draft.role is Role.STRENGTH or (draft.role is Role.REPLICATE and draft.name):
            tests[draft.age, draft.specimen].append(draft)
    return dict(tests)


def choose_strengths(drafts: list[Draft], options: Options, required: bool = True) -> None:
    """Leaves the role STRENGTH on the columns that give results, and on no others."""
    _find_bare_ages(drafts)
    if options.target is not None:
        target = find(drafts, options.target)
        target.role, target.reason = Role.STRENGTH, CHOSEN
    candidates = having(drafts, Role.STRENGTH)
    _read_ages_and_specimens(candidates, drafts)

    chosen = [find(drafts, options.target)] if options.target is not None else _likeliest(drafts, required)
    for draft in set(candidates) - set(chosen):
        is_kin = any((draft.age, draft.specimen) == (other.age, other.specimen) for other in chosen) and _is_single(
            draft
        )
        draft.role = Role.REPLICATE if is_kin else Role.OTHER_RESULT
        draft.reason = "One specimen of the result that is used." if is_kin else NOT_KNOWN_YET
    for draft in chosen:
        draft.role = Role.STRENGTH
    for test in tests_of(drafts).values():
        _settle_test(test, required)
    for draft in having(drafts, Role.REPLICATE):
        draft.reason = draft.reason or "The scatter of the results, which a new mix does not have."
    _settle_age_column(drafts, required)


def _find_bare_ages(drafts: list[Draft]) -> None:
    """Columns headed only 7, 28 and 90."""
    bare = [draft for draft in drafts if draft.meaning.tags == {"numbered"} and draft.meaning.numbers[0] in USUAL_AGES]
    if not having(drafts, Role.STRENGTH, Role.AGE) and any(draft.meaning.numbers == (28,) for draft in bare):
        for draft in bare:
            draft.becomes(Role.STRENGTH)


def _read_ages_and_specimens(candidates: list[Draft], drafts: list[Draft]) -> None:
    numbered = [draft for draft in candidates if draft.meaning.age is None and draft.meaning.numbers]
    first_numbers = {draft.meaning.numbers[0] for draft in numbered}
    are_ages = first_numbers != set(range(1, len(first_numbers) + 1)) and bool(first_numbers & {*USUAL_AGES[5:]})
    before = None
    for draft in drafts:
        if draft in candidates:
            said = draft.meaning
            draft.age, draft.specimen = said.age, said.specimen
            if draft in numbered and are_ages and not said.has("sized") and said.numbers[0] not in (100, 150, 200, 300):
                draft.age = said.numbers[0]
            # A bare "Mean" belongs to the columns before it.
            if before and said.has("mean") and draft.age is None and not draft.specimen:
                if before.role is Role.STRENGTH and _is_single(before):
                    draft.age, draft.specimen = before.age, before.specimen
                elif not said.has("strength", "fc", "stress", "compressive") and before.role is Role.OTHER_RESULT:
                    draft.becomes(Role.OTHER_RESULT, NOT_KNOWN_YET)
        before = draft if draft.role is not Role.REPLICATE else before


def _is_single(draft: Draft) -> bool:
    """One specimen's column, as "Cube 2" is."""
    numbers = [number for number in draft.meaning.numbers if number != draft.age and number < 20]
    return not draft.meaning.has("mean") and (
        bool(numbers) or draft.header.endswith("]") or draft.meaning.has("sample")
    )


def _likeliest(drafts: list[Draft], required: bool) -> list[Draft]:
    candidates = having(drafts, Role.STRENGTH)
    filled = [draft for draft in candidates if draft.positives.size]
    certain = [
        d for d in candidates if d.is_chosen or d.meaning.has("compressive", "fc") or not d.meaning.has("unknown")
    ]
    if set(certain) & set(filled) or not filled:
        candidates = certain or candidates
    if measured := [draft for draft in candidates if draft.positives.size and not _holds_classes(draft)]:
        for draft in candidates:
            if _holds_classes(draft) and not _is_single(draft) and draft.age in (None, *(d.age for d in measured)):
                draft.becomes(Role.REFERENCE, "Round figures: the strength asked for, not a measured one.")
        candidates = having(candidates, Role.STRENGTH)

    aged = [draft for draft in candidates if draft.age is not None]
    ageless = [draft for draft in candidates if draft.age is None and (draft.positives.size or not required)]
    if aged and ageless:
        has_ages = having(drafts, Role.AGE) or len(having(drafts, *DATES)) == 2
        if not has_ages and required and len({draft.age for draft in aged}) == 1:
            raise _which_strength("Several columns could be the measured strength.", [*ageless, *aged])
        candidates = ageless if has_ages else aged
    if not required or any(draft.positives.size for draft in candidates):
        return candidates

    # In data for machine learning, "target" marks the measured column.
    targets = [
        d for d in having(drafts, Role.REFERENCE) if d.meaning.has("target") and not d.is_chosen and d.positives.size
    ]
    targets = [
        d for d in targets if not _holds_classes(d) and d.meaning.without("specified").role in (Role.STRENGTH, None)
    ]
    if len(targets) == 1 and not candidates:
        targets[0].becomes(Role.STRENGTH, "Its values look measured, though the header says “target”.")
        _read_ages_and_specimens(targets, drafts)
        return targets
    raise _no_strength(drafts, candidates)


def _holds_classes(draft: Draft) -> bool:
    """Specified strengths are a few round figures, under a header that could mean either."""
    values, said = draft.positives, draft.meaning
    step = 250 if draft.typical > 1000 else 5
    if said.has("measured", "mean", "shape") or draft.is_chosen or not values.size:
        return False
    return bool(
        np.mean(values % step == 0) > 0.7 and len(np.unique(values)) <= max(len(values) / 3, 1) and len(values) > 3
    )


def _no_strength(drafts: list[Draft], candidates: list[Draft]) -> InputError:
    if candidates:
        uncomputed = any(draft.cells.counts[Kind.ERROR] for draft in candidates)
        mend = (
            "Open the workbook in a spreadsheet, mend its formulas and save it." if uncomputed else "Add the results."
        )
        return InputError(f"The strength column “{candidates[0].header}” holds no results. {mend}")
    problem = "No column is recognised as the measured compressive strength."
    if loads := [draft for draft in drafts if draft.meaning.has("force", "load") and draft.role is Role.OTHER_RESULT]:
        return InputError(f"{problem} “{loads[0].header}” is a load: add a column of load over area, in MPa.")
    numeric = [
        d for d in drafts if d.positives.size and d.cells.is_numeric and d.role not in (*LABELS, *DATES, Role.AGE)
    ]
    numeric = [draft for draft in numeric if draft.role not in MATERIALS] or numeric
    return _which_strength(problem, numeric) if numeric else InputError(f"{problem} Add a column “Strength (MPa)”.")


def _which_strength(problem: str, drafts: list[Draft]) -> Unclear:
    choices = [Choice(f"“{draft.header}”", {"target": draft.header}) for draft in drafts]
    return Unclear(f"{problem} Which column holds it?", "target", choices)


def _settle_test(test: list[Draft], required: bool) -> None:
    """Several columns for one age and specimen: a mean and its replicates, replicates alone, or rivals."""
    if len(test) == 1:
        return
    singles = [
        draft for draft in test if _is_single(draft) or any(d.header.startswith(f"{draft.header} [") for d in test)
    ]
    wholes = [draft for draft in test if draft not in singles]
    if len(wholes) > 1 and (means := [draft for draft in wholes if draft.meaning.has("mean")]):
        wholes, singles = means, [draft for draft in test if draft not in means]
    if len(wholes) > 1 and (all(draft.is_chosen for draft in wholes) or _are_lettered(wholes)):
        wholes, singles = [], test
    if len(wholes) > 1:
        wholes.sort(
            key=lambda d: (bool(d.positives.size), d.meaning.has("measured"), d.unit in (units.MPA, "N/mm²")),
            reverse=True,
        )
        for draft in wholes[1:]:
            is_settled = wholes[0].meaning.has("measured") and not draft.meaning.has("measured")
            if required and draft.positives.size and not is_settled and not _is_converted(draft, wholes[0]):
                raise _which_strength("Several columns could be the measured strength.", wholes)
            draft.role, draft.reason = Role.OTHER_RESULT, f"“{wholes[0].header}” is the strength."
    for draft in singles:
        if wholes:
            draft.role, draft.name = Role.REPLICATE, wholes[0].header
            draft.reason = f"One specimen; their mean “{wholes[0].header}” is used."
        else:
            draft.remark(f"Averaged with the other {len(singles) - 1} of its kind.")


def _are_lettered(drafts: list[Draft]) -> bool:
    """As "Cube A" and "Cube B" are, or "Test I" and "Test II"."""
    ends = [draft.meaning.label.replace("_", " ").strip("() ").rpartition(" ") for draft in drafts]
    return len({start for start, _, _ in ends}) == 1 and all(len(end) == 1 or set(end) <= {*"IV"} for _, _, end in ends)


def _is_converted(draft: Draft, other: Draft) -> bool:
    """The same results in another unit."""
    both = (draft.cells.number > 0) & (other.cells.number > 0)
    ratios = draft.cells.number[both] / other.cells.number[both]
    sizes = [units.convert(1.0, other.unit, unit) for unit in units.alternatives(other.unit)]
    return bool(both.any()) and any(np.mean(np.abs(ratios / size - 1) < 0.02) > 0.9 for size in sizes)


def _settle_age_column(drafts: list[Draft], required: bool) -> None:
    """Where the headers give the ages, a column of days tells something else."""
    ages = {age for age, _ in tests_of(drafts)} - {None}
    for draft in having(drafts, Role.AGE) if ages and required else []:
        agrees = draft.unit in ("", units.DAYS) and set(draft.positives.tolist()) == ages
        if len(ages) == 1 and (agrees or draft.is_chosen or (draft.meaning.has("age") and draft.positives.size)):
            if not agrees:
                draft.remark("It gives the age, though the strength's header names one too.")
            for strength in having(drafts, Role.STRENGTH, Role.REPLICATE):
                strength.age = None
        elif draft.meaning.has("curing") and not agrees:
            draft.role = Role.CURING
        else:
            draft.role, draft.reason = Role.REFERENCE, "The strengths' headers give the ages."
