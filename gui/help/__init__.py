"""The Help menu: the manual, the log and the About box. Each is built when first asked for, and then kept."""

from PySide6.QtWidgets import QDialog, QWidget

from mixwright.gui.help.about import About
from mixwright.gui.help.log import Log
from mixwright.gui.help.manual import Manual
from mixwright.gui.theme import dress


def show_manual(parent: QWidget) -> None:
    _show(Manual, parent)


def show_about(parent: QWidget) -> None:
    _show(About, parent)


def show_log(parent: QWidget) -> None:
    _show(Log, parent)


def _show(kind: type[QDialog], parent: QWidget) -> None:
    dialog = parent.findChild(kind) or kind(parent)
    dress(dialog)
    dialog.show()
    dialog.raise_()
    dialog.activateWindow()
