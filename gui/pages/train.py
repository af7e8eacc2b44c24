"""Choose the models, and watch them learn."""

from functools import partial
from typing import Any

from PySide6.QtWidgets import QCheckBox, QProgressBar, QScrollArea, QSpinBox

from mixwright.core.errors import InputError
from mixwright.core.evaluation.compare import compare
from mixwright.core.evaluation.comparison import Comparison, Ranked
from mixwright.core.evaluation.presets import PRESETS
from mixwright.core.evaluation.validation import VALIDATIONS
from mixwright.core.evaluation.workers import core_count
from mixwright.core.models.registry import MODELS
from mixwright.core.progress import Convergence, Event, Step
from mixwright.core.storage.project import library_versions
from mixwright.gui.pages.page import Page
from mixwright.gui.plots.convergence import convergence
from mixwright.gui.state import State
from mixwright.gui.widgets.basic import STRETCH, Choice, Message, button, column, form, label, panel, row, tip
from mixwright.gui.widgets.model_list import ModelList
from mixwright.gui.widgets.plot import Plot
from mixwright.gui.widgets.settings_form import SettingsForm
from mixwright.gui.worker import Worker


class TrainPage(Page):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.settings: dict[str, dict[str, Any]] = {}
        self._runs: dict[str, list[Convergence]] = {}
        self._shares: dict[str, float] = {}  # how much of each model of this run is done
        self._fingerprint = ""  # of the data that this run learns from
        self._has_replaced = False

        self.worker = Worker(self)
        self.worker.progressed.connect(self._follow)
        self.worker.done.connect(self._finish)
        self.worker.cancelled.connect(self._stop)
        self.worker.failed.connect(self._fail)
        self.worker.busy_changed.connect(self.outdate)
        state.changed.connect(self._drop_run_on_old_data)

        self.train_button = button("Train", self.train, "primary")
        self.cancel_button = button("Cancel", self.worker.cancel, help="Stop now, and keep the finished models.")
        self._bar = QProgressBar(textVisible=False, maximum=1000)
        self.results_button = button("See the comparison", partial(state.page_wanted.emit, "Compare", None))
        self.message = Message(self.results_button)
        self.models = ModelList()
        self.models.setFixedWidth(400)
        self.plot = Plot(state)
        ticks = (
            button(text, partial(self.models.tick, keys), "link")
            for text, keys in (("All", list(MODELS)), ("None", []))
        )
        left = column(row(label("Models", "heading"), STRETCH, *ticks, spacing=2), self.models, spacing=4)
        self._options = panel(row(panel(self._build_options()), self._build_settings(), spacing=24))
        self._options.setFixedHeight(215)
        right = column(self._options, self.plot, grow=self.plot)
        top = row(label("Train", "title"), self.train_button, self.cancel_button, self._bar, grow=self._bar, spacing=12)
        body = row(left, right, grow=right, spacing=18)
        self.setLayout(column(top, self.message, body, grow=body, spacing=10))
        self._recall(state.study.comparison)

    def refresh(self) -> None:
        study, busy = self.state.study, self.worker.is_busy
        self.train_button.setEnabled(not busy)
        self.cancel_button.setEnabled(busy)
        self._options.setEnabled(not busy)
        self.results_button.setVisible(study.has_results)
        self.models.offer(study.dataset.schema)
        self._show_statuses()
        self.plot.display(convergence(self._runs))
        if study.is_stale and not busy:
            self.message.say("The data has changed since the last training. Train again.", "warning")

    def receive(self, request: Any) -> None:
        if not self.worker.is_busy:
            self.train()

    def train(self) -> None:
        dataset = self.state.study.dataset
        self._fingerprint, self._has_replaced, self._runs = dataset.fingerprint, False, {}
        self._shares = {key: 0 for key in self.models.ticked if key not in self.models.unavailable}
        self.message.say()
        choices = {
            "models": self.models.ticked,
            "settings": {key: self.settings[key] for key in self._shares if key in self.settings},
            "validation": self.validation.key,
            "preset": self.preset.key,
            "random_rows": self.random_rows.isChecked(),
            "seed": self.seed.value(),
            "workers": max(core_count(), 2),  # never in this process, where a fit could not be stopped
        }
        self.worker.start(lambda progress: compare(dataset, progress=progress, **choices))
        self.cancel_button.setFocus()

    def _build_options(self) -> Any:
        presets: dict[str | None, str] = {None: "Best prediction (recommended)"}
        presets |= {key: preset.title for key, preset in PRESETS.items()}
        self.preset = Choice("", presets, self._apply_preset)
        self.preset.setToolTip(tip("A paper's preset trains its models in their published form, with its split."))
        self._validation_help = label(kind="muted", wrap=True)
        self.validation = Choice("", {key: way.title for key, way in VALIDATIONS.items()}, self._explain_validation)
        self.validation.setToolTip(tip("Which results are hidden from a model, to measure its error on them."))
        self.seed = QSpinBox(maximum=2**31 - 1)
        self.seed.setToolTip(tip("The same data, settings and seed always give the same numbers."))
        self.random_rows = QCheckBox("Also show the error on random rows")
        self.random_rows.setToolTip(tip("As most papers measure it, which looks better. Takes about twice as long."))
        fields = form({"Aim": self.preset, "Validation": self.validation, "Seed": self.seed})
        return column(label("Options", "heading"), fields, self._validation_help, self.random_rows, STRETCH, spacing=6)

    def _build_settings(self) -> Any:
        self._settings_area = QScrollArea(widgetResizable=True)
        self.models.currentItemChanged.connect(self._show_settings)
        return self._settings_area

    def _recall(self, comparison: Comparison | None) -> None:
        """Start from the choices that gave the study's results."""
        if comparison is not None:
            self.preset.choose(comparison.preset)
            self.validation.choose(comparison.validation)
            self.seed.setValue(comparison.seed)
            self.settings = {key: dict(given) for key, given in comparison.settings.items()}
        self._explain_validation()
        self._show_settings()

    def _apply_preset(self) -> None:
        preset = PRESETS.get(self.preset.key)
        self.models.tick(list(preset.models if preset else MODELS))
        self.validation.choose(preset.validation if preset else "mixes")
        self.settings = preset.settings if preset else {}
        self._show_settings()

    def _explain_validation(self) -> None:
        self._validation_help.setText(VALIDATIONS[self.validation.key].help)

    def _show_settings(self) -> None:
        key = self.models.current_key
        if key is None:
            hint = label(
                "Click a model to read about it or change its settings. None needs changing.", "muted", wrap=True
            )
            self._settings_area.setWidget(panel(column(label("Settings", "heading"), hint, STRETCH, spacing=6)))
            return
        spec, problem = MODELS[key], Message()
        problem.say(self.models.unavailable.get(key, ""), "warning")
        self.settings_form = SettingsForm(spec, self.settings.get(key, {}))
        self.settings_form.edited.connect(partial(self._set, key, problem))
        parts = label(spec.title, "heading"), label(spec.summary, "muted", wrap=True), problem, self.settings_form
        self._settings_area.setWidget(panel(column(*parts, STRETCH, spacing=6)))

    def _set(self, key: str, problem: Message, given: dict[str, Any]) -> None:
        self.settings[key] = given  # even if wrong: training then refuses, and never falls back in silence
        try:
            self.settings[key] = MODELS[key].settings_from(given).model_dump(include=set(given))
            problem.say()
        except InputError as error:
            problem.report(error)

    def _follow(self, events: list[Event]) -> None:
        for event in events:
            if isinstance(event, Convergence):
                self._runs.setdefault(event.run, []).append(event)
            elif isinstance(event, Step) and event.model in self._shares:
                self._shares[event.model] = event.done / event.total
        if ranked := [event for event in events if isinstance(event, Ranked)]:
            self._adopt(ranked[-1].comparison)
        elif any(isinstance(event, Convergence) for event in events):
            self.plot.display(convergence(self._runs))
        self._show_statuses()

    def _adopt(self, comparison: Comparison) -> None:
        if self._has_replaced:
            self.state.update(comparison=comparison)
        else:
            self._has_replaced = True
            self.state.edit("Training", comparison=comparison, libraries=library_versions())

    def _finish(self, comparison: Comparison) -> None:
        self._adopt(comparison)
        failed = "".join(f" {MODELS[key].title} failed. {reason}" for key, reason in comparison.failures.items())
        self.message.say(comparison.verdict(self.state.units.name("MPa")) + failed, "warning" if failed else "good")
        if self.isVisible():
            self.results_button.setFocus()

    def _fail(self, error: BaseException) -> None:
        self.message.report(error)

    def _stop(self) -> None:
        kept = (
            "The finished models are kept." if self._has_replaced else "No model had finished, so nothing has changed."
        )
        self.message.say(f"Cancelled. {kept}")

    def _drop_run_on_old_data(self) -> None:
        if self.worker.is_busy and self.state.is_open and self.state.study.dataset.fingerprint != self._fingerprint:
            self.worker.abandon()
            self.message.say("Training stopped because the data changed. Train again.", "warning")

    def _show_statuses(self) -> None:
        study, busy = self.state.study, self.worker.is_busy
        comparison = None if study.is_stale or (busy and not self._has_replaced) else study.comparison
        for key in MODELS:
            if key in self.models.unavailable:
                self.models.show_status(key, "Unavailable", self.models.unavailable[key])
            elif comparison and key in comparison.models:
                error = self.state.units.text(comparison.metrics.at[key, "rmse"], "MPa")
                self.models.show_status(key, f"± {error}" + "   ★ best" * (key == comparison.best))
            elif comparison and key in comparison.failures:
                self.models.show_status(key, "Failed", comparison.failures[key])
            else:
                share = self._shares.get(key) if busy else None
                self.models.show_status(key, "" if share is None else f"Training, {share:.0%}" if share else "Waiting")
        self._bar.setValue(round(1000 * sum(self._shares.values()) / max(len(self._shares), 1)) if busy else 0)
