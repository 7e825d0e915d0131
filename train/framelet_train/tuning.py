"""Chooses the decoders' settings on dev data, through the engine itself."""

import json
import subprocess
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from torch import Tensor

from .checkpoint import Checkpoint
from .export import About, export

type Figures = dict[str, float]


@dataclass(frozen=True)
class Search:
    choices: Sequence[Sequence[float]]
    """The first is kept among equals."""
    figures: Sequence[str]
    """The keys of `framelet eval --json` that this setting alone decides."""
    merit: Callable[[float], float] = float


def _honesty(right: float) -> float:
    """Of the choices that score about 0.9, 90% should be right."""
    return -abs(right - 90)


def _each(*values: float) -> list[list[float]]:
    return [[value] for value in values]


SEARCHES = {
    "propbank.threshold": Search(_each(0.5, 0.4, 0.6, 0.3, 0.7), ["predicates_f1"]),
    # The weights of the sequence, the frameset, the matching and the context.
    "propbank.reranking": Search(
        [[1, 1, 0.1, 1], [1, 0.5, 0.1, 1], [1, 0.5, 0.25, 1], [1, 1, 0.5, 1], [1, 0.25, 0.1, 1]],
        ["argument_heads_f1", "rolesets"],
    ),
    "framenet.target_threshold": Search(_each(0.4, 0.3, 0.5, 0.35, 0.25), ["targets_f1"]),
    "framenet.element_threshold": Search(_each(0.3, 0.25, 0.35, 0.2, 0.4), ["elements_f1"]),
    "framenet.sharpness": Search(_each(1, 0.7, 0.55, 0.45, 0.35), ["calibration_frames"], _honesty),
}

SOFTENED = {
    "propbank.roles.output.": "calibration_arguments",
    "framenet.spans.output.": "calibration_elements",
}
"""The layers that training leaves too sure of themselves, and the figure that shows it."""
SOFTENINGS = (1, 0.75, 0.6)


def evaluate(state: Checkpoint, dev: Sequence[Path], engine: str, threads: int = 1) -> Figures:
    """The figures of the int8 model that `state` would give."""
    with TemporaryDirectory() as folder:
        exported, packed = Path(folder, "export.safetensors"), Path(folder, "model.safetensors")
        export(state, exported, About())
        subprocess.run([engine, "pack", exported, packed], check=True, stdout=subprocess.DEVNULL)
        options = ["--json", "--threads", str(threads), "--model", str(packed)]
        report = subprocess.check_output([engine, "eval", *options, *dev])
    return {key: figure["value"] for key, figure in json.loads(report).items()}


def _scaled(state: Checkpoint, factors: dict[str, float]) -> dict[str, Tensor]:
    """The averaged weights, with some layers' outputs multiplied."""
    return state.average | {
        name: weights * factor
        for layer, factor in factors.items()
        for name, weights in state.average.items()
        if name.startswith(layer)
    }


def tune(state: Checkpoint, dev: Sequence[Path], engine: str, threads: int = 1) -> None:
    """Calibrates the scores, and then chooses the settings that depend on them."""

    def judge(trial: Checkpoint) -> Figures:
        return evaluate(trial, dev, engine, threads)

    _soften(state, judge)
    _choose_settings(state, judge)


def _soften(state: Checkpoint, judge: Callable[[Checkpoint], Figures]) -> None:
    trials = {
        factor: judge(replace(state, average=_scaled(state, dict.fromkeys(SOFTENED, factor))))
        for factor in SOFTENINGS
    }
    factors = {}
    for layer, key in SOFTENED.items():
        right = {factor: figures.get(key, 0) for factor, figures in trials.items()}
        factors[layer] = max((_honesty(share), factor) for factor, share in right.items())[1]
        print(key, right, flush=True)
    state.average = _scaled(state, factors)


def _choose_settings(state: Checkpoint, judge: Callable[[Checkpoint], Figures]) -> None:
    """No setting moves another's figures, so each trial tries a choice for all of them.

    A setting stays as it is if `dev` has no annotation to judge it by.
    """
    merits: dict[str, list[float]] = {}
    for choices in zip(*(search.choices for search in SEARCHES.values()), strict=True):
        tried = {name: list(choice) for name, choice in zip(SEARCHES, choices, strict=True)}
        figures = judge(replace(state, settings=state.settings | tried))
        for name, search in SEARCHES.items():
            found = {key: figures[key] for key in search.figures if key in figures}
            merit = sum(map(search.merit, found.values())) if found else float("-inf")
            merits.setdefault(name, []).append(merit)
            print(name, tried[name], found, flush=True)
    for name, its in merits.items():
        if max(its) > float("-inf"):
            state.settings[name] = list(SEARCHES[name].choices[its.index(max(its))])
