"""The group method of data handling (paper A, Eq. 12–18): layers of quadratic neurons, each on a pair of inputs."""

from typing import Any

import numpy as np
from pydantic import Field

from mixwright.core.data.folds import folds_by_group
from mixwright.core.data.recipe import Amount
from mixwright.core.models.estimator import Network
from mixwright.core.models.learner import PAPER_A, derived_inputs, learner
from mixwright.core.models.spec import Settings
from mixwright.core.plain import Arrays


class GMDHSettings(Settings):
    layers: int = Field(12, ge=1, le=50, title="Most layers", description="Growth stops earlier if it gains nothing.")
    survivors: int = Field(6, ge=2, le=20, title="Neurons per layer", description="How many of a layer's best live on.")
    derived: bool = derived_inputs(True)


class GMDH(Network):
    def __init__(self, layers: int = 12, survivors: int = 6, random_state: Any = None) -> None:
        self.layers = layers
        self.survivors = survivors
        self.random_state = random_state

    def _learn(self, inputs: np.ndarray, target: np.ndarray, mixes: np.ndarray, rng: np.random.Generator) -> Arrays:
        held = folds_by_group(mixes, 3, int(rng.integers(2**31))) == 1
        bounds = np.array([target.min() - 0.5, target.max() + 0.5])
        signals, links, weights = inputs, [], []
        for _ in range(self.layers):
            pairs = np.column_stack(np.triu_indices(signals.shape[1], k=0))
            terms = np.stack([np.ones_like(signals[:, pairs[:, 0]]), *_terms(signals, pairs)]).transpose(2, 0, 1)
            seen = terms[..., ~held]
            fitted = np.linalg.solve(seen @ seen.mT + 0.1 * np.eye(6), (seen @ target[~held])[..., None])
            errors = (((fitted.mT @ terms[..., held])[:, 0] - target[held]) ** 2).sum(axis=1)
            best = np.resize(errors.argsort(), self.survivors)
            links.append(pairs[best])
            weights.append(fitted[best, :, 0])
            signals = np.column_stack([inputs, _layer(signals, links[-1], weights[-1], bounds)])
        return {"links": np.array(links), "weights": np.array(weights), "bounds": bounds}

    @staticmethod
    def _output(arrays: Arrays, inputs: Amount) -> Amount:
        signals = inputs
        for links, weights in zip(arrays["links"], arrays["weights"], strict=True):
            outputs = _layer(signals, links, weights, arrays["bounds"])
            signals = np.column_stack([inputs, outputs])
        return outputs[:, 0]


def _terms(signals: Amount, pairs: np.ndarray) -> list[Amount]:
    a, b = signals[:, pairs[:, 0]], signals[:, pairs[:, 1]]
    return [a, b, a * b, a * a, b * b]


def _layer(signals: Amount, pairs: np.ndarray, weights: np.ndarray, bounds: np.ndarray) -> Amount:
    terms = zip(_terms(signals, pairs), weights.T[1:], strict=True)
    return np.clip(sum((term * weight for term, weight in terms), weights[:, 0]), *bounds)


SPEC = learner(
    GMDH.learn,
    GMDH.evaluate,
    has_formula=True,
    title="GMDH",
    summary="Group method of data handling: a network of small quadratic equations that grows layer by layer.",
    family=PAPER_A,
    colour="#AA4499",
    settings=GMDHSettings,
    published={"derived": False},
)
