"""Yan et al.'s ablations, and FrameNet 1.5, on a model's frozen encoder. Prints Markdown.

The frame head is trained as in the paper: on FrameNet's documents alone, with one loss over all
frames. The lexicon only filters when scoring. The graphs come from the model's own parser.
"""

from argparse import ArgumentParser
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from itertools import batched
from pathlib import Path
from statistics import mean, stdev

import torch
from torch import Tensor, nn
from torch.nn import functional

from framelet_train import corpora, data, framenet
from framelet_train.batch import items
from framelet_train.corpora.text import fingerprint
from framelet_train.data import Sentence
from framelet_train.framenet import MoeGcn
from framelet_train.layers import NEVER, dropout, integers
from framelet_train.network import Network
from framelet_train.packed import PackedModel

SEEDS, EPOCHS, BATCH = 3, 4, 256
KINDS = {"n": "nouns", "v": "verbs", "a": "adjectives", "adv": "adverbs", "prep": "prepositions"}


@dataclass(frozen=True)
class Variant:
    experts: int = framenet.EXPERTS
    focus: float = 2
    """The focal loss's gamma."""
    kinds: Collection[str] | None = None
    """The parts of speech that keep their graph, if not all. Other targets stand alone."""
    verbs_by_syntax: bool = False


@dataclass
class Targets:
    """A row for each. A sum of words has a last column for the sum of its weights."""

    centres: Tensor
    stars: Tensor
    syntactic_stars: Tensor
    kinds: list[str]
    right: Tensor
    candidates: Tensor

    def neighbourhoods(self, variant: Variant) -> Tensor:
        kept = torch.tensor([variant.kinds is None or it in variant.kinds for it in self.kinds])
        stars = self.syntactic_stars if variant.verbs_by_syntax else self.stars
        return stars.where(kept[:, None], self.centres)


@torch.no_grad()
def encode(
    network: Network,
    sentences: list[Sentence],
    frames: list[str],
    units: Mapping[str, Iterable[str]],
) -> Targets:
    sums, gold = [], []
    for some in batched(sorted((it for it in sentences if it.frames), key=network.pieces), 24):
        batch = items(list(some))
        words = network.words(batch)
        network.syntax.analyse(words, batch, network.syntax.forward(words, batch))
        marked = [(item, frame) for item in batch for frame in item.gold.frames or ()]
        targets = network.targets(words, [(item, frame.target) for item, frame in marked])
        weights = [
            framenet.means(targets, len(words)),
            framenet.stars(targets, len(words)),
            framenet.stars([replace(it, arguments=None) for it in targets], len(words)),
        ]
        sums.append(torch.stack(weights) @ functional.pad(words, (0, 1), value=1))
        gold += [frame for _, frame in marked]
    numbers = {name: number for number, name in enumerate(frames)}
    candidates = torch.zeros(len(gold), len(frames), dtype=torch.bool)
    for row, frame in enumerate(gold):
        candidates[row, [numbers[it] for it in units.get(frame.lexical_unit, frames)]] = True
    centres, stars, syntactic_stars = torch.cat(sums, 1)
    kinds = [frame.lexical_unit.rpartition(".")[2] for frame in gold]
    right = integers([numbers[frame.frame] for frame in gold])
    return Targets(centres, stars, syntactic_stars, kinds, right, candidates)


class Head(nn.Module):
    def __init__(self, width: int, experts: int, frames: int) -> None:
        super().__init__()
        self.graph = MoeGcn(width, max(experts, 1))
        self.has_graph = experts > 0
        inputs = framenet.NODE_WIDTH + self.has_graph * framenet.EXPERT_WIDTH
        self.frames = nn.Linear(inputs, frames, bias=False)

    def forward(self, centres: Tensor, neighbourhoods: Tensor) -> Tensor:
        nodes = torch.cat([self.graph.nodes.weight, self.graph.nodes.bias[:, None]], 1).T
        x = centres @ nodes
        if self.has_graph:
            x = self.graph.mix(x, neighbourhoods @ nodes)
        logits: Tensor = self.frames(dropout(x, 0.1, self.training))
        return logits


def focal_loss(logits: Tensor, right: Tensor, focus: float) -> Tensor:
    surprise = functional.cross_entropy(logits, right, reduction="none")
    loss: Tensor = (1 - (-surprise).exp()) ** focus * surprise
    return loss.sum()


def trial(head: Head, variant: Variant, rate: float, train: Targets, test: Targets) -> list[float]:
    """Accuracy with the lexicon, and without."""
    batches = [
        it for _ in range(EPOCHS) for it in torch.split(torch.randperm(len(train.right)), BATCH)
    ]
    optimiser = torch.optim.AdamW(head.parameters(), fused=True)
    neighbourhoods = train.neighbourhoods(variant)
    for step, rows in enumerate(batches):
        optimiser.param_groups[0]["lr"] = rate * (1 - step / len(batches))
        logits = head.forward(train.centres[rows], neighbourhoods[rows])
        torch.autograd.backward(focal_loss(logits, train.right[rows], variant.focus))
        optimiser.step()
        optimiser.zero_grad()
    logits = head.eval().forward(test.centres, test.neighbourhoods(variant))
    choices = logits.where(test.candidates, NEVER).argmax(1), logits.argmax(1)
    return [100 * (it == test.right).float().mean().item() for it in choices]


def print_row(name: str, trials: list[list[float]]) -> None:
    cells = (f"{mean(its):.2f} ± {stdev(its):.2f}" for its in zip(*trials, strict=True))
    print(f"| {name} | " + " | ".join(cells) + " |", flush=True)


def ablations(network: Network, prepared: Path) -> None:
    frames, units = list(network.lexicon.frames), network.lexicon.units
    train, dev = (
        encode(network, data.read(prepared / f"framenet-{split}.jsonl"), frames, units)
        for split in ("train", "dev")
    )
    every = set(train.kinds + dev.kinds)
    variants = {
        "six experts, focal loss": Variant(),
        "cross-entropy": Variant(focus=0),
        "one expert": Variant(experts=1),
        "no graph": Variant(experts=0),
        **{f"only {name}": Variant(1, kinds=[kind]) for kind, name in KINDS.items()},
        "only verbs, by syntax": Variant(1, kinds=["v"], verbs_by_syntax=True),
        **{f"without {name}": Variant(kinds=every - {kind}) for kind, name in KINDS.items()},
    }
    for name, variant in variants.items():
        trials = []
        for seed in range(SEEDS):
            torch.manual_seed(seed)
            head = Head(network.encoder.width, variant.experts, len(frames))
            trials.append(trial(head, variant, 3e-3, train, dev))
        print_row(name, trials)


def older_release(network: Network, folder: Path) -> None:
    """The model's own head goes on learning, with 1.5's frames. A renamed one starts at zero."""
    frames, units = corpora.framenet.definitions(folder, "frame")
    splits = corpora.framenet.full_text(folder, frames, "fulltext").splits
    held_out = set(map(fingerprint, splits["dev"] + splits["test"]))
    splits["train"] = [it for it in splits["train"] if fingerprint(it) not in held_out]
    train, test = (encode(network, splits[it], list(frames), units) for it in ("train", "test"))
    known = network.framenet.frames
    rows = dict(zip(known.names, known.table().detach(), strict=True))
    table = torch.stack([rows.get(it, torch.zeros(known.own.shape[1])) for it in frames])
    trials = []
    for seed in range(SEEDS):
        torch.manual_seed(seed)
        head = Head(network.encoder.width, framenet.EXPERTS, len(frames))
        head.graph.load_state_dict(network.framenet.graph.state_dict())
        head.frames.load_state_dict({"weight": table})
        trials.append(trial(head, Variant(), 1e-3, train, test))
    print_row(f"FrameNet 1.5, {len(test.right):,} test targets", trials)


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("--prepared", type=Path, help="run the ablations on this folder's dev set")
    parser.add_argument("--fndata-1.5", dest="older", type=Path, help="score its test set")
    call = parser.parse_args()
    network = PackedModel(call.model).restore().network.eval()
    print("| frame head | with the lexicon | without it |\n|---|--:|--:|")
    if call.prepared:
        ablations(network, call.prepared)
    if call.older:
        older_release(network, call.older)


if __name__ == "__main__":
    main()
