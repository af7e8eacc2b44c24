"""Long work, off the window's thread."""

import time
from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QObject, QThread, Signal

from mixwright.core.errors import Cancelled
from mixwright.core.progress import Event, Progress

Work = Callable[[Progress], Any]
_REPORT_EVERY = 0.05  # seconds


class _Run(QThread):
    """One run of one piece of work. It ends in exactly one way: with a result, an error, or cancelled."""

    reported = Signal(object, list)
    ended = Signal(object, object, object)  # the run, its result and its error

    def __init__(self, work: Work, parent: QObject) -> None:
        super().__init__(parent)
        self.setStackSize(16 * 2**20)  # macOS's default is too small for BLAS
        self._work = work
        self._result: Any = None
        self._error: BaseException | None = None
        self._events: list[Event] = []
        self._reported_at = 0.0
        self.finished.connect(self._end)

    def run(self) -> None:
        try:
            self._result = self._work(self._progress)
        except (Exception, Cancelled) as error:
            self._error = error
        self._report()

    def _end(self) -> None:
        self.wait()
        self.deleteLater()
        result, error = self._result, self._error
        del self._work, self._result, self._error  # they may hold a whole study
        self.ended.emit(self, result, error)

    def _progress(self, event: Event) -> None:
        self._events.append(event)
        if self.isInterruptionRequested():
            raise Cancelled
        if time.monotonic() - self._reported_at > _REPORT_EVERY:
            self._report()

    def _report(self) -> None:
        events, self._events, self._reported_at = self._events, [], time.monotonic()
        if events:
            self.reported.emit(self, events)


class Worker(QObject):
    """Runs one piece of work at a time. Starting another cancels the last, and drops its late signals."""

    progressed = Signal(list)  # the events since the last signal
    done = Signal(object)
    failed = Signal(object)  # the exception
    cancelled = Signal()
    busy_changed = Signal(bool)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._current: _Run | None = None

    @property
    def is_busy(self) -> bool:
        return self._current is not None

    def start(self, work: Work) -> None:
        """`work` takes a progress callback, and must touch no widget."""
        self.cancel()
        self._current = _Run(work, self)
        self._current.reported.connect(self._relay)
        self._current.ended.connect(self._end)
        self._current.start()
        self.busy_changed.emit(True)

    def cancel(self) -> None:
        """Ask the work to stop. What it reported until then still arrives, and then its ending."""
        if self._current is not None:
            self._current.requestInterruption()

    def abandon(self) -> None:
        """Ask the work to stop, and hear no more of it."""
        if self._current is not None:
            self.cancel()
            self._current = None
            self.busy_changed.emit(False)

    def wait(self) -> None:
        for run in self.findChildren(_Run):
            run.wait()

    def _relay(self, run: _Run, events: list[Event]) -> None:
        if run is self._current:
            self.progressed.emit(events)

    def _end(self, run: _Run, result: Any, error: BaseException | None) -> None:
        if run is not self._current:
            return
        self._current = None
        self.busy_changed.emit(False)
        if error is None:
            self.done.emit(result)
        elif isinstance(error, Cancelled):
            self.cancelled.emit()
        else:
            self.failed.emit(error)


def has_work(owner: QObject) -> bool:
    return any(worker.is_busy for worker in owner.findChildren(Worker))


def abandon_work(owner: QObject, heir: QObject) -> None:
    """Stop all work under `owner` without waiting for it, so that it can be deleted. `heir` keeps the threads."""
    for worker in owner.findChildren(Worker):
        worker.abandon()
    for run in owner.findChildren(_Run):
        run.setParent(heir)


def end_work(owner: QObject) -> None:
    """Stop all work under `owner`, and wait until it has."""
    abandon_work(owner, heir=owner)
    for run in owner.findChildren(_Run):
        run.wait()
