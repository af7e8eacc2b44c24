"""The adaptive neuro-fuzzy inference system (paper A, section 3.2), with one rule per fuzzy c-means cluster."""

from typing import Any

import numpy as np
from pydantic import Field

from mixwright.core.data.recipe import Amount
from mixwright.core.models.estimator import Network
from mixwright.core.models.learner import PAPER_A, derived_inputs, learner
from mixwright.core.models.spec import Settings
from mixwright.core.plain import Arrays

FIRST_STEP = 0.01
RIDGE = 1.0
WIDTH = 1.0


class ANFISSettings(Settings):
    rules: int = Field(4, ge=1, le=20, title="Rules", description="Each has one membership function per input.")
    epochs: int = Field(100, ge=1, le=1000, title="Epochs", description="Rounds of hybrid learning.")
    derived: bool = derived_inputs(True)


class ANFIS(Network):
    most_rows = 10_000

    def __init__(self, rules: int = 4, epochs: int = 100, random_state: Any = None) -> None:
        self.rules = rules
        self.epochs = epochs
        self.random_state = random_state

    def _learn(self, inputs: np.ndarray, target: np.ndarray, mixes: np.ndarray, rng: np.random.Generator) -> Arrays:
        centres = inputs[rng.choice(len(inputs), self.rules)]
        arrays = {"centres": centres, "widths": np.full(centres.shape, 3.0)}
        firing = _firing(arrays, inputs)
        design = (firing[:, :, None] * np.column_stack([inputs, np.ones(len(inputs))])[:, None]).reshape(
            len(inputs), -1
        )
        solved = np.linalg.solve(design.T @ design + RIDGE * np.eye(design.shape[1]), design.T @ target)
        solved = solved.reshape(self.rules, -1)
        return arrays | {"slopes": solved[:, :-1], "intercepts": solved[:, -1]}

    @staticmethod
    def _output(arrays: Arrays, inputs: Amount) -> Amount:
        return (_firing(arrays, inputs) * (inputs @ arrays["slopes"].T + arrays["intercepts"])).sum(axis=1)


def _firing(arrays: Arrays, inputs: Amount) -> Amount:
    distance = (((inputs[:, None, :] - arrays["centres"]) / arrays["widths"]) ** 2).sum(axis=2) / 2
    firing = np.exp(distance.min(axis=1)[:, None] - distance)
    return firing / firing.sum(axis=1)[:, None]


SPEC = learner(
    ANFIS.learn,
    ANFIS.evaluate,
    has_formula=True,
    title="ANFIS",
    summary="Adaptive neuro-fuzzy inference: a few families of mixes, each with its own linear equation, blended.",
    family=PAPER_A,
    colour="#44AA99",
    settings=ANFISSettings,
    sweep={"rules": (2, 3, 4, 5, 6, 7)},
    published={"derived": False},
)
