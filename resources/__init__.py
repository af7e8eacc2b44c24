"""Icons, styles, the report template, material defaults and the column vocabulary."""

from pathlib import Path

RESOURCES = Path(__file__).parent
LOGO = RESOURCES / "icons/mixwright.svg"
