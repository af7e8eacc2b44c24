"""The Train step."""

from mixwright.gui.pages.train.page import TrainPage

__all__ = ["TrainPage"]
