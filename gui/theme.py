"""Light and dark colours. The window follows the system unless the user chooses one."""

from dataclasses import asdict, dataclass
from string import Template

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QGuiApplication, QPalette
from PySide6.QtWidgets import QApplication, QWidget

from mixwright.resources import RESOURCES


@dataclass(frozen=True)
class Theme:
    window: str
    panel: str
    stripe: str
    rule: str
    ink: str
    muted: str
    accent: str
    on_accent: str
    info: str  # these four are backgrounds for `ink`
    good: str
    warning: str
    error: str


LIGHT = Theme(
    window="#f3f4f6", panel="#ffffff", stripe="#f7f8fa", rule="#d3d7de", ink="#1c2128", muted="#5b6471",
    accent="#0b66a8", on_accent="#ffffff", info="#e3effa", good="#ddf2e3", warning="#fdf0cd", error="#fce1df",
)  # fmt: skip
DARK = Theme(
    window="#1b1e23", panel="#24282f", stripe="#292e36", rule="#434a55", ink="#e8eaee", muted="#a3abb8",
    accent="#62b0ee", on_accent="#10161d", info="#22394f", good="#1f4130", warning="#4d3f17", error="#572927",
)  # fmt: skip
_current = {"sheet": ""}  # like the palette, one for the whole program


def chosen_theme(appearance: str) -> Theme:
    """`appearance` is "system", "light" or "dark"."""
    hints = QGuiApplication.styleHints()
    hints.setColorScheme(
        {"light": Qt.ColorScheme.Light, "dark": Qt.ColorScheme.Dark}.get(appearance, Qt.ColorScheme.Unknown)
    )
    return (
        DARK
        if appearance == "dark" or (appearance == "system" and hints.colorScheme() == Qt.ColorScheme.Dark)
        else LIGHT
    )


def apply_theme(theme: Theme) -> None:
    role = QPalette.ColorRole
    palette = QPalette(QColor(theme.panel), QColor(theme.window))
    for colour, roles in (
        (theme.panel, (role.Base, role.ToolTipBase)),
        (theme.stripe, (role.AlternateBase,)),
        (theme.ink, (role.Text, role.WindowText, role.ButtonText, role.ToolTipText)),
        (theme.muted, (role.PlaceholderText,)),
        (theme.accent, (role.Highlight, role.Link, role.Accent)),
        (theme.on_accent, (role.HighlightedText,)),
    ):
        for each in roles:
            palette.setColor(each, QColor(colour))
    for each in (role.Text, role.WindowText, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, each, QColor("#868e9a"))
    QApplication.setPalette(palette)
    template = Template((RESOURCES / "style.qss").read_text(encoding="utf-8"))
    _current["sheet"] = template.substitute(asdict(theme), icons=(RESOURCES / "icons").as_posix())


def dress(widget: QWidget) -> None:
    """Style a part of the window, or a dialog, as it comes into sight. Styling all pages at once would stall."""
    if widget.styleSheet() != _current["sheet"]:
        widget.setStyleSheet(_current["sheet"])
