"""The log of unexpected errors, to read or to copy into a message."""

from PySide6.QtGui import QGuiApplication, QShowEvent, QTextCursor
from PySide6.QtWidgets import QDialog, QWidget

from mixwright.core.about import log_path
from mixwright.gui.help.frame import furnish, plain_text
from mixwright.gui.widgets.basic import button, column, label

MOST_BYTES = 50_000  # of the log's end


class Log(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.note, self.text = label(kind="muted", wrap=True), plain_text("Log")
        self.text.setPlaceholderText("Nothing has gone wrong so far.")
        self.copy_button = button("Copy", lambda: QGuiApplication.clipboard().setText(self.text.toPlainText()))
        furnish(self, "Mixwright log", (860, 520), column(self.note, self.text), self.copy_button)

    def showEvent(self, event: QShowEvent) -> None:
        note, tail = f"Unexpected errors are kept in {log_path()}, newest last, and are sent nowhere.", b""
        if log_path().is_file():
            start = max(log_path().stat().st_size - MOST_BYTES, 0)
            note += " Only the end is shown here." * (start > 0)
            with log_path().open("rb") as log:
                log.seek(start)
                tail = log.read()
        self.note.setText(note)
        self.text.setPlainText(tail.decode(errors="replace"))
        self.text.moveCursor(QTextCursor.MoveOperation.End)
        self.copy_button.setEnabled(bool(tail))
        super().showEvent(event)
