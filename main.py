"""The command line. With no command, it opens the window.

Each command imports what it needs when it runs, so that `--help` and worker processes start at once.
"""

from __future__ import annotations

import argparse
import importlib.util
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any

if not __package__ and importlib.util.find_spec("mixwright") is None:  # `python main.py`, with nothing installed
    sys.modules["mixwright"] = ModuleType("mixwright")
    sys.modules["mixwright"].__path__ = [str(Path(__file__).resolve().parent)]

from mixwright import core
from mixwright.core.about import STUDY_SUFFIX, VERSION
from mixwright.core.errors import InputError, explain

if TYPE_CHECKING:
    from mixwright.core.data.findings import Check
    from mixwright.core.progress import Event, Progress

Add = Callable[..., object]  # a command's `add_argument`


def main(arguments: Sequence[str] | None = None) -> int:
    if getattr(sys, "frozen", False):
        import multiprocessing

        multiprocessing.freeze_support()
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):  # an older console cannot spell "±" or a Chinese header
            stream.reconfigure(errors="replace")
    arguments = sys.argv[1:] if arguments is None else arguments
    parser, commands = _parser()
    try:
        if not arguments or (len(arguments) == 1 and arguments[0] not in commands and _is_file_name(arguments[0])):
            return _open_window(Path(arguments[0]) if arguments else None)
        options = parser.parse_args(arguments)
        return options.run(options) or 0
    except KeyboardInterrupt:
        print("mixwright: cancelled.", file=sys.stderr)
        return 130
    except Exception as error:
        print(f"mixwright: {_as_options(error) or explain(error)}", file=sys.stderr)
        return 1


def _parser() -> tuple[argparse.ArgumentParser, Sequence[str]]:
    parser = argparse.ArgumentParser(
        prog="mixwright",
        usage="mixwright [FILE]\n       mixwright COMMAND ...",
        description="Predict the compressive strength of new concrete mixes. With no command, the window opens.",
    )
    parser.add_argument("--version", action="version", version=f"Mixwright {VERSION}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", prog="mixwright", required=True)

    def command(name: str, run: Callable[[argparse.Namespace], int | None], summary: str) -> Add:
        subparser = commands.add_parser(name, help=summary, description=f"{summary[0].upper()}{summary[1:]}.")
        subparser.set_defaults(run=run)
        return subparser.add_argument

    _train_options(command("train", _train, "compare the models on a laboratory's results"))
    _predict_options(command("predict", _predict, "predict the strength of the mixes in a file"))
    _design_options(command("design", _design, "propose trial mixes that reach a strength at the least CO₂ or cost"))
    _report_options(command("report", _report, "write a study's report, or all its tables"))
    _self_test_options(
        command("self-test", _self_test, "check this installation, by doing the whole job in the window")
    )
    return parser, list(commands.choices)


def _train_options(add: Add) -> None:
    add("file", type=Path, help="a workbook or delimited text")
    add("-o", "--output", type=Path, metavar="STUDY.mxw", help="save the study")
    add("--models", metavar="A,B", help="such as blend,fuzzy-gmdh-hoa (default: all that the data can feed)")
    add("--preset", help="recycled-aggregate or glass-powder: a paper's study, as published")
    add("--validation", help="mixes (default), sources, latest, random-rows, random-75-25 or random-80-20")
    add("--random-rows", action="store_true", help="also show the error on random rows")
    add("--seed", type=int, default=0, metavar="N")
    add("--target", metavar="COL", help="the strength column")
    add("--role", action="append", type=_pair, default=[], metavar="COL=ROLE", help="such as FA=fly-ash")
    _reading_options(add)


def _predict_options(add: Add) -> None:
    add("study", type=Path)
    add("file", type=Path, help="the mixes; any measured results in it inform the other rows of their batch")
    add("-o", "--output", type=Path, required=True, metavar="OUT.xlsx|OUT.csv")
    add("--model", metavar="NAME", help="default: the best")
    add("--required", type=float, metavar="MPA", help="add the chance of reaching this strength")
    add("--same-materials", action="store_true", help="the mixes use the materials of the training data")
    _reading_options(add)


def _design_options(add: Add) -> None:
    add("study", type=Path)
    add("-o", "--output", type=Path, required=True, metavar="MIXES.xlsx|MIXES.csv")
    add(
        "--strength", action="append", default=[], metavar="[DAYS=]MPA", help="the required mean; by default at 28 days"
    )
    add("--class", dest="specified", metavar="[DAYS=]C30/37", help="a class or specified strength, in place of a mean")
    add("--specimen", choices=["cube", "cylinder"], help="with --class: what the results were measured on")
    add("--code", choices=["eurocode", "aci"], help="with --class: whose margin to add (default: eurocode)")
    add("--deviation", type=float, metavar="MPA", help="with --code aci: the plant's standard deviation")
    add("--confidence", type=float, default=0.9, help="of the interval whose lower end must reach the strength")
    add("--minimize", choices=["co2", "cost"], default="co2")
    for name, metavar, summary in (
        ("limit", "NAME=LOW..HIGH", 'such as slag=..100, w/b=0.45 or "recycled share=30.."'),
        ("fix", "NAME=KIND", "a category, such as specimen=cube"),
        ("gravity", "MATERIAL=N", "a specific gravity"),
        ("co2", "MATERIAL=N", "kg CO₂e per kg"),
        ("price", "MATERIAL=N", "per kg"),
        ("moisture", "AGGREGATE=PERCENT", "for the batch sheets"),
        ("absorption", "AGGREGATE=PERCENT", "for the batch sheets"),
    ):
        add(f"--{name}", action="append", type=_pair, default=[], metavar=metavar, help=summary)
    add("--volume", type=float, metavar="M3", help="of the batch sheets (default: 0.03)")
    add("--air", type=float, metavar="PERCENT", help="default: 2")
    add("--cement-is-binder", action=argparse.BooleanOptionalAction, help="the cement column includes the replacement")
    add("--coarse-is-total", action=argparse.BooleanOptionalAction, help="the coarse aggregate includes the recycled")
    add("--same-materials", action="store_true", help="the mixes use the materials of the training data")
    add("--model", metavar="NAME", help="default: the best")
    add("--seed", type=int, default=0, metavar="N")
    add("--save", action="store_true", help="keep the materials and the mixes in the study, for its report")


def _report_options(add: Add) -> None:
    add("study", type=Path)
    add("-o", "--output", type=Path, required=True, metavar="REPORT.pdf|TABLES.xlsx")
    add("--units", choices=["SI", "US", "file"], default="SI")
    for field in ("laboratory", "project", "number", "author", "approver"):
        add(f"--{field}", metavar="TEXT")


def _self_test_options(add: Add) -> None:
    add("--log", type=Path, metavar="FILE", help="also write the outcome here")


def _reading_options(add: Add) -> None:
    add("--sheet", help="the sheet that holds the table")
    add("--header-row", type=int, metavar="N", help="the row of the column names, from 1")
    add(
        "--unit",
        action="append",
        type=_pair,
        default=[],
        metavar="COL=UNIT",
        help="a column's unit, such as fc=psi",
    )
    add("--decimal", choices=[".", ","], metavar="MARK", help="the decimal mark, where the file leaves it unclear")
    add("--day-first", action="store_true", default=None, help="01/02 is 1 February")
    add("--month-first", action="store_false", dest="day_first", help="01/02 is 2 January")


def _open_window(path: Path | None) -> int:
    if _lacks_display():
        raise InputError("There is no display, so the window cannot open. In a terminal, use: mixwright train FILE")
    from mixwright.gui.app import run

    return run(path)


def _self_test(options: argparse.Namespace) -> int:
    from mixwright.gui import self_test

    if _lacks_display():
        os.environ["QT_QPA_PLATFORM"] = "offscreen"
    return self_test.run(options.log)


def _lacks_display() -> bool:
    return sys.platform == "linux" and not any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")))


def _train(options: argparse.Namespace) -> None:
    from mixwright.core.storage.atomic import check_destination
    from mixwright.core.threads import core_count

    if options.output:
        check_destination(options.output, [options.file])
        if options.output.suffix.lower() != STUDY_SUFFIX:
            raise InputError(f"A study's name must end in {STUDY_SUFFIX}, and {options.output.name} does not.")
    dataset = core.read_dataset(options.file, target=options.target, roles=dict(options.role), **_reading(options))
    print(f"{dataset.summary}\nInputs: {', '.join(dataset.inputs)}")
    _print_notes([*dataset.reading_notes, *_first_of_each_kind(dataset.checks)])
    with _progress_bar() as progress:
        comparison = core.compare(
            dataset,
            models=options.models and [key.strip() for key in options.models.split(",")],
            preset=options.preset,
            validation=options.validation,
            random_rows=options.random_rows,
            seed=options.seed,
            workers=core_count(),
            progress=progress,
        )
    _print_notes([*comparison.notes, *comparison.missing])
    study = core.Study(dataset, comparison)
    if not study.has_results:
        raise InputError("Every model failed, for the reasons above.")
    table = comparison.metrics[comparison.headline_metrics]
    print(f"\n{table.to_string(float_format='{:.2f}'.format, na_rep='-', index_names=False)}\n\n{comparison.verdict()}")
    if options.output:
        study.save(options.output)
        print(f"Saved {options.output}")


def _predict(options: argparse.Namespace) -> None:
    from mixwright.core.data.rows import read_rows
    from mixwright.core.storage.predictions import with_predictions
    from mixwright.core.storage.spreadsheet import write_table

    study = core.Study.open(options.study)
    model = study.model(options.model)
    rows = read_rows(options.file, model.schema, **_reading(options))
    _print_notes(rows.notes)
    predictions = model.forecast(rows, required=options.required, same_materials=options.same_materials)
    inputs = [options.study, options.file, *study.data_files]
    write_table(options.output, with_predictions(rows, predictions), inputs, "Predictions")
    warned = (predictions["warning"] != "").sum()
    print(f"{model.title} predicted {len(predictions)} rows in MPa, {warned} with a warning. {model.interval_note}")
    print(f"Saved {options.output}")


def _design(options: argparse.Namespace) -> None:
    from mixwright.core.mix_design.design import CAUTION
    from mixwright.core.mix_design.options import batch_from, materials_from, request_from
    from mixwright.core.mix_design.propose import design_mixes
    from mixwright.core.storage.proposals import write_design

    study, given = core.Study.open(options.study), vars(options)
    model = study.model(options.model)
    design = design_mixes(model, request_from(given), materials_from(given, study.materials, model.tested))
    design.require_mixes()
    batch = batch_from(given, study.batch, design)
    write_design(options.output, design, batch, [options.study, *study.data_files])
    print(
        design.asked(), design.verdict(), design.margins(), *design.notes, CAUTION, f"Saved {options.output}", sep="\n"
    )
    if options.save:
        study.with_design(design, batch).save(options.study)
        print(f"Saved {options.study}")


def _report(options: argparse.Namespace) -> None:
    from dataclasses import replace

    from mixwright.core.storage.atomic import replacing
    from mixwright.core.storage.spreadsheet import write_workbook
    from mixwright.core.study import REPORT_FIELDS
    from mixwright.gui.report.pdf import report_pdf, report_tables
    from mixwright.gui.units import Units

    if (suffix := options.output.suffix.lower()) not in (".pdf", ".xlsx"):
        raise InputError(f"The name must end in .pdf, or in .xlsx for the tables, and {options.output.name} does not.")
    study = core.Study.open(options.study)
    given = {name: text for name in REPORT_FIELDS if (text := getattr(options, name)) is not None}
    study = replace(study, report=replace(study.report, **given))
    units, inputs = Units.of(options.units, study.dataset.schema), [options.study, *study.data_files]
    with _progress_bar() as progress:
        if suffix == ".xlsx":
            write_workbook(options.output, report_tables(study, units, progress), inputs)
        else:
            with replacing(options.output, inputs) as file:
                file.write(report_pdf(study, units, progress))
    print(f"Saved {options.output}")


def _reading(options: argparse.Namespace) -> dict[str, Any]:
    given = {name: getattr(options, name) for name in ("sheet", "header_row", "decimal", "day_first")}
    return {name: value for name, value in (given | {"units": dict(options.unit) or None}).items() if value is not None}


def _as_options(error: Any) -> str:
    """A question about how to read the file, with each answer as the options to add."""

    def flags(name: str, value: Any) -> list[str]:
        if name == "day_first":
            return ["--day-first" if value else "--month-first"]
        if isinstance(value, dict):
            return [f'--{name.removesuffix("s")} "{column}={each}"' for column, each in value.items()]
        return [f'--{name.replace("_", "-")} "{value}"']

    answers = [
        f"\n  {choice.label}: " + " ".join(flag for option in choice.options.items() for flag in flags(*option))
        for choice in getattr(error, "choices", ())
    ]
    return f"{error.question} Add one of:{''.join(answers)}" if answers else ""


def _pair(text: str) -> tuple[str, str]:
    name, equals, value = text.rpartition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"write it as COLUMN=VALUE, not as '{text}'")
    return name.strip(), value.strip()


def _is_file_name(word: str) -> bool:
    """As against an option or a misspelt command."""
    return not word.startswith("-") and bool(Path(word).suffix or Path(word).exists())


def _first_of_each_kind(checks: Sequence[Check]) -> Iterator[str]:
    """Every check that keeps a row out of training, and a sample of those that only warn."""
    yield from (check.message for check in checks if check.holds)
    for title in dict.fromkeys(check.title for check in checks if not check.holds):
        messages = [check.message for check in checks if check.title == title and not check.holds]
        yield messages[0] + f" The Data page lists {len(messages) - 1} more like it." * (len(messages) > 1)


def _print_notes(notes: Sequence[str]) -> None:
    for note in notes:
        print(f"  - {note}")


@contextmanager
def _progress_bar() -> Iterator[Progress]:
    from tqdm import tqdm

    from mixwright.core.progress import Step

    steps: dict[str, Step] = {}
    layout = "{percentage:3.0f}% |{bar:30}| {elapsed} {desc}"
    is_windowed = sys.stderr is None  # Windows' Mixwright.exe has no terminal
    with tqdm(total=1, bar_format=layout, leave=False, mininterval=0.2, disable=is_windowed) as bar:

        def show(event: Event) -> None:
            if isinstance(event, Step):
                steps[event.model] = event
                bar.total = sum(step.total for step in steps.values())
                bar.set_description_str(event.label, refresh=False)
                bar.update(sum(step.done for step in steps.values()) - bar.n)

        yield show


if __name__ == "__main__":
    sys.exit(main())
