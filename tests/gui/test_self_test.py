"""The self-test can fail, and always ends. .ci/run runs the whole of it, on a wheel and on the packaged program."""

import subprocess
import sys

import numpy as np
import pytest

from mixwright.core.errors import explain
from mixwright.gui.drawing.chart import Axis, Chart, Points
from mixwright.gui.self_test import Failure, check_packed_files, looks
from mixwright.gui.self_test.user import User
from mixwright.gui.widgets.plot import Plot

WITH_JOB = """
import sys, time, types
from mixwright.gui import self_test
from mixwright.main import main

def whole_job(folder):
    (folder / "preferences.ini").touch()
    yield "One step."
    {then}

sys.modules["mixwright.gui.self_test.job"] = types.SimpleNamespace(whole_job=whole_job)
sys.stdout = sys.stderr = sys.__stderr__ = None  # as in a windowed program
self_test.PATIENCE = 3
sys.exit(main(["self-test", "--log", "outcome.txt"]))
"""


@pytest.mark.parametrize(
    ("then", "status", "words"),
    [
        ("pass", 0, "passed"),
        ("self_test.require(False, 'No icon.')", 1, "No icon.\nThe self-test FAILED"),
        ("import lost_library", 1, "lost_library"),
        ("time.sleep(600)", 1, "Timeout"),
    ],
)
def test_it_ends_with_0_or_1_and_a_log_even_with_no_terminal(tmp_path, home, then, status, words):
    assert subprocess.run([sys.executable, "-c", WITH_JOB.format(then=then)], cwd=tmp_path).returncode == status
    assert words in (tmp_path / "outcome.txt").read_text(encoding="utf-8")
    assert list(home.iterdir()) == []


def test_any_file_taken_from_the_build_is_named(tmp_path):
    (tmp_path / "contents.txt").write_text("style.qss\ntick.svg")
    (tmp_path / "style.qss").touch()
    with pytest.raises(Failure, match=r": tick\.svg$"):
        check_packed_files(tmp_path)


def test_a_plot_with_axes_alone_counts_as_blank(trained, qtbot):
    plot = Plot(trained.state)
    qtbot.addWidget(plot)
    plot.show()
    plot.display(Chart("Dots", Axis("x"), Axis("y"), [Points(x=np.arange(9.0), y=np.arange(9.0))]))
    qtbot.waitUntil(lambda: not plot.is_waiting)
    looks.check_plot(plot)
    for item in plot.canvas.plot.items:
        item.setOpacity(0)
    with pytest.raises(Failure, match="'Dots' is blank"):
        looks.check_plot(plot)


def test_a_lost_icon_is_noticed(window):
    looks.check_icons(window)
    window.welcome.setStyleSheet(window.welcome.styleSheet().replace("tick.svg", "lost.svg"))
    with pytest.raises(Failure, match=r"lost\.svg"):
        looks.check_icons(window)


def test_an_error_on_screen_or_in_the_log_is_noticed(window):
    user = User(window)
    user.settle()
    window.state.announced.emit("The disk is full.", "error")
    with pytest.raises(Failure, match="The disk is full"):
        user.settle()
    window.banner.say()
    explain(KeyError())
    with pytest.raises(Failure, match="logged"):
        user.settle()
