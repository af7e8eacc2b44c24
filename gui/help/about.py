"""The version, the example's credit, and the licences of other people's work."""

import platform
import re
import sys
from pathlib import Path

from PySide6.QtCore import Qt, qVersion
from PySide6.QtWidgets import QDialog, QListWidget, QWidget

from mixwright.core.about import VERSION
from mixwright.core.progress import Event, Progress
from mixwright.gui.help.frame import furnish, plain_text
from mixwright.gui.widgets.basic import STRETCH, Message, column, label, logo, row
from mixwright.gui.worker import Worker
from mixwright.resources import RESOURCES

PURPOSE = (
    "Predicts the compressive strength of new concrete mixes from a laboratory's own results. "
    "A prediction is no test: confirm a mix with trial batches before it is used."
)
EXAMPLE_CREDIT = (
    "The example is I-Cheng Yeh's Concrete Compressive Strength (1998), from the UCI Machine Learning Repository, "
    "doi:10.24432/C5PK67, under the licence CC BY 4.0. Its values are rounded, and its columns renamed."
)
_NOTICE = re.compile("licen[cs]e|copying|notice", re.IGNORECASE)


def licences(progress: Progress) -> dict[str, str]:
    """Each library's licence. Most bring their own; resources/licences has those that do not."""
    notices = {path.stem: [path] for path in (RESOURCES / "licences").glob("*.txt")}
    for folder in (folder for place in sys.path for folder in Path(place).glob("*.dist-info")):
        progress(Event())
        notices[folder.stem.replace("-", " ")] = [
            path
            for path in sorted(folder.rglob("*"))
            if _NOTICE.search(str(path.relative_to(folder))) and path.is_file()
        ]
    return {
        name: "\n\n".join(path.read_text(encoding="utf-8", errors="replace") for path in notices[name])
        for name in sorted(notices, key=str.casefold)
        if notices[name]
    }


class About(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.title = label(f"Mixwright {VERSION}", "title")
        system = label(f"Python {platform.python_version()}, Qt {qVersion()}, {platform.system()}", "muted")
        self.libraries, self.text, problem = QListWidget(), plain_text("Licence"), Message()
        self.libraries.setAccessibleName("Libraries")
        self.libraries.setFixedWidth(230)
        self.libraries.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        notices = row(self.libraries, self.text)
        content = column(
            row(logo(), column(self.title, system, spacing=0), STRETCH, spacing=14),
            label(PURPOSE, wrap=True),
            label(EXAMPLE_CREDIT, wrap=True),
            label("Third-party licences", "heading"),
            problem,
            notices,
            grow=notices,
            spacing=10,
        )
        furnish(self, "About Mixwright", (940, 600), content)
        worker = Worker(self)
        worker.done.connect(self._list)
        worker.failed.connect(problem.report)
        worker.start(licences)

    def _list(self, texts: dict[str, str]) -> None:
        self.libraries.addItems(list(texts))
        self.libraries.currentTextChanged.connect(lambda name: self.text.setPlainText(texts[name]))
        self.libraries.setCurrentRow(0)
