"""The Help menu: the manual, the log and the About box."""

from PySide6.QtWidgets import QWidget


def show_manual(parent: QWidget) -> None:
    raise NotImplementedError


def show_about(parent: QWidget) -> None:
    raise NotImplementedError


def show_log(parent: QWidget) -> None:
    raise NotImplementedError
