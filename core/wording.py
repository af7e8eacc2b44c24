"""Numbers and lists in sentences."""

from collections.abc import Iterable


def plainly(value: float, unit: str) -> str:
    return f"{value:,.{0 if abs(value) >= 200 else 1 if abs(value) >= 1 else 2}f} {unit}".strip()


def listed(words: Iterable[str]) -> str:
    *most, last = words
    return f"{', '.join(most)} and {last}" if most else last
