"""When a file can be read in more than one way, the user says which."""

from typing import Any

from PySide6.QtWidgets import QListWidget, QWidget

from mixwright.gui.widgets.basic import column, confirm_dialog, label


def settle(parent: QWidget, error: BaseException) -> dict[str, Any] | None:
    """The reading options that answer `error`, if it is such a question and the user answers it."""
    from mixwright.core.data.options import Unclear  # loaded by now; not so at start-up

    if not isinstance(error, Unclear) or not error.choices:
        return None
    choices = QListWidget()
    choices.addItems([choice.label for choice in error.choices])
    choices.setCurrentRow(0)
    choices.setMinimumWidth(460)
    if not confirm_dialog(parent, "How should this file be read?", column(label(error.question, wrap=True), choices)):
        return None
    return dict(error.choices[choices.currentRow()].options)
