"""What a model declares. Settings forms, tuning, the command line and saving all follow from it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from pydantic import BaseModel, ConfigDict

from mixwright.core.data.schema import Schema
from mixwright.core.plain import Arrays, Scalar
from mixwright.core.progress import Progress, ignore


class Settings(BaseModel):
    """A model's settings: bool, int, float or Literal fields, each with a title, a description and its range."""

    model_config = ConfigDict(frozen=True, extra="forbid")


@dataclass(frozen=True, eq=False)
class Examples:
    """The rows that one fit may learn from."""

    schema: Schema
    table: pd.DataFrame  # the inputs, in the schema's units
    strength: np.ndarray  # MPa
    mixes: np.ndarray  # a mix number per row; any inner split keeps a mix on one side
    seed: int
    progress: Progress = ignore


def always(schema: Schema) -> str:
    return ""


@dataclass(frozen=True)
class ModelSpec:
    title: str
    summary: str  # one sentence for an engineer
    family: str  # the heading under which the Train page lists it
    colour: str
    fit: Callable[[Examples, Any], Arrays]  # takes an instance of `settings`
    predict: Callable[[Arrays, Schema, pd.DataFrame], np.ndarray]  # MPa, from the arrays alone
    settings: type[Settings] = Settings
    grid: Mapping[str, Sequence[Scalar]] = field(default_factory=dict)  # searched by default, by mix
    lacks: Callable[[Schema], str] = always  # why these columns cannot feed it, or ""
    members: tuple[str, ...] = ()  # keys of the models that it combines, each with its default settings
    # Makes its arrays from each member's arrays and from held-out predictions (`measured` and a column per member).
    combine: Callable[[Mapping[str, Arrays], pd.DataFrame], Arrays] | None = None
