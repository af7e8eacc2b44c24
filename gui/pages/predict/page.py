"""The Predict page."""

from mixwright.gui.pages.page import Page


class PredictPage(Page):
    pass
