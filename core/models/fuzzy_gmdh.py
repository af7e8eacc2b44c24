"""Fuzzy GMDH-HOA in its stronger form: layers of two-input fuzzy neurons, each fitting what the others left."""

from collections.abc import Callable
from typing import Any

import numpy as np
from pydantic import Field

from mixwright.core.data.recipe import Amount
from mixwright.core.models import hoa
from mixwright.core.models.estimator import Network
from mixwright.core.models.learner import PAPER_A, Numbers, derived_inputs, learner
from mixwright.core.models.spec import Settings
from mixwright.core.plain import Arrays
from mixwright.core.progress import Convergence


class FuzzySettings(Settings):
    layers: int = Field(60, ge=1, le=500, title="Layers", description="Each fits what the earlier ones left.")
    horses: int = Field(6, ge=4, le=100, title="Horses", description="The size of each neuron's herd.")
    iterations: int = Field(3, ge=0, le=200, title="Iterations", description="How long each herd searches.")
    derived: bool = derived_inputs(True)


class FuzzyGMDH(Network):
    def __init__(
        self,
        layers: int = 60,
        horses: int = 6,
        iterations: int = 3,
        watch: Callable[[int, float], None] | None = None,
        random_state: Any = None,
    ) -> None:
        self.layers = layers
        self.horses = horses
        self.iterations = iterations
        self.watch = watch
        self.random_state = random_state

    def _learn(self, inputs: np.ndarray, target: np.ndarray, mixes: np.ndarray, rng: np.random.Generator) -> Arrays:
        output, layers = np.zeros(len(target)), []
        for layer in range(self.layers):
            signals = np.column_stack([inputs, output])
            rows = rng.permutation(len(target))[: max(len(target) // 2, 1)]
            links = rng.integers(signals.shape[1], size=(10, 2))
            pair, left = signals[rows].T[links], (target - output)[rows]
            herd = hoa.minimise(
                lambda x, pair=pair, left=left: _solve(x, pair, left)[1],
                np.tile([-2, -2, 0.3], (10, 3)),
                np.tile([2, 2, 2], 3),
                horses=self.horses,
                iterations=self.iterations,
                seed=rng,
            )
            best = herd.cost.argsort()[:3]
            weights = _solve(herd.best[best, None], pair[best], left)[0].reshape(3, 3, 3) * 0.15
            layers.append((links[best], herd.best[best].reshape(3, 3, 3), weights))
            output = output + _layer(signals, *layers[-1])
            if self.watch:
                self.watch(layer, float(np.sqrt(np.mean((target - output) ** 2))))
        return dict(zip(("links", "rules", "weights"), map(np.array, zip(*layers, strict=True)), strict=True))

    @staticmethod
    def _output(arrays: Arrays, inputs: Amount) -> Amount:
        output = 0 * inputs[:, 0]
        for layer in zip(arrays["links"], arrays["rules"], arrays["weights"], strict=True):
            output = output + _layer(np.column_stack([inputs, output]), *layer)
        return output


def _solve(positions: np.ndarray, pair: np.ndarray, left: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    rules = positions.reshape(*positions.shape[:2], 3, 3, 1).astype(np.float32)
    a, b = pair[:, :, None, None].astype(np.float32).swapaxes(0, 1)
    firing = np.exp(-((a - rules[..., 0, :]) ** 2 + (b - rules[..., 1, :]) ** 2) / rules[..., 2, :] ** 2) + 1e-9
    firing /= firing.sum(axis=2, keepdims=True)
    design = np.concatenate([firing, firing * a, firing * b], axis=2)
    moment = design @ left.astype(np.float32)
    weights = np.linalg.solve(design @ design.mT + 2 * np.eye(9), moment[..., None])[..., 0]
    return weights, -(weights * moment).sum(axis=-1)


def _layer(signals: Amount, links: np.ndarray, rules: np.ndarray, weights: np.ndarray) -> Amount:
    a, b = signals[:, links[:, 0], None], signals[:, links[:, 1], None]
    firing = np.exp(-((a - rules[..., 0]) ** 2 + (b - rules[..., 1]) ** 2) / rules[..., 2] ** 2) + 1e-9
    lines = weights[:, 0] + weights[:, 1] * a + weights[:, 2] * b
    return ((firing * lines).sum(axis=2) / firing.sum(axis=2)).sum(axis=1)


def _learn(numbers: Numbers, settings: FuzzySettings) -> Arrays:
    spread = float(numbers.examples.strength.std())
    return FuzzyGMDH.learn(
        numbers, settings, watch=lambda layer, error: numbers.examples.progress(Convergence(layer, error * spread))
    )


SPEC = learner(
    _learn,
    FuzzyGMDH.evaluate,
    has_formula=True,
    title="Fuzzy GMDH-HOA",
    summary="A layered network of small fuzzy rules, shaped by the horse herd optimiser.",
    family=PAPER_A,
    colour="#D55E00",
    settings=FuzzySettings,
)
