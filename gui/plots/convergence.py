"""The horse herd's progress."""

from collections.abc import Mapping, Sequence

from mixwright.core.models.registry import MODELS
from mixwright.core.progress import Convergence
from mixwright.gui.drawing.chart import Axis, Chart, Line, Mark, placeholder


def convergence(runs: Mapping[str, Sequence[Convergence]]) -> Chart:
    """The latest search in colour, over the earlier ones."""
    title, x, y = "Horse herd convergence", Axis("Search step"), Axis("Error on training rows", "MPa")
    if not runs:
        return placeholder(title, "While Fuzzy GMDH-HOA trains, its error is drawn here.")
    marks: list[Mark] = []
    for number, (run, events) in enumerate(runs.items(), start=1):
        steps, costs = [event.iteration for event in events], [event.cost for event in events]
        if number == len(runs):
            marks.append(Line(steps, costs, colour=MODELS[events[0].model].colour, name=run, width=2.5))
        else:
            marks.append(Line(steps, costs, colour="muted", name="Earlier fits", width=1))
    return Chart(title, x, y, marks)
