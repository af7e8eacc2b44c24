"""The Data page."""

from mixwright.gui.pages.page import Page


class DataPage(Page):
    pass
