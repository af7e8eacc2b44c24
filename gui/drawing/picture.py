"""A Chart as a picture for a manuscript or the report: on white, at a true size."""

from collections.abc import Iterator
from contextlib import contextmanager

from PySide6.QtCore import QBuffer, QEvent, QRect, QRectF, QSize, Qt
from PySide6.QtGui import QImage, QPaintDevice, QPainter
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QApplication

from mixwright.gui.drawing.canvas import Canvas
from mixwright.gui.drawing.chart import Chart
from mixwright.gui.drawing.marks import Style
from mixwright.gui.theme import LIGHT
from mixwright.gui.units import Units

MM_PER_INCH = 25.4
_SCREEN_DPI = 96
_TEXT_PIXELS = 11  # about 8 pt in print


def image(chart: Chart, units: Units, width_mm: float, height_mm: float | None = None, dpi: int = 300) -> QImage:
    with _laid_out(chart, units, width_mm, height_mm, dpi) as canvas:
        picture = QImage(canvas.size(), QImage.Format.Format_RGB32)
        _paint(canvas, picture)
    picture.setDotsPerMeterX(round(dpi / MM_PER_INCH * 1000))
    picture.setDotsPerMeterY(picture.dotsPerMeterX())
    return picture


def svg(chart: Chart, units: Units, width_mm: float) -> bytes:
    """With Qt's own generator: pyqtgraph's exporter crashes on newer PySide6."""
    buffer, generator = QBuffer(), QSvgGenerator()
    with _laid_out(chart, units, width_mm, None, _SCREEN_DPI) as canvas:
        generator.setOutputDevice(buffer)
        generator.setResolution(_SCREEN_DPI)
        generator.setSize(canvas.size())
        generator.setViewBox(QRect(0, 0, canvas.width(), canvas.height()))
        generator.setTitle(chart.title)
        _paint(canvas, generator)
    return bytes(buffer.data().data())


def png(chart: Chart, units: Units, width_mm: float) -> bytes:
    buffer = QBuffer()
    image(chart, units, width_mm).save(buffer, "PNG")  # type: ignore[call-overload]
    return bytes(buffer.data().data())


def fitting_height(chart: Chart, width_mm: float) -> float:
    """Tall enough for a line of text per category."""
    return max(0.68 * width_mm, 22 + 4.5 * len(chart.y.names or ()))


@contextmanager
def _laid_out(chart: Chart, units: Units, width_mm: float, height_mm: float | None, dpi: int) -> Iterator[Canvas]:
    zoom, canvas = dpi / _SCREEN_DPI, Canvas()
    font = QApplication.font()
    font.setPixelSize(round(_TEXT_PIXELS * zoom))
    canvas.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
    canvas.setFrameShape(Canvas.Shape.NoFrame)
    sides = (width_mm, height_mm or fitting_height(chart, width_mm))
    canvas.setFixedSize(QSize(*(round(mm / MM_PER_INCH * dpi) for mm in sides)))
    canvas.draw(chart.shown(units), Style(LIGHT, font, zoom, for_print=True))
    canvas.show()
    for _ in range(3):  # each pass may change the room left for the next: plot, legend, plot again
        QApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)
        canvas.ci.layout.activate()
    try:
        yield canvas
    finally:
        canvas.hide()
        canvas.deleteLater()


def _paint(canvas: Canvas, device: QPaintDevice) -> None:
    area = QRectF(canvas.rect())
    with QPainter(device) as painter:
        painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.TextAntialiasing)
        painter.fillRect(area, Qt.GlobalColor.white)
        canvas.scene().prepareForPaint()
        canvas.scene().render(painter, area, area)
