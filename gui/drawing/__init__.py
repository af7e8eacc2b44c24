"""Figures and tables as data, and how a figure is drawn. Nothing here knows about concrete."""
