"""The steps of the job, in order. Their pages are imported late, because they load the heavy libraries."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Step:
    module: str  # holds a class named after the step: DataPage, TrainPage…
    help: str
    needs_results: bool = True


STEPS = {
    "Data": Step("mixwright.gui.pages.data", "See how your file was read, and check it", needs_results=False),
    "Train": Step("mixwright.gui.pages.train", "Let the models learn from your results", needs_results=False),
    "Compare": Step("mixwright.gui.pages.compare", "See which model predicts new mixes best"),
    "Explain": Step("mixwright.gui.pages.explain", "See what drives the strength"),
    "Predict": Step("mixwright.gui.pages.predict", "Predict the strength of new mixes"),
    "Design": Step("mixwright.gui.pages.design", "Find the next mixes to batch"),
}
