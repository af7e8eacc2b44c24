"""The report's figures of the data, and the predictions that the user chose for it."""

from dataclasses import replace

import numpy as np
import pandas as pd

from mixwright.core.data.roles import CONDITIONS, Role
from mixwright.core.data.statistics import correlations
from mixwright.core.errors import InputError
from mixwright.core.study import Study
from mixwright.core.training.query import Query
from mixwright.gui.plots import data_figures as figures
from mixwright.gui.plots.chart import Chart
from mixwright.gui.plots.listing import PER_ROW, Listing
from mixwright.gui.plots.predictions import HEADERS, prediction_table, speller
from mixwright.gui.units import Units


def data_exhibits(study: Study) -> list[Chart | Listing]:
    dataset, r = study.dataset, correlations(study.dataset)
    exhibits: list[Chart | Listing] = [
        figures.statistics_table(dataset),
        figures.strength_histogram(dataset),
        figures.correlation_map(dataset.schema, figures.most_correlated(r)),
    ]
    if len((pairs := figures.strong_pairs(dataset, r)).frame):
        exhibits.append(pairs)
    if dataset.schema.name_of(Role.SOURCE):
        exhibits.append(figures.source_bars(dataset))
    if study.results.preset:
        exhibits += [figures.against_strength(dataset, name) for name in dataset.inputs]
    return exhibits


def prediction_exhibits(study: Study, units: Units | None = None) -> list[Listing]:
    return [listing for query in study.predictions for listing in _printed(study, query, units or Units())]


def _printed(study: Study, query: Query, units: Units) -> list[Listing]:
    """What all the rows share is printed once, below them."""
    model = study.model_for(query)
    try:
        answers = query.answer(model, speller(units))
    except InputError as error:
        return [Listing(query.title, pd.DataFrame({"Not predicted": [str(error)]}))]
    schema, table, names = query.schema, query.rows.table, figures.labels(query.schema, HEADERS)
    rows = np.array(query.chosen or range(len(table)))
    given = [c for c in schema.columns if c.name in table and c.name != schema.target]
    shared = [
        c for c in given if c.is_input and c.role not in CONDITIONS and table[c.name].iloc[rows].nunique(False) == 1
    ]
    own = [column for column in given if column not in shared]

    listing = prediction_table(query, answers, rows, table[[c.name for c in own]].rename(columns=names))
    note = f"By {model.title}. {model.interval_note}"
    if query.same_materials and model.by_source is not None:
        note += " The materials were stated to be the same."
    if query.required is not None:
        note += f" Chance is that of reaching {units.text(query.required, 'MPa')}."
    listing = replace(listing, units={names[c.name]: c.unit for c in own} | dict(listing.units), note=note)

    first = table.iloc[rows[0]]
    recipe = pd.DataFrame(
        {
            "Input": [names[c.name] + (f": {first[c.name]}" if isinstance(first[c.name], str) else "") for c in shared],
            "Amount": [float("nan") if c.categories is not None else first[c.name] for c in shared],
            "Unit": [column.unit for column in shared],
        }
    )
    return [listing, Listing(f"{query.title}: in every row", recipe, {"Amount": PER_ROW})][: 1 + bool(shared)]
