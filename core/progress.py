"""What long work reports while it runs. A callback cancels the work by raising."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Event:
    """The base of all progress events."""


@dataclass(frozen=True)
class Step(Event):
    """`done` of `total` parts are finished. `model` is a registry key, where the work concerns one model."""

    label: str
    done: int
    total: int
    model: str = ""


@dataclass(frozen=True)
class Convergence(Event):
    """The horse herd's best cost so far in one search, which `run` names: "Fold 2", "All rows"."""

    iteration: int
    cost: float
    run: str = ""
    model: str = ""


Progress = Callable[[Event], None]


def ignore(event: Event) -> None:
    """The callback for work that nobody watches."""
