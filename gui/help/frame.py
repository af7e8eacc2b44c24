"""What the Help menu's dialogs have in common."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QDialog, QLayout, QPlainTextEdit, QWidget

from mixwright.gui.widgets.basic import STRETCH, button, column, row


def furnish(dialog: QDialog, title: str, size: tuple[int, int], content: QLayout, *buttons: QWidget) -> None:
    layout = column(content, row(*buttons, STRETCH, button("Close", dialog.close)), grow=content, spacing=10)
    layout.setContentsMargins(14, 14, 14, 12)
    dialog.setLayout(layout)
    dialog.setWindowTitle(title)
    dialog.setWindowFlag(Qt.WindowType.WindowMaximizeButtonHint)
    room = dialog.screen().availableSize()
    dialog.resize(min(size[0], room.width() - 40), min(size[1], room.height() - 60))


def plain_text(name: str) -> QPlainTextEdit:
    view = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
    view.setAccessibleName(name)
    view.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
    return view
