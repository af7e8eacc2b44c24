"""The Data step."""

from mixwright.gui.pages.data.page import DataPage

__all__ = ["DataPage"]
