"""The next mixes to batch."""

from mixwright.gui.pages.design.page import DesignPage

__all__ = ["DesignPage"]
