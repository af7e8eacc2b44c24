"""The version, the example's credit, and the licences of other people's work."""

import platform
import re
from pathlib import PurePath

from PySide6.QtCore import qVersion
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QDialog, QLabel, QListWidget, QWidget

from mixwright.core.about import VERSION
from mixwright.core.progress import Event, Progress, ignore
from mixwright.gui.help.frame import furnish, plain_text
from mixwright.gui.widgets.basic import STRETCH, Message, column, label, row
from mixwright.gui.worker import Worker
from mixwright.resources import RESOURCES

PURPOSE = (
    "Predicts the compressive strength of new concrete mixes from a laboratory's own results. "
    "A prediction is no test: confirm a mix with trial batches before it is used."
)
EXAMPLE_CREDIT = (
    "The example is I-Cheng Yeh's Concrete Compressive Strength (1998), from the UCI Machine Learning Repository, "
    "under the licence CC BY 4.0. Its columns are renamed."
)


def licences(progress: Progress = ignore) -> dict[str, str]:
    """Each library's licence. Most bring their own; resources/licences has those that do not."""
    from importlib.metadata import distributions  # too slow for start-up

    texts = {path.stem: path.read_text(encoding="utf-8") for path in (RESOURCES / "licences").glob("*.txt")}
    for library in distributions():
        progress(Event())
        notices = [file.locate() for file in library.files or () if _is_notice(file)]
        if notices:
            text = "\n\n".join(notice.read_text(encoding="utf-8", errors="replace") for notice in notices)  # type: ignore[attr-defined]
            texts[f"{library.name} {library.version}"] = text
    return {name: texts[name] for name in sorted(texts, key=str.casefold)}


def _is_notice(file: PurePath) -> bool:
    return file.parts[0].endswith(".dist-info") and bool(re.search("licen[cs]e|copying|notice", str(file), re.I))


class About(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        icon = QLabel()
        icon.setPixmap(QIcon(str(RESOURCES / "icons/mixwright.svg")).pixmap(56))
        self.title = label(f"Mixwright {VERSION}", "title")
        system = label(f"Python {platform.python_version()}, Qt {qVersion()}, {platform.system()}", "muted")
        self.libraries, self.text, problem = QListWidget(), plain_text("Licence"), Message()
        self.libraries.setAccessibleName("Libraries")
        self.libraries.setFixedWidth(210)
        notices = row(self.libraries, self.text)
        content = column(
            row(icon, column(self.title, system, spacing=0), STRETCH, spacing=14),
            label(PURPOSE, wrap=True),
            label(EXAMPLE_CREDIT, wrap=True),
            label("Third-party licences", "heading"),
            problem,
            notices,
            grow=notices,
            spacing=10,
        )
        furnish(self, "About Mixwright", (900, 580), content)
        worker = Worker(self)
        worker.done.connect(self._list)
        worker.failed.connect(problem.report)
        worker.start(licences)

    def _list(self, texts: dict[str, str]) -> None:
        self.libraries.addItems(list(texts))
        self.libraries.currentTextChanged.connect(lambda name: self.text.setPlainText(texts[name]))
        self.libraries.setCurrentRow(0)
