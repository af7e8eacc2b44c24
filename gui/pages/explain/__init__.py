"""What drives the strength, and how the models reach their numbers."""

from mixwright.gui.pages.page import ResultsPage


class ExplainPage(ResultsPage):
    pass
