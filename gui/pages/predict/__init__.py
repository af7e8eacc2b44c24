"""The Predict step."""

from mixwright.gui.pages.predict.page import PredictPage

__all__ = ["PredictPage"]
