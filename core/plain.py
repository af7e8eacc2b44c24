"""Field types for results that are saved with a study.

A result is a frozen dataclass of numbers, text, enums, tuples, dicts, other such dataclasses and the types
below. The project file can then store it with no pickle and no code of its own.
"""

from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
import pandas as pd
from pydantic_core import core_schema


@dataclass(frozen=True)
class _StoredApart:
    """Hands a field to the pydantic context's `pack_<kind>` and `unpack_<kind>` methods."""

    kind: str

    def __get_pydantic_core_schema__(self, source: Any, handler: Any) -> core_schema.CoreSchema:
        return core_schema.with_info_plain_validator_function(
            lambda stored, info: getattr(info.context, f"unpack_{self.kind}")(stored),
            serialization=core_schema.plain_serializer_function_ser_schema(
                lambda value, info: getattr(info.context, f"pack_{self.kind}")(value), info_arg=True
            ),
        )


Array = Annotated[np.ndarray, _StoredApart("array")]
"""Numbers, booleans or dates; or, with dtype object, text, numbers, booleans, dates and None."""

Frame = Annotated[pd.DataFrame, _StoredApart("frame")]
"""A table whose columns and index could each be an Array, or have pandas' text type."""

Arrays = dict[str, Array]
"""All that a fit has learnt."""

Scalar = bool | int | float | str | None
