"""Whole runs, from the user's files to a checkpoint or a model."""

import gc
import json
import random
import sys
from collections.abc import Callable, Iterable
from copy import deepcopy
from dataclasses import dataclass
from pathlib import Path
from zipfile import is_zipfile

import torch

from . import bert, corpora, data, matching, training
from .checkpoint import Checkpoint
from .completion import complete
from .data import DataError, Sentence
from .delta import Delta, is_delta
from .engine import Engine
from .epochs import BATCH_PIECES, Epochs
from .lexicon import Lexicon
from .network import Network
from .packed import PackedModel
from .transplant import transplant

ENCODER = "intfloat/e5-small-v2"
MAPPED_BATCHES = 30
"""Enough words to fit a map between two encoders' vectors."""
PASSES, LEAST_STEPS = 10, 100
"""Fine-tuning's length, unless the user sets it."""
GENTLE_ENCODER_RATE, GENTLE_HEAD_RATE = 3e-6, 5e-5
"""At ten times these, forty sentences cost the model several points on all other text."""


@dataclass(frozen=True)
class Origin:
    """What a new run starts from. With both, the model's heads move onto the encoder."""

    encoder: str | None = None
    model: Path | None = None
    """A packed model, a delta or a checkpoint."""
    adapters: bool = False

    def pretrained(self) -> bert.Bert:
        return bert.pretrained(self.encoder or ENCODER, self.adapters)


def train(prepared: Path, checkpoint: Path, recipe: training.Recipe, origin: Origin) -> None:
    definitions = prepared / corpora.DEFINITIONS
    if not definitions.is_file():
        raise DataError(f"{prepared} has no {definitions.name}: run `framelet-train prepare` first")
    sentences = _read(prepared / name for name in corpora.TRAINING_FILES)

    def learn_again(lexicon: Lexicon) -> None:
        lexicon.forget_counts()
        lexicon.learn(sentences)

    def start() -> Checkpoint:
        if origin.model:
            state = restore(origin.model, learn_again)
            _check_labels(state, sentences, f"{origin.model} lacks: pack it, and start from that")
            if origin.encoder:
                donor = state.network
                batches = Epochs(sentences, donor.lexicon, donor.pieces).batches(0)
                state.network = transplant(donor, origin.pretrained(), batches[:MAPPED_BATCHES])
            return state
        lexicon = Lexicon.from_definitions(json.loads(definitions.read_bytes()))
        lexicon.learn(sentences)
        state = Checkpoint(Network(origin.pretrained(), lexicon))
        state.settings["propbank.matching"] = matching.fit(lexicon, sentences)
        return state

    _finish(_open(checkpoint, sentences, start, recipe.seed), sentences, checkpoint, recipe)


def fine_tune(
    model: Path, files: list[Path], output: Path, steps: int | None, rate: float, engine: Engine
) -> None:
    """Keeps a checkpoint beside `output` until the new model is packed."""
    packed, given = PackedModel(model), _read(files)
    sentences = list(map(complete, given, engine.parse(model, given)))
    checkpoint = output.with_name(f"{output.name}.checkpoint")
    state = _open(checkpoint, sentences, lambda: packed.restore(lambda it: it.learn(sentences)), 0)
    batches = sum(map(state.network.pieces, sentences)) / BATCH_PIECES
    recipe = training.Recipe(
        steps=steps or max(LEAST_STEPS, round(PASSES * batches)),
        encoder_rate=rate * GENTLE_ENCODER_RATE,
        head_rate=rate * GENTLE_HEAD_RATE,
        new_rows=packed.new_rows(state.network),
    )
    _finish(state, sentences, checkpoint, recipe)
    engine.pack(state, output, licence=packed.licence)
    checkpoint.unlink()


def restore(path: Path, grow: Callable[[Lexicon], None] = lambda _: None) -> Checkpoint:
    """A packed model, a delta, or a checkpoint's result, which alone cannot `grow`."""
    if is_zipfile(path):
        return Checkpoint.load(path).result()
    return (Delta(path) if is_delta(path) else PackedModel(path)).restore(grow)


def _read(files: Iterable[Path]) -> list[Sentence]:
    # The corpora are millions of objects without a cycle, which the collector would keep visiting.
    gc.disable()
    try:
        sentences = [sentence for path in files for sentence in data.read(path)]
    finally:
        gc.freeze()
        gc.enable()
    if not sentences:
        raise DataError("there is no sentence to train on")
    return sentences


def _open(
    checkpoint: Path, sentences: list[Sentence], start: Callable[[], Checkpoint], seed: int
) -> Checkpoint:
    """The run that `checkpoint` holds, or else a new one."""
    random.seed(seed)
    torch.manual_seed(seed)
    if not checkpoint.exists():
        state = start()
        # A path that cannot be written fails now, and not after minutes of training.
        checkpoint.parent.mkdir(parents=True, exist_ok=True)
        checkpoint.touch()
        checkpoint.unlink()
        return state
    state = Checkpoint.load(checkpoint)
    _check_labels(state, sentences, f"{checkpoint} lacks: remove it to start afresh")
    print(f"resuming {checkpoint} at {state.progress:.1%}", file=sys.stderr)
    return state


def _check_labels(state: Checkpoint, sentences: list[Sentence], lacks: str) -> None:
    grown = deepcopy(state.network.lexicon)
    grown.learn(sentences)
    if grown.labels() != state.network.lexicon.labels():
        raise DataError(f"the data has labels that {lacks}")


def _finish(
    state: Checkpoint, sentences: list[Sentence], checkpoint: Path, recipe: training.Recipe
) -> None:
    for sentence in sentences:
        if not sentence.partial and state.network.pieces(sentence) > bert.WINDOW:
            cause = f"a sentence of over {bert.WINDOW} word pieces is left out"
            print(f"{sentence.origin}: {cause}", file=sys.stderr)
    torch.set_flush_denormal(True)
    training.train(state, sentences, checkpoint, recipe)
    if state.progress < 1:
        raise KeyboardInterrupt(f"saved {checkpoint} at {state.progress:.1%}: run again to go on")
