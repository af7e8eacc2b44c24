"""Draws a Chart with pyqtgraph."""

from dataclasses import replace
from typing import Any

import numpy as np
import pyqtgraph as pg
import shiboken6
from PySide6.QtCore import QEvent, QPointF, QSize, Qt
from PySide6.QtGui import QHelpEvent, QPaintEvent
from PySide6.QtWidgets import QToolTip

from mixwright.gui.drawing.axes import Ruler, dress, extent, placed
from mixwright.gui.drawing.chart import Axis, Chart, Field, Points
from mixwright.gui.drawing.legend import Legend
from mixwright.gui.drawing.marks import Style, items, nice_levels
from mixwright.gui.widgets.basic import tip


class Canvas(pg.GraphicsLayoutWidget):
    """The plot in the middle; the legend, the colour scale and marginal histograms around it."""

    def __init__(self) -> None:
        super().__init__()
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setMinimumSize(200, 140)
        self.ci.setSpacing(0)
        self.plot = self._new_plot(1, 0)
        self._extras: list[Any] = []
        self._chart = Chart("", Axis(), Axis(), [])

    def sizeHint(self) -> QSize:
        return QSize(400, 260)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)  # from Python, to keep the interpreter lock for the whole picture

    def draw(self, chart: Chart, style: Style) -> None:
        """`chart` is already in the user's units."""
        self._chart = chart = replace(chart, marks=[placed(mark, chart) for mark in chart.marks])
        self.setBackground(style.theme.panel)
        self.ci.setContentsMargins(*(margin * style.zoom for margin in (6, 10, 18, 6)))
        self.plot.clear()
        for extra in self._extras:
            self.ci.removeItem(extra)
            shiboken6.delete(extra)  # now: outside the scene, a layout request that is still queued would crash it
        self._extras = []

        for mark in chart.marks:
            for item in items(mark, style, chart.scale, chart.series_number(mark)):
                self.plot.addItem(item, ignoreBounds=True)
        x_range, y_range = (extent(chart, side) for side in "xy")
        self.plot.vb.invertY(chart.y.names is not None)
        self.plot.setRange(xRange=x_range, yRange=y_range, padding=0)
        dress(self.plot, "bottom", chart.x, x_range, style)
        dress(self.plot, "left", chart.y, y_range, style)
        if len({mark.name for mark in chart.marks} - {""}) > 1:
            self._extras.append(Legend(chart, style))
            self.ci.addItem(self._extras[-1], 0, 0)
        if chart.scale:
            self._add_scale(chart, style)
        if chart.marginals:
            self._add_marginals(chart, style)

    def describe(self, position: QPointF) -> str:
        """Names the point or cell at a position in the scene."""
        at, (dx, dy) = self.plot.vb.mapSceneToView(position), self.plot.vb.viewPixelSize()
        found, reach = "", 10.0
        for mark in self._chart.marks:
            if isinstance(mark, Points) and mark.describe and len(mark.x):
                distances = np.nan_to_num(np.hypot((mark.x - at.x()) / dx, (mark.y - at.y()) / dy), nan=np.inf)
                if distances.min() < reach:
                    found, reach = mark.describe(int(distances.argmin())), distances.min()
            elif isinstance(mark, Field) and mark.describe and self.plot.vb.viewRect().contains(at):
                found = mark.describe(int(np.abs(mark.y - at.y()).argmin()), int(np.abs(mark.x - at.x()).argmin()))
        return found

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent):
            QToolTip.showText(event.globalPos(), tip(self.describe(self.mapToScene(event.pos()))), self)
            return True
        return super().viewportEvent(event)

    def _new_plot(self, row: int, column: int) -> pg.PlotItem:
        plot = self.ci.addPlot(
            row, column, enableMenu=False, axisItems={side: Ruler(side) for side in ("left", "bottom", "right")}
        )
        plot.hideAxis("right")
        plot.setMouseEnabled(False, False)
        plot.hideButtons()
        plot.disableAutoRange()
        return plot

    def _add_scale(self, chart: Chart, style: Style) -> None:
        assert chart.scale
        scale, bar = chart.scale, self._new_plot(1, 1)
        values = np.linspace(scale.low, scale.high, 100)
        bar.addItem(next(items(Field(np.zeros(1), values, values[:, None]), style, scale, 0)))
        bar.setRange(xRange=(-1.3, 0.5), yRange=(scale.low, scale.high), padding=0)
        ticks = (
            list(zip((scale.low, scale.high), scale.ends, strict=True))
            if scale.ends
            else [(v, f"{v:zg}") for v in nice_levels(scale.low, scale.high)]
        )
        dress(bar, "right", Axis(scale.label), (scale.low, scale.high), style, ticks)
        bar.hideAxis("left")
        bar.vb.setFixedWidth(22 * style.zoom)
        bar.setFixedWidth(24 * style.zoom + bar.getAxis("right").maximumWidth())
        self._align(bar, "bottom")

    def _add_marginals(self, chart: Chart, style: Style) -> None:
        assert chart.marginals
        above, beside = self._new_plot(0, 0), self._new_plot(1, 1)
        x_range, y_range = self.plot.viewRange()
        for plot, bars in zip((above, beside), chart.marginals, strict=True):
            for item in items(bars, style, None, 0):
                plot.addItem(item)
        above.setRange(xRange=x_range, yRange=(0, chart.marginals[0].y2.max()), padding=0)
        beside.setRange(xRange=(0, chart.marginals[1].x2.max()), yRange=y_range, padding=0)
        above.setFixedHeight(55 * style.zoom)
        beside.setFixedWidth(55 * style.zoom)
        above.hideAxis("bottom")
        beside.hideAxis("left")
        self._align(above, "left")
        self._align(beside, "bottom")

    def _align(self, plot: pg.PlotItem, side: str) -> None:
        """Give a side plot a blank axis as deep as the main plot's, so that their data line up."""
        axis, main = plot.getAxis(side), self.plot.getAxis(side)
        axis.setTicks([])
        axis.setPen(pg.mkPen(None))
        axis.setWidth(main.maximumWidth()) if side == "left" else axis.setHeight(main.maximumHeight())
        self._extras.append(plot)
