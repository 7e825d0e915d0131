"""The training loop."""

import signal
import time
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import torch
from torch import Tensor
from tqdm import tqdm

from .checkpoint import Checkpoint
from .data import DataError, Sentence
from .epochs import Epochs
from .teacher import Teacher

WEIGHTS = {
    **{"tags": 0.5, "lemmas": 0.5, "casings": 0.25, "arcs": 1.0, "relations": 1.0},
    **{"predicates": 1.0, "senses": 2.0, "roles": 2.0, "bounds": 0.5},
    **{"targets": 2.0, "frames": 4.0, "units": 0.5, "elements": 2.0},
}
"""What one decision of each task counts for."""
DECISIONS = 240
"""The summed loss is divided by this, which is about the parsed words in a batch."""
WARM_UP = 0.03
AVERAGE_OVER = 0.05
"""The share of the run that the moving average remembers."""
ADAPTER_RATE = 5e-4
NEW_ROW_RATE = 5e-3
SAVE_SECONDS = 300


@dataclass(frozen=True)
class Recipe:
    minutes: float = 135
    """The whole run's length. The schedule follows the clock, so it ends when it was told to."""
    steps: int | None = None
    """If given, the schedule counts batches instead, and the run can be repeated exactly."""
    encoder_rate: float = 2e-4
    head_rate: float = 1.5e-3
    bf16: bool = False
    int8: bool = False
    """Whether an encoder with adapters runs its frozen products in int8."""
    new_rows: Mapping[str, list[int]] = field(default_factory=dict)
    """For a head's parameter, the rows that learn at `NEW_ROW_RATE` instead."""
    seed: int = 0
    teacher: Teacher | None = None
    examples: float = 1
    """Scales how many of the examples an epoch draws."""

    def advanced(self, progress: float, seconds: float) -> float:
        """The progress after one more batch, which took `seconds`."""
        if self.steps:
            return min(1, (round(progress * self.steps) + 1) / self.steps)
        return min(1, progress + seconds / (60 * self.minutes))


def train(state: Checkpoint, sentences: list[Sentence], path: Path, recipe: Recipe) -> None:
    """Runs the rest of the schedule, saving to `path`. SIGINT and SIGTERM save and stop."""
    network = state.network.train()
    if recipe.teacher:
        recipe.teacher.check(network.lexicon)
    annotate = recipe.teacher.annotate if recipe.teacher else list
    epochs = Epochs(
        sentences, network.lexicon, network.pieces, recipe.seed, annotate, recipe.examples
    )
    batches = epochs.batches(state.epoch)
    if not batches:
        raise DataError("there is no sentence to train on")
    if recipe.int8:
        network.encoder.use_int8()
    trained = state.trained()
    encoder = [it for name, it in trained.items() if name.startswith("encoder.")]
    heads = [it for name, it in trained.items() if not name.startswith("encoder.")]
    optimiser = torch.optim.AdamW(
        [{"params": encoder}, {"params": heads}], betas=(0.9, 0.98), weight_decay=0.01, fused=True
    )
    if state.optimiser:
        optimiser.load_state_dict(state.optimiser)
    state.average = state.average or {name: it.detach().clone() for name, it in trained.items()}

    def step(batch: list[Sentence]) -> dict[str, float]:
        schedule = min(state.progress / WARM_UP, (1 - state.progress) / (1 - WARM_UP))
        rates = ADAPTER_RATE if network.encoder.source else recipe.encoder_rate, recipe.head_rate
        for group, rate in zip(optimiser.param_groups, rates, strict=True):
            group["lr"] = rate * schedule
        losses = network.losses(batch, recipe.bf16)
        total = torch.stack([WEIGHTS[name] * loss for name, loss in losses.items()]).sum()
        torch.autograd.backward(total / DECISIONS)
        if torch.nn.utils.clip_grad_norm_(trained.values(), 2.0, foreach=True).isfinite():
            with _hastened(trained, recipe.new_rows, NEW_ROW_RATE / recipe.head_rate):
                optimiser.step()
        optimiser.zero_grad()
        return {name: loss.item() for name, loss in losses.items()}

    def save() -> None:
        state.optimiser = optimiser.state_dict()
        state.save(path)

    ticked = saved = time.monotonic()
    averaged = state.progress
    recent: dict[str, float] = defaultdict(float)
    layout = "{percentage:5.1f}% {bar:20} {elapsed}<{remaining} {desc}"
    bar = tqdm(total=1.0, initial=state.progress, bar_format=layout, mininterval=10, miniters=0)
    with _deferred_signals() as stopped, bar:
        while state.progress < 1 and not stopped:
            while state.batch >= len(batches):
                state.epoch, state.batch = state.epoch + 1, 0
                batches = epochs.batches(state.epoch)
            for name, loss in step(batches[state.batch]).items():
                recent[name] += (loss - recent[name]) / 50
            state.batch += 1
            now = time.monotonic()
            state.progress, ticked = recipe.advanced(state.progress, now - ticked), now
            if state.progress - averaged > AVERAGE_OVER / 32 or state.progress == 1:
                share = min(1, (state.progress - averaged) / AVERAGE_OVER)
                for name, parameter in trained.items():
                    state.average[name].lerp_(parameter.detach(), share)
                averaged = state.progress
            losses = " ".join(f"{name} {loss:.0f}" for name, loss in recent.items())
            bar.desc = f"epoch {state.epoch + 1}, batch {state.batch}/{len(batches)}: {losses}"
            bar.update(state.progress - bar.n)
            if now - saved > SAVE_SECONDS:
                save()
                saved = now
        save()


@contextmanager
def _hastened(
    parameters: Mapping[str, Tensor], rows: Mapping[str, list[int]], factor: float
) -> Iterator[None]:
    """Multiplies the change to some rows, since an optimiser has one rate for a whole tensor."""
    before = {name: parameters[name].detach()[its] for name, its in rows.items()}
    yield
    for name, its in rows.items():
        values = parameters[name].detach()
        values[its] = before[name].lerp(values[its], factor)


@contextmanager
def _deferred_signals() -> Iterator[list[int]]:
    """Collects the requests to stop, so that none cuts a step or a save short."""
    received: list[int] = []
    stops = (signal.SIGINT, signal.SIGTERM)
    handlers = [signal.signal(stop, lambda number, _: received.append(number)) for stop in stops]
    try:
        yield received
    finally:
        for stop, handler in zip(stops, handlers, strict=True):
            signal.signal(stop, handler)
