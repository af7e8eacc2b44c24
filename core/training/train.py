"""Dataset -> Model: fit on all rows, and calibrate on the errors of fits that held mixes out."""

from collections.abc import Mapping
from dataclasses import replace

import pandas as pd

from mixwright.core.data.dataset import Dataset
from mixwright.core.errors import InputError
from mixwright.core.models.registry import MODELS
from mixwright.core.progress import Progress, Step, ignore
from mixwright.core.threads import one_thread
from mixwright.core.training.fitting import Fit, Given, checked_spec, combine_split, fit_split
from mixwright.core.training.gain import add_forest, learn_line
from mixwright.core.training.intervals import Calibration
from mixwright.core.training.model import Model
from mixwright.core.training.prediction import Trust
from mixwright.core.training.splits import Split
from mixwright.core.training.trial import Trial

Fits = Mapping[str, Fit]  # by the split's name


def train(
    dataset: Dataset,
    key: str,
    *,
    seed: int = 0,
    settings: Given | None = None,
    progress: Progress | None = None,
    calibrate: bool = True,
) -> Model:
    """Train one model of MODELS. A setting that is given stays fixed; the rest of the model's grid is tuned.

    `calibrate=False` takes one fit in place of six, and gives no intervals.
    """
    given, report = settings or {}, progress or ignore
    spec = checked_spec(key, given)
    if reason := spec.lacks(dataset.schema):
        raise InputError(f"{spec.title} is unavailable for {dataset.name or 'this table'}. {reason}")
    trial = Trial.of(dataset, seed)
    folds = trial.calibration_splits if calibrate else trial.by_mix if spec.members else []
    splits = [*folds, trial.final]

    parts = parts_of(key, given)
    work = [(part, split) for part in parts for split in splits]
    fits: dict[str, dict[str, Fit]] = {part: {} for part in parts}
    for done, (part, split) in enumerate(work):
        report(Step(split.name, done, len(work), key))
        fit = fit_split(trial.tested, part, parts[part], split, trial.seed, report)
        fits[part][split.name] = fit if spec.members or split is trial.final else replace(fit, arrays={})
    model = assemble(trial, key, combine(trial, key, splits, fits) if spec.members else fits[key], calibrate)
    report(Step("Done", len(work), len(work), key))
    return model


def parts_of(key: str, given: Given) -> dict[str, Given]:
    """The models that must be fitted to make this one, with their settings: a blend's members, or itself."""
    return {member: {} for member in MODELS[key].members} or {key: given}


def combine(trial: Trial, key: str, splits: list[Split], members: Mapping[str, Fits]) -> Fits:
    """A blend's fits, made from those of its members."""
    columns = {member: trial.held_out(trial.by_mix, members[member]) for member in MODELS[key].members}
    held_out = pd.DataFrame({"measured": trial.tested.strength, **columns})
    return {
        split.name: combine_split(trial.tested, key, split, {m: members[m][split.name] for m in columns}, held_out)
        for split in splits
    }


def assemble(trial: Trial, key: str, fits: Fits, calibrate: bool = True) -> Model:
    final = fits[trial.final.name]
    with one_thread():
        trust = _learn_trust(trial, fits) if calibrate else Trust()
    return Model(key, final.settings, final.arrays, final.tuning, trial.tested, trust)


def _learn_trust(trial: Trial, fits: Fits) -> Trust:
    errors = trial.errors_by_mix(fits)
    lessons = trial.lessons(errors)
    line = learn_line(lessons)
    trust = Trust(
        by_mix=Calibration.of(errors),
        new_mix_gain=add_forest(line, lessons, trial.tested, trial.seed),
        tested_mix_gain=line,
    )
    if not trial.by_source:
        return trust
    errors = trial.errors_by_source(fits)
    return replace(trust, by_source=Calibration.of(errors), new_source_gain=learn_line(trial.lessons(errors)))
