"""One prediction in large type, with its interval and its chance."""

import pandas as pd
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QSizePolicy

from mixwright.core.training.model import WILD
from mixwright.gui.units import Units
from mixwright.gui.widgets.basic import STRETCH, column, label, row


class AnswerCard(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("card")
        self.heading, self.strength = label(kind="muted"), label(kind="display")
        self.interval = label(help="Nine results in ten are expected to fall in this range.")
        self.chance, self.goal = label(kind="title"), label(kind="muted")
        for each in (self.chance, self.goal):
            each.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        layout = column(
            self.heading, row(self.strength, STRETCH, self.chance), row(self.interval, STRETCH, self.goal), spacing=0
        )
        layout.setContentsMargins(14, 8, 12, 9)
        self.setLayout(layout)
        # A long number must never widen the window.
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def clear(self, sign: str = "–") -> None:
        self._write("Predicted strength", sign, "", "", "")

    def display(self, answer: pd.Series, age: float | None, required: float | None, units: Units) -> None:
        heading = "Updated forecast" if answer["basis"] else "Predicted strength"
        if age is not None:
            heading += f" at {units.show(age, 'days'):g} {units.name('days').removesuffix('s' * (age == 1))}"
        if WILD in answer["warning"]:
            self._write(heading, "–", "No believable strength", "", "")
            return
        interval, chance, goal = "No interval: see why below", "", ""
        if pd.notna(answer["lower"]):
            lower, upper = (units.text(answer[end], "MPa").split()[0] for end in ("lower", "upper"))
            interval = f"90 % interval: {lower} – {upper}"
            if required is not None:
                chance, goal = _percent(answer["chance"]), f"chance of {units.text(required, 'MPa')}"
        self._write(heading, units.text(answer["predicted"], "MPa"), interval, chance, goal)

    def _write(self, *texts: str) -> None:
        for widget, text in zip(
            (self.heading, self.strength, self.interval, self.chance, self.goal), texts, strict=True
        ):
            widget.setText(text)


def _percent(chance: float) -> str:
    """A few hundred mixes cannot show that anything is certain."""
    return "> 99 %" if chance > 0.99 else "< 1 %" if chance < 0.01 else f"{100 * chance:.0f} %"
