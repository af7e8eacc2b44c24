"""One prediction in large type, with its interval and its chance."""

import pandas as pd
from PySide6.QtWidgets import QFrame

from mixwright.gui.units import Units
from mixwright.gui.widgets.basic import STRETCH, column, label, row


class AnswerCard(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("card")
        self.heading, self.strength = label(kind="muted"), label(kind="display")
        self.interval = label(help="Nine results in ten are expected to fall in this range.")
        self.chance = label(kind="heading")
        details = column(STRETCH, self.interval, self.chance, STRETCH, spacing=2)
        self._body = row(self.strength, details, STRETCH, spacing=18)
        layout = column(self.heading, self._body, spacing=0)
        layout.setContentsMargins(14, 8, 10, 6)
        self.setLayout(layout)

    def clear(self) -> None:
        self._write("Predicted strength", "–", "", "")

    def display(self, answer: pd.Series, age: float | None, required: float | None, units: Units) -> None:
        heading = "Updated forecast" if answer["basis"] else "Predicted strength"
        if age is not None:
            heading += f" at {units.show(age, 'days'):g} {units.name('days').removesuffix('s' * (age == 1))}"
        interval, chance = "No interval: see below", ""
        if pd.notna(answer["lower"]):
            lower, upper = (units.text(answer[end], "MPa") for end in ("lower", "upper"))
            interval = f"90 % interval: {lower.split()[0]} – {upper.split()[0]}"
            if required is not None:
                chance = f"Reaches {units.text(required, 'MPa')}: {_percent(answer['chance'])}"
        self._write(heading, units.text(answer["predicted"], "MPa"), interval, chance)

    def _write(self, *texts: str) -> None:
        for widget, text in zip((self.heading, self.strength, self.interval, self.chance), texts, strict=True):
            widget.setText(text)
        self.chance.setVisible(bool(texts[-1]))


def _percent(chance: float) -> str:
    """A few hundred mixes cannot show that anything is certain."""
    return "over 99 %" if chance > 0.99 else "under 1 %" if chance < 0.01 else f"{100 * chance:.0f} %"
