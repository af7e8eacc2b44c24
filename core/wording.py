"""Numbers and lists in sentences."""

from collections.abc import Callable, Iterable

Spell = Callable[[float, str], str]  # a value and its unit, as text


def plainly(value: float, unit: str) -> str:
    return f"{value:,.{0 if abs(value) >= 200 else 1 if abs(value) >= 1 else 2}f} {unit}".strip()


def span(lowest: str, highest: str) -> str:
    return f"only {lowest}" if lowest == highest else f"{lowest} to {highest}"


def listed(words: Iterable[str]) -> str:
    *most, last = words
    return f"{', '.join(most)} and {last}" if most else last
