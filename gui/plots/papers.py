"""Every table and result figure of the two papers, by its number there, for the user's own data."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from itertools import islice

from mixwright.core.data.statistics import correlations, rows_per_source
from mixwright.core.errors import InputError
from mixwright.core.evaluation.presets import PRESETS
from mixwright.core.models.registry import MODELS
from mixwright.gui.plots import analyses, data_figures, errors, rankings
from mixwright.gui.plots.analyses import Analysis, Sheets, Subject
from mixwright.gui.plots.inputs import labels_of

RECYCLED, GLASS = "recycled-aggregate", "glass-powder"
MOST_PAGES = 20  # of the series; the Compare page has them all


def _statistics(subject: Subject) -> Sheets:
    yield {"": [data_figures.statistics_table(subject.study.dataset)]}


def _correlations(subject: Subject) -> Sheets:
    dataset = subject.study.dataset
    yield {
        "Correlations": [data_figures.correlation_map(dataset.schema, correlations(dataset))],
        "Histogram of strength": [data_figures.strength_histogram(dataset)],
    }


def _sources(subject: Subject) -> Sheets:
    dataset = subject.study.dataset
    if rows_per_source(dataset).empty:
        raise InputError("No column names the source of each result. On the Data page, give one the role “Source”.")
    yield {"": [data_figures.source_bars(dataset), data_figures.source_table(dataset)]}


def _marginals(subject: Subject) -> Sheets:
    dataset = subject.study.dataset
    for name, label in zip(dataset.inputs, labels_of(dataset.schema, dataset.inputs), strict=True):
        yield {label: [data_figures.against_strength(dataset, name)]}


def _metrics(subject: Subject) -> Sheets:
    yield {
        "Held-out rows": [rankings.ranking(subject.results, everything=subject.results.preset != RECYCLED)],
        "Training rows": [rankings.training_metrics(subject.results)],
    }


def _external(subject: Subject) -> Sheets:
    yield {"": [rankings.external_validation(subject.results, PRESETS[RECYCLED].external_form)]}


def _scatters(subject: Subject) -> Sheets:
    for key in _compared(subject):
        yield {
            MODELS[key].title: [errors.measured_against_predicted(subject.study, key, held) for held in (False, True)]
        }


def _series(subject: Subject) -> Sheets:
    for page, title in islice(errors.series_pages(subject.study).items(), MOST_PAGES):
        yield {title: [errors.series(subject.study, _compared(subject)[:4], page)]}


def _error_spread(subject: Subject) -> Sheets:
    for absolute, title in ((True, "Absolute errors"), (False, "Signed errors")):
        figures = (errors.error_boxes, errors.error_distribution)
        yield {title: [draw(subject.study, _compared(subject), absolute) for draw in figures]}


def _compared(subject: Subject) -> list[str]:
    """The paper's models, best first; where none of them was trained, the leading ones."""
    keys = list(subject.results.models)
    return [key for key in keys if key in PRESETS[RECYCLED].models] or keys[:4]


def _of_model(key: str, analysis: Analysis) -> Analysis:
    """The analysis of the model that the paper analyses, where that was trained."""
    return lambda subject: analysis(replace(subject, key=key) if key in subject.results.models else subject)


PAPERS: Mapping[str, Mapping[str, Analysis]] = {
    RECYCLED: {
        "Table 1: statistics": _statistics,
        "Figure 2: correlations": _correlations,
        "Figure 4: networks": analyses.networks,
        "Table 2: ELM neurons": partial(analyses.size_sweep, key="elm"),
        "Table 3: ANFIS rules": partial(analyses.size_sweep, key="anfis"),
        "Figure 5: ANFIS structure": analyses.fuzzy_rules,
        "Table 4: performance": _metrics,
        "Table 5: external validation": _external,
        "Figures 6, 7: scatter": _scatters,
        "Figure 8: series": _series,
        "Figures 9, 10: errors": _error_spread,
        "Figure 11: Monte Carlo": analyses.simulation,
        "Figure 12: importance": _of_model("fuzzy-gmdh-hoa", analyses.importance),
        "Figure 13: parametric study": _of_model("fuzzy-gmdh-hoa", analyses.parametric_study),
        "Repeated splits": analyses.repeated_splits,
    },
    GLASS: {
        "Figure 1: sources": _sources,
        "Table 2: statistics": _statistics,
        "Figure 2: inputs": _marginals,
        "Figure 3: correlations": _correlations,
        "Table 3, Figures 7, 8: tuning": analyses.before_and_after,
        "Table 4: hyperparameters": analyses.final_settings,
        "Figure 9: Shapley values": _of_model("svr", analyses.effects),
        "Repeated splits": analyses.repeated_splits,
    },
}
