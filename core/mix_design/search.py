"""The search: several horse herds at once, each around its own tested mix and after its own strength."""

import numpy as np

from mixwright.core.data.roles import Role
from mixwright.core.mix_design.bench import Bench, Trials
from mixwright.core.models.hoa import minimise
from mixwright.core.progress import Convergence, Event, Progress, ignore

HERDS, LEVELS = 14, 10  # after the demanded strength, and after others along the front
HORSES, ITERATIONS = 16, 60
RANGE = 0.75  # how far a herd roams from its tested mix, in standard deviations of each amount
APART = 0.8  # mixes nearer than this, in the same measure, are variants of one mix
MOST_SCREENED = 3000
SHORT, FAULTY = 1e3, 2e3  # any mix that holds costs less than a weak one, and any weak one less than a faulty one


class Pastures:
    """Where each herd may roam, and what its horses' positions cost. It keeps every mix that was judged."""

    def __init__(self, bench: Bench, rng: np.random.Generator, front: bool) -> None:
        self._bench, mender, required = bench, bench.mender, bench.brief.required
        anchors = np.sort(rng.permutation(len(bench.anchors.amounts))[:MOST_SCREENED])
        screened = bench.judge(bench.anchors.amounts[anchors], anchors)
        ranked = np.argsort(_promise(screened, required), kind="stable")
        starts, goals = np.resize(distinct(bench, screened, ranked, HERDS), HERDS).tolist(), [required] * HERDS
        if front:
            sound = screened.assured[screened.fault <= screened.fault.min() + 0.02, 0]
            for level in np.linspace(np.quantile(sound, 0.1), sound.max() * 1.1, LEVELS).clip(min=1):
                goals.append(np.r_[level, required[1:]])
                starts.append(int(_promise(screened, goals[-1]).argmin()))
        self.starts, self._goals, self.judged = screened[np.array(starts)], np.array(goals), [screened]
        self._scale = np.nanmax(np.abs(screened.burden), initial=1e-9)
        self.lowest, self.highest = (
            np.clip(self.starts.amounts + way * RANGE * mender.spread, mender.lowest, mender.highest) for way in (-1, 1)
        )

    def cost(self, positions: np.ndarray, herds: slice = slice(None)) -> np.ndarray:
        """From herds × horses × variables to herds × horses."""
        _, horses, variables = positions.shape
        trials = self._bench.judge(positions.reshape(-1, variables), self.starts.anchors[herds].repeat(horses))
        self.judged.append(trials)
        short = shortfall(trials, self._goals[herds].repeat(horses, axis=0))
        costs = np.select(
            [trials.fault > 0, short > 0], [FAULTY + trials.fault, SHORT + short], trials.burden / self._scale
        )
        return costs.reshape(-1, horses)


def search(bench: Bench, *, is_quick: bool = False, progress: Progress = ignore) -> Trials:
    """Every mix that was judged. A quick search leaves out the front."""
    rng, required = np.random.default_rng(bench.brief.request.seed), bench.brief.required
    pastures = Pastures(bench, rng, front=not is_quick)
    best = least_burden(pastures.judged[0], required)

    def watch(iteration: int, costs: np.ndarray) -> None:
        nonlocal best
        best = min(best, least_burden(pastures.judged[-1], required))
        progress(Convergence(iteration, best) if np.isfinite(best) else Event())

    minimise(
        pastures.cost,
        pastures.lowest,
        pastures.highest,
        horses=HORSES,
        iterations=ITERATIONS // 3 if is_quick else ITERATIONS,
        start=pastures.starts.amounts[:, None],
        seed=rng,
        watch=watch,
    )
    return Trials.joined(pastures.judged)


def shortfall(trials: Trials, required: np.ndarray) -> np.ndarray:
    """At the age where it is worst, as a share of the required strength; negative for a mix with some to spare."""
    return (1 - trials.assured / required).max(axis=1)


def holding(trials: Trials, required: np.ndarray) -> np.ndarray:
    return (trials.fault == 0) & (trials.assured >= required).all(axis=1)


def distinct(bench: Bench, trials: Trials, order: np.ndarray, count: int) -> np.ndarray:
    """The first rows of `order` that are no variants of one another."""
    # Moving sand for gravel hardly makes another mix.
    plain = [i.role in (Role.FINE_AGGREGATE, Role.COARSE_AGGREGATE) for i in bench.brief.inventory.ingredients]
    points = trials.amounts * np.where(plain, 0.3, 1) / bench.mender.spread
    chosen: list[int] = []
    while len(order) and len(chosen) < count:
        chosen.append(order[0])
        order = order[np.linalg.norm(points[order] - points[order[0]], axis=1) >= APART]
    return np.array(chosen, int)


def least_burden(trials: Trials, required: np.ndarray) -> float:
    return float(trials.burden[holding(trials, required)].min(initial=np.inf))


def _promise(trials: Trials, required: np.ndarray) -> np.ndarray:
    """Low for a good place to start: about the logarithm of the burden, once the strength is just right."""
    short = shortfall(trials, required)
    burden = np.log(np.maximum(trials.burden, 1e-9))
    promise = burden + 0.7 * short + 2 * np.maximum(short, 0) + 5 * trials.fault
    # Where even the strongest mix is too weak, only strength counts.
    is_hard = not holding(trials, required).any()
    return np.nan_to_num(short + 2 * trials.fault if is_hard else promise, nan=np.inf)
