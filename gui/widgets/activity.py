"""A bar below every page, while a file is being read or written."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QProgressBar

from mixwright.core.progress import Event, Step
from mixwright.gui.widgets.basic import Message, button
from mixwright.gui.worker import Worker


class Activity(Message):
    """It appears only if the work takes a moment, so that a quick save does not make the page jump."""

    def __init__(self) -> None:
        bar, cancel = QProgressBar(textVisible=False), button("Cancel", self._cancel)
        bar.setFixedWidth(220)
        super().__init__(bar, cancel)
        self._bar, self.cancel_button = bar, cancel
        self._doing: dict[Worker, str] = {}
        self._delay = QTimer(self, singleShot=True, interval=250)
        self._delay.timeout.connect(self._refresh)

    def follow(self, worker: Worker, doing: str) -> None:
        self._doing[worker] = doing
        self._bar.setRange(0, 0)
        worker.progressed.connect(self._advance)
        worker.busy_changed.connect(self._forget_ended)
        self._delay.start()

    def _advance(self, events: list[Event]) -> None:
        if steps := [event for event in events if isinstance(event, Step)]:
            self._bar.setRange(0, steps[-1].total)
            self._bar.setValue(steps[-1].done)
            self.say(" ".join([*self._doing.values(), steps[-1].label]))

    def _forget_ended(self) -> None:
        for worker in [worker for worker in self._doing if not worker.is_busy]:
            worker.progressed.disconnect(self._advance)
            worker.busy_changed.disconnect(self._forget_ended)
            del self._doing[worker]
            self._refresh()

    def _refresh(self) -> None:
        self.say(" ".join(self._doing.values()))

    def _cancel(self) -> None:
        for worker in self._doing:
            worker.cancel()
