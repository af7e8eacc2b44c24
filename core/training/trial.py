"""What every model trained on one Dataset with one seed has in common."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mixwright.core.data.dataset import Dataset
from mixwright.core.errors import InputError
from mixwright.core.training import splits
from mixwright.core.training.early_results import label_loads
from mixwright.core.training.fitting import Fit
from mixwright.core.training.intervals import Errors
from mixwright.core.training.splits import Split
from mixwright.core.training.tested import Tested


@dataclass(frozen=True, eq=False)
class Trial:
    tested: Tested
    seed: int

    @classmethod
    def of(cls, dataset: Dataset, seed: int) -> "Trial":
        tested = Tested.of(dataset)
        if not isinstance(seed, int | np.integer) or seed < 0:
            raise InputError(f"The seed must be a whole number of 0 or more, not {seed!r}.")
        if tested.mix_count < splits.FEWEST_MIXES:
            raise InputError(
                f"{dataset.name or 'The table'} has too few mixes: {tested.mix_count}, where at least "
                f"{splits.FEWEST_MIXES} are needed to check a model on a mix that it has not seen. Add results of "
                "other mixes, or check that the columns which tell the mixes apart are inputs."
            )
        if np.ptp(tested.strength) == 0:
            raise InputError(
                f"Every result in “{dataset.target}” is the same, so there is nothing to learn. "
                "Choose the column of measured strengths as the target."
            )
        return cls(tested, int(seed))

    @cached_property
    def final(self) -> Split:
        return splits.all_rows(self.tested)

    @cached_property
    def by_mix(self) -> list[Split]:
        return splits.by_mix(self.tested, self.seed)

    @cached_property
    def by_source(self) -> list[Split]:
        return splits.by_source(self.tested, self.seed)

    @property
    def calibration_splits(self) -> list[Split]:
        return [*self.by_mix, *self.by_source]

    def held_out(self, folds: list[Split], fits: Mapping[str, Fit]) -> np.ndarray:
        """A prediction per row, from the fit that did not see it."""
        return splits.gather(folds, [fits[fold.name].predicted for fold in folds], len(self.tested.table))

    def errors_by_mix(self, fits: Mapping[str, Fit]) -> Errors:
        return self._errors(self.by_mix, fits, self._thinness_by_mix)

    def errors_by_source(self, fits: Mapping[str, Fit]) -> Errors:
        return self._errors(self.by_source, fits, self._thinness_by_source)

    @cached_property
    def loads(self) -> np.ndarray:
        return label_loads(self.tested.schema, self.tested.table, self.tested.mixes)

    def _errors(self, folds: list[Split], fits: Mapping[str, Fit], thinness: np.ndarray) -> Errors:
        return Errors(self.tested.strength, self.held_out(folds, fits), thinness, self.tested.mixes)

    @cached_property
    def _thinness_by_mix(self) -> np.ndarray:
        return self._thinness(self.by_mix)

    @cached_property
    def _thinness_by_source(self) -> np.ndarray:
        return self._thinness(self.by_source)

    def _thinness(self, folds: list[Split]) -> np.ndarray:
        tested = self.tested
        parts = [tested.subset(fold.seen).space.thinness(tested.inputs.iloc[fold.held]) for fold in folds]
        return splits.gather(folds, parts, len(tested.table))
