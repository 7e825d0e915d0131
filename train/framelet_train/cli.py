"""The `framelet-train` command."""

import subprocess
import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict
from pathlib import Path

from . import corpora, runs, tuning
from .checkpoint import Checkpoint
from .data import DataError
from .engine import Engine
from .export import About, export, export_delta
from .teacher import Teacher
from .training import Recipe


def main(arguments: Sequence[str] | None = None) -> int:
    """The exit status is 1 for bad input, 2 for a wrong call, and 130 if interrupted."""
    call = _parser().parse_args(arguments)
    try:
        call.run(call)
    except (DataError, OSError, subprocess.CalledProcessError) as error:
        print(f"framelet-train: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt as stop:
        print(f"framelet-train: {str(stop) or 'interrupted'}", file=sys.stderr)
        return 130
    return 0


def _prepare(call: Namespace) -> None:
    """Turn the public corpora into annotated JSON Lines."""
    corpora.prepare(call.corpora, call.prepared)


def _train(call: Namespace) -> None:
    """Train every head on the prepared corpora."""
    if call.adapters and not call.encoder:
        raise DataError("--adapters needs --encoder")
    teacher = Teacher(Engine(call.engine), call.teacher) if call.teacher else None
    recipe = Recipe(
        call.minutes,
        call.steps,
        bf16=call.bf16,
        int8=call.int8,
        seed=call.seed,
        teacher=teacher,
        examples=call.examples,
    )
    origin = runs.Origin(call.encoder, call.model, call.adapters)
    runs.train(call.prepared, call.checkpoint, recipe, origin)


def _mean(call: Namespace) -> None:
    """Average a run's weights with those that it started from, which often beats both."""
    _check_output(call.output, [call.checkpoint, call.origin])
    Checkpoint.load(call.checkpoint).mean(runs.restore(call.origin)).save(call.output)


def _tune(call: Namespace) -> None:
    """Choose a checkpoint's thresholds and weights on dev data."""
    engine, state = Engine(call.engine), Checkpoint.load(call.checkpoint)
    # Exporting overwrites the weights with their average, and a resumed run needs its own.
    weights = {name: it.clone() for name, it in state.network.state_dict().items()}
    tuning.tune(state, call.dev, engine.command, call.threads)
    state.network.load_state_dict(weights)
    state.save(call.checkpoint)


def _export(call: Namespace) -> None:
    """Write a checkpoint as the plain tensors that `framelet pack` reads."""
    _check_output(call.output, [call.checkpoint])
    write = export_delta if call.delta else export
    write(
        Checkpoint.load(call.checkpoint), call.output, About(call.name, call.version, call.license)
    )


def _fine_tune(call: Namespace) -> None:
    """Teach a packed model your own annotations, and pack the result."""
    _check_output(call.output, [call.model, *call.files])
    runs.fine_tune(call.model, call.files, call.output, call.steps, call.rate, Engine(call.engine))


def _check_output(output: Path, inputs: Iterable[Path]) -> None:
    if output.is_dir() or (output.exists() and any(map(output.samefile, inputs))):
        raise DataError(f"{output} is an input or a folder: choose another output")
    output.parent.mkdir(parents=True, exist_ok=True)


def _positive(kind: Callable[[str], float]) -> Callable[[str], float]:
    def number(text: str) -> float:
        if not 0 < kind(text) < float("inf"):
            raise ArgumentTypeError(f"{text} is not a positive number")
        return kind(text)

    return number


def _parser() -> ArgumentParser:
    parser = ArgumentParser("framelet-train", description="Trains Framelet's models.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def command(name: str, run: Callable[[Namespace], None]) -> ArgumentParser:
        its = commands.add_parser(name, help=run.__doc__, description=run.__doc__)
        its.set_defaults(run=run)
        return its

    default, count = " (default: %(default)s)", _positive(int)

    fine_tune = command("fine-tune", _fine_tune)
    fine_tune.add_argument("model", type=Path, help="such as models/small.safetensors")
    fine_tune.add_argument("files", type=Path, nargs="+", help="annotated JSON Lines")
    fine_tune.add_argument("--output", type=Path, required=True, help="the model file to write")
    passes = f"{runs.PASSES} passes over the data, and at least {runs.LEAST_STEPS}"
    fine_tune.add_argument("--steps", type=count, help=f"how many batches (default: {passes})")
    fine_tune.add_argument(
        "--rate",
        type=_positive(float),
        default=1,
        help="scales how fast the weights that the model has may change" + default,
    )

    prepare = command("prepare", _prepare)
    prepare.add_argument("corpora", type=Path, help="a folder laid out as train/README.md says")
    prepare.add_argument("prepared", type=Path, help="the folder to write")

    train = command("train", _train)
    train.add_argument("prepared", type=Path, help="the folder that `prepare` wrote")
    train.add_argument("checkpoint", type=Path, help="the file to save to, and to resume from")
    length = train.add_mutually_exclusive_group()
    length.add_argument(
        "--minutes",
        type=_positive(float),
        default=Recipe.minutes,
        help="the whole run's length" + default,
    )
    length.add_argument("--steps", type=count, help="its length in batches instead")
    train.add_argument(
        "--encoder", help=f"an uncased BERT: a folder or a Hub name (default: {runs.ENCODER})"
    )
    train.add_argument(
        "--model",
        type=Path,
        help="a packed model, delta or checkpoint to go on from; with --encoder, only its heads",
    )
    train.add_argument(
        "--adapters", action="store_true", help="freeze the encoder, and train low-rank adapters"
    )
    train.add_argument(
        "--teacher", type=Path, metavar="MODEL", help="labels the sentences that have no tree"
    )
    train.add_argument(
        "--examples",
        type=_positive(float),
        default=Recipe.examples,
        metavar="FACTOR",
        help="scales how many FrameNet and PropBank examples an epoch draws" + default,
    )
    precision = train.add_mutually_exclusive_group()
    precision.add_argument("--bf16", action="store_true", help="run the encoder in bfloat16")
    precision.add_argument("--int8", action="store_true", help="run its frozen products in int8")
    train.add_argument(
        "--seed", type=int, default=0, help="for weights, dropout and examples" + default
    )

    mean = command("mean", _mean)
    mean.add_argument("checkpoint", type=Path, help="what `train` saved")
    mean.add_argument("origin", type=Path, help="what that run was given as --model")
    mean.add_argument("output", type=Path, help="the checkpoint to write")

    tune = command("tune", _tune)
    tune.add_argument("checkpoint", type=Path, help="is updated in place")
    tune.add_argument("dev", type=Path, nargs="+", help="annotated JSON Lines, not trained on")
    tune.add_argument("--threads", type=count, default=1, help="for the engine" + default)

    exporting = command("export", _export)
    exporting.add_argument("checkpoint", type=Path, help="what `train` saved")
    exporting.add_argument("output", type=Path, help="the safetensors file to write")
    exporting.add_argument(
        "--delta", action="store_true", help="only the adapters and heads, for `framelet pull`"
    )
    for field, value in asdict(About()).items():
        exporting.add_argument(f"--{field}", default=value, help="for `framelet info`" + default)

    for its in (fine_tune, train, tune):
        its.add_argument("--engine", default="framelet", help="the engine's command" + default)
    return parser
