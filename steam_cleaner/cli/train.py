"""`steam-cleaner train`: build a model from simulated flights and, if given, users' logs."""

from __future__ import annotations

import argparse
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from steam_cleaner.cli import options
from steam_cleaner.cli.flights import add_logs_argument
from steam_cleaner.cli.main import EXIT_INTERRUPTED, describe
from steam_cleaner.core.errors import InputError
from steam_cleaner.core.parameters import specs
from steam_cleaner.extras import needs
from steam_cleaner.logs import find_logs, read_log
from steam_cleaner.logs.atomic import writing
from steam_cleaner.training.settings import SWEEPABLE, Settings

if TYPE_CHECKING:
    from steam_cleaner.core.model import Model
    from steam_cleaner.training.advice import Standing
    from steam_cleaner.training.split import Flights, Split

PAGE_FILE = "explain.html"
KERAS_FILES = ("detector.keras", "predictor.keras")
SWEEP_EFFORT = 0.1
"""A sweep from scratch trains a model for each value, so by default each gets less effort."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_logs_argument(parser)
    parser.add_argument("--output", "-o", metavar="DIR", required=True, help="The model's folder.")
    parser.add_argument("--overwrite", action="store_true", help="Replace the model in DIR.")
    group = parser.add_argument_group("training")
    group.add_argument(
        "--from-scratch",
        action="store_true",
        help="Do not start from the shipped model. Implied by no logs, --window and --width.",
    )
    for spec in specs(Settings):
        text = f"{spec.description} Default: {f'{spec.default:g} {spec.unit}'.strip()}."
        option = "--" + spec.name.replace("_", "-")
        group.add_argument(option, type=type(spec.default), metavar="N", help=text)
    names = ", ".join(name.replace("_", "-") for name in SWEEPABLE)
    group.add_argument(
        "--sweep",
        metavar="NAME=A,B,...",
        help=f"Train a model for each value of one of {names}, each in a folder under DIR.",
    )
    options.add_read_options(parser)


def run(args: argparse.Namespace) -> int:
    given = {spec.name: getattr(args, spec.name) for spec in specs(Settings)}
    settings = Settings(**{name: value for name, value in given.items() if value is not None})
    plans = _sweep(args.sweep, settings) if args.sweep else {"": settings}
    scratch = args.from_scratch or not args.logs or any(p.changes_shape for p in plans.values())
    if args.sweep and scratch and args.effort is None:
        plans = {name: replace(plan, effort=SWEEP_EFFORT) for name, plan in plans.items()}
    for name in plans:
        _check_output(Path(args.output, name), args.overwrite)
    split = _read_split(args, settings)

    with needs("train", "Training"):
        from steam_cleaner.report.explain import write_explanation  # noqa: F401  fail early
        from steam_cleaner.training.trainer import Trainer
    from steam_cleaner.core.model import load_model
    from steam_cleaner.training.advice import assess
    from steam_cleaner.training.supply import open_supply

    shipped = load_model()
    _say("Training from scratch." if scratch else "Starting from the shipped model.")
    models, standings = {"shipped": shipped}, {}
    for name, plan in plans.items():
        folder = Path(args.output, name)
        trainer = Trainer(None if scratch else shipped, split, plan, _say)
        try:
            with open_supply() as supply:
                trainer.run(supply)
            assert trainer.model is not None
            standing = assess(trainer.model, split.test, plan.seed, plan.effort)
            figures = {key: score._asdict() for key, score in standing._asdict().items() if score}
            model = replace(trainer.model, card=trainer.model.card | {"figures": figures})
            _save(model, folder, page_flights=split.test)
        except KeyboardInterrupt:
            if trainer.model is None:
                raise
            _save(trainer.model, folder, page_flights=None)
            _say(f"Interrupted. The best weights so far are in {folder}: evaluate them before use.")
            return EXIT_INTERRUPTED
        models[str(folder)], standings[str(folder)] = model, standing
        _say(f"Wrote {folder}. To see inside it, open {folder / PAGE_FILE}")
    _conclude(assess(shipped, split.test, plan.seed, plan.effort), standings, models)
    return 0


def _say(text: str) -> None:
    print(text, flush=True)


def _sweep(text: str, settings: Settings) -> dict[str, Settings]:
    option, _, values = text.partition("=")
    name = option.strip().lstrip("-").replace("-", "_")
    if name not in SWEEPABLE:
        raise InputError(f"--sweep takes one of {', '.join(SWEEPABLE)}, as in window=6,9,12")
    try:
        numbers = [type(getattr(Settings, name))(value) for value in values.split(",")]
    except ValueError:
        raise InputError(f"--sweep needs values that suit {name}, not {values!r}") from None
    return {f"{name}-{value:g}": replace(settings, **{name: value}) for value in numbers}


def _check_output(folder: Path, overwrite: bool) -> None:
    """Refuse now, and not after the training, to write where something would be lost."""
    from tempfile import TemporaryFile

    from steam_cleaner.core.model import CARD_FILE, WEIGHTS_FILE

    held = {entry.name for entry in folder.iterdir()} if folder.exists() else set()
    if held - {CARD_FILE, WEIGHTS_FILE, PAGE_FILE, *KERAS_FILES}:
        raise InputError(f"{folder} holds files that are not a model's. Give another --output")
    if held and not overwrite:
        raise InputError(f"{folder} holds a model already. Give --overwrite to replace it")
    nearest = next(parent for parent in folder.resolve().parents if parent.exists())
    try:
        TemporaryFile(dir=nearest).close()
    except OSError as error:
        raise InputError(f"cannot write {folder}: {error.strerror}") from error


def _read_split(args: argparse.Namespace, settings: Settings) -> Split:
    from steam_cleaner.core.model import load_model
    from steam_cleaner.evaluation.disputes import disputed
    from steam_cleaner.evaluation.flights import describe_set_aside
    from steam_cleaner.evaluation.screening import sound_stretches
    from steam_cleaner.training.split import Split, split_logs

    if not args.logs:
        return Split([], [], [], {})
    logs: dict[str, Flights] = {}
    seen: dict[int, Path] = {}
    paths = find_logs(args.logs)
    for path in paths:
        try:
            log = read_log(path, options.read_options_from(args))
        except InputError as error:
            if len(paths) == 1:
                raise
            _say(f"Set aside: {describe(error)}")
            continue
        stretches, set_aside = sound_stretches(
            log.fixes, load_model(), settings.min_speed, disputed(log)
        )
        for note in log.notes:
            _say(f"{path}: {note}")
        text = f"{path}: {sum(map(len, stretches)):,} sound fixes."
        _say(f"{text} Set aside: {describe_set_aside(set_aside)}." if set_aside else text)
        track = hash(tuple((fix.lat, fix.lon) for stretch in stretches for fix in stretch))
        if stretches and track in seen:  # a copy would leak from training into the test
            _say(f"Set aside: {path} is the same flight as {seen[track]}.")
        elif stretches:
            # The card travels with the model, so it gets a log's name and not its path.
            name = path.name if path.name not in logs else f"{path.name} ({len(logs) + 1})"
            logs[name], seen[track] = stretches, path
    if not logs:
        raise InputError("no log holds a sound stretch to train on")
    split = split_logs(logs, settings.seed)
    if split.note:
        _say(split.note)
    for purpose, names in split.sources.items():
        _say(f"{purpose.capitalize()}: {'; '.join(names)}")
    return split


def _save(model: Model, folder: Path, page_flights: Flights | None) -> None:
    from steam_cleaner.core.model import load_model, save_model
    from steam_cleaner.report.explain import write_explanation
    from steam_cleaner.training.networks import to_keras

    with writing(folder) as draft:
        save_model(model, draft)
        for name, network in zip(KERAS_FILES, (model.detector, model.predictor), strict=True):
            to_keras(network).save(draft / name)
    if page_flights is not None:
        write_explanation(load_model(folder), page_flights, folder / PAGE_FILE)


def _conclude(shipped: Standing, new: dict[str, Standing], models: dict[str, Model]) -> None:
    from steam_cleaner.training.advice import advise, format_standings

    _say(f"\nIn closed loop, on {'the test flights' if shipped.logs else 'simulated flights'}:")
    _say(format_standings({"shipped": shipped, **new}, models))
    best = min(new, key=lambda name: (not advise(new[name], shipped)[0], new[name].main.error_m))
    fly_new, why = advise(new[best], shipped)
    _say(f"\nFly the new model, {best}: {why}." if fly_new else f"\nFly the shipped model: {why}.")
