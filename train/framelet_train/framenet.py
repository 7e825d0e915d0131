"""Targets, Yan et al.'s frame classifier, and frame elements."""

import math
import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional

from . import trees
from .batch import Item
from .bert import Bert
from .data import Argument, Frame, Span
from .layers import NEVER, Labels, PairScorer, choice_loss, dropout, integers, padded
from .lexicon import SMOOTHING, Lexicon, unit_words

EXPERTS = 6
NODE_WIDTH = 256
EXPERT_WIDTH = 128
ELEMENT_WIDTH = 64
LABEL_SMOOTHING = 0.05
"""The share of a target's label that is spread over all its unit's frames."""
UNIT_KINDS = {"NOUN": "n", "PROPN": "n", "VERB": "v", "ADJ": "a", "ADV": "adv"}


@dataclass
class Target:
    item: Item
    words: Sequence[int]
    arguments: list[Argument] | None = None
    """A verb's PropBank arguments."""

    @property
    def head(self) -> int:
        return self.item.tree.highest(self.words)

    @property
    def is_verb(self) -> bool:
        return self.item.tags[self.head] in ("VERB", "AUX")

    def leaves(self) -> list[Span]:
        """The nodes around the target in its star."""
        if self.arguments is not None:
            return [argument.span for argument in self.arguments]
        tree, head = self.item.tree, self.head
        near = {tree.heads[head], *tree.children(head)}
        if self.item.tags[head] == "ADP":
            near.add(tree.heads[tree.heads[head]])
        return [(word, word + 1) for word in sorted(near.difference(self.words))]


class MoeGcn(nn.Module):
    """Equations 9 to 17. Only the target's row is read, so its neighbours are aggregated once."""

    def __init__(self, width: int, experts: int = EXPERTS) -> None:
        super().__init__()
        self.nodes = nn.Linear(width, NODE_WIDTH)
        self.experts = nn.Linear(NODE_WIDTH, experts * EXPERT_WIDTH)
        self.gate = nn.Linear(NODE_WIDTH, experts)

    def forward(self, words: Tensor, targets: list[Target]) -> Tensor:
        nodes = self.nodes(words)
        return self.mix(means(targets, len(words)) @ nodes, stars(targets, len(words)) @ nodes)

    def mix(self, centres: Tensor, neighbourhoods: Tensor) -> Tensor:
        experts = self.experts(neighbourhoods).relu().unflatten(1, (-1, EXPERT_WIDTH))
        gates = self.gate(dropout(centres, 0.3, self.training)).softmax(1)
        return torch.cat([centres, (gates[..., None] * experts).sum(1)], 1)


class Frames(Labels):
    """A frame's row also draws on the word embeddings of its name and its lexical units."""

    meanings: Tensor

    def __init__(self, bert: Bert, lexicon: Lexicon) -> None:
        super().__init__(
            list(lexicon.frames), NODE_WIDTH + EXPERT_WIDTH, [(0,)] * len(lexicon.frames)
        )
        units: dict[str, list[str]] = {name: [] for name in lexicon.frames}
        for unit, frames in lexicon.units.items():
            for frame in frames:
                units[frame] += unit_words(unit)

        def mean(words: list[str]) -> Tensor:
            pieces = bert.pieces.weight
            return torch.stack([pieces[bert.split(word)].mean(0) for word in words]).mean(0)

        rows = torch.stack(
            [mean(name.split("_")) + mean(its or [name]) for name, its in units.items()]
        )
        self.register_buffer("meanings", functional.normalize(rows - rows.mean(0)))
        self.projection = nn.Parameter(torch.randn(bert.width, self.own.shape[1]) * 0.03)

    def forward(self, labels: Tensor) -> Tensor:
        return super().forward(labels) + self.meanings[labels] @ self.projection

    @torch.no_grad()
    def adopt(self, rows: Mapping[str, Tensor]) -> None:
        """A ridge regression lets a new frame start near those with like words."""
        known = self.meanings[[self.numbers[name] for name in rows]]
        gram = known.T @ known + torch.eye(known.shape[1])
        self.projection[:] = torch.linalg.solve(gram, known.T @ torch.stack(list(rows.values())))
        super().adopt(rows)


class FrameNet(nn.Module):
    def __init__(self, bert: Bert, lexicon: Lexicon) -> None:
        super().__init__()
        self.lexicon = lexicon
        self.targets = PairScorer(bert.width, 128, trees.EDGES, 16)
        traits = [(unit.rpartition(".")[2], " " in unit) for unit in lexicon.units]
        self.units = Labels(list(lexicon.units), 16, traits)
        self.graph = MoeGcn(bert.width)
        self.frames = Frames(bert, lexicon)
        self.spans = PairScorer(bert.width, 256, trees.FEATURES, 3 * ELEMENT_WIDTH)
        graded = [element for its in lexicon.frames.values() for element in its.items()]
        self.elements = Labels(lexicon.element_names(), ELEMENT_WIDTH, graded)

    def target_scores(
        self, words: Tensor, proposals: list[tuple[Item, tuple[int, ...], str]]
    ) -> Tensor:
        pairs = [
            [item.first + its[0], item.first + its[-1], *item.tree.placement(its[0], its[-1])]
            for item, its, _ in proposals
        ]
        units = self.units.forward(integers([self.units.numbers[unit] for _, _, unit in proposals]))
        return (self.targets.forward(words, words, pairs) * units).sum(1)

    def frame_scores(self, words: Tensor, targets: list[Target]) -> Tensor:
        """Every frame's logit, without a prior."""
        return (
            dropout(self.graph.forward(words, targets), 0.1, self.training) @ self.frames.table().T
        )

    def element_scores(
        self, words: Tensor, targets: list[Target], frames: list[str]
    ) -> tuple[Tensor, Tensor]:
        """Two `[target, element, word]`: a span scores its first word's plus its last word's."""
        pairs: list[list[int]] = []
        places = []
        for row, target in enumerate(targets):
            item, head = target.item, target.head
            roles = [0] * len(item)
            for argument in target.arguments or ():
                (start, end), first = (
                    argument.span,
                    trees.ROLE + 4 * self.lexicon.roles.index(argument.role),
                )
                roles[start:end] = [
                    first + (w == start) + 2 * (w == end - 1) for w in range(start, end)
                ]
            places.append(range(len(pairs), len(pairs) + len(item)))
            pairs += [[row, *item.pair(head, word)[1:], role] for word, role in enumerate(roles)]
        vectors = self.spans.forward(means(targets, len(words)) @ words, words, pairs)
        rows = padded(places, -1, torch.long)
        vectors = functional.embedding(rows.clamp(min=0), vectors).view(*rows.shape, 3, -1)
        numbers = [
            [self.elements.numbers[f"{f} {name}"] for name in self.lexicon.frames[f]]
            for f in frames
        ]
        elements = self.elements.forward(padded(numbers, 0, torch.long))
        starts, ends, covers = torch.einsum("twkd,ted->ktew", vectors, elements)
        covered, beyond = covers.cumsum(2), (rows < 0)[:, None]
        return starts - covered + covers, (ends + covered).masked_fill(beyond, NEVER)

    def target_loss(self, words: Tensor, batch: list[Item]) -> Tensor:
        """Only running text with a marked target says that other words are none."""
        proposals, labels = [], []
        for item in batch:
            if item.gold.frames and not item.gold.partial:
                marked = {(tuple(frame.target), frame.lexical_unit) for frame in item.gold.frames}
                found = self.lexicon.proposals(item.folded, item.lemmas)
                proposals += [(item, *proposal) for proposal in found]
                labels += [float(proposal in marked) for proposal in found]
        logits = self.target_scores(words, proposals)
        return functional.binary_cross_entropy_with_logits(
            logits, torch.tensor(labels), reduction="sum"
        )

    def frame_loss(self, words: Tensor, targets: list[Target], gold: list[Frame]) -> Tensor:
        """The prior leaves out the target itself. Examples are not running text: they get none."""
        logits = self.frame_scores(words, targets)
        priors = torch.full_like(logits, NEVER)
        for row, (target, frame) in enumerate(zip(targets, gold, strict=True)):
            for name, count in self.lexicon.units[frame.lexical_unit].items():
                prior = math.log(max(count - (name == frame.frame), 0) + SMOOTHING)
                priors[row, self.frames.numbers[name]] = 0 if target.item.gold.partial else prior
        right = integers([self.frames.numbers[frame.frame] for frame in gold])
        wanted = torch.lerp(
            functional.one_hot(right, logits.shape[1]).float(),
            functional.normalize((priors > NEVER).float(), p=1),
            LABEL_SMOOTHING,
        )
        with_lexicon, without = (
            functional.cross_entropy(it, wanted, reduction="sum")
            for it in (logits + priors, logits)
        )
        return with_lexicon + without / 2

    def unmarked(self, batch: list[Item]) -> list[tuple[Item, int, str]]:
        """A sample of the words that spell a unit where nobody looked for one, with that unit.

        The more running text shows of a unit, the less often it is drawn.
        """
        found = []
        for item in batch:
            if item.gold.partial or not item.gold.frames:
                marked = {word for frame in item.gold.frames or () for word in frame.target}
                for word, (lemma, tag) in enumerate(zip(item.lemmas, item.tags, strict=True)):
                    unit = f"{lemma}.{UNIT_KINDS.get(tag)}"
                    counts = self.lexicon.units.get(unit)
                    if counts and word not in marked:
                        if random.random() < 1 / (1 + sum(counts.values())):
                            found.append((item, word, unit))
        return found

    def unit_loss(self, words: Tensor, targets: list[Target], units: list[str]) -> Tensor:
        """Any frame of the unit is right. This teaches the lexicon to the network itself."""
        logits = self.frame_scores(words, targets)
        right = torch.zeros_like(logits, dtype=torch.bool)
        for row, unit in enumerate(units):
            right[row, [self.frames.numbers[name] for name in self.lexicon.units[unit]]] = True
        return choice_loss(logits, right)

    def element_loss(self, words: Tensor, targets: list[Target], gold: list[Frame]) -> Tensor:
        """A softmax for each element over all spans and none, which scores 0."""
        starts, ends = self.element_scores(words, targets, [frame.frame for frame in gold])
        partitions = functional.softplus((starts.logcumsumexp(2) + ends).logsumexp(2))
        counted, firsts, lasts = map(torch.zeros_like, (partitions, starts, ends))
        for row, frame in enumerate(gold):
            names = list(self.lexicon.frames[frame.frame])
            counted[row, : len(names)] = 1
            marked = [element.name for element in frame.elements or ()]
            for element in frame.elements or ():
                column, share = names.index(element.name), 1 / marked.count(element.name)
                firsts[row, column, element.span[0]] += share
                lasts[row, column, element.span[1] - 1] += share
        return (counted * partitions).sum() - (firsts * starts + lasts * ends).sum()


def means(targets: list[Target], words: int) -> Tensor:
    """The matrix that averages each target's words."""
    rows = torch.zeros(len(targets), words)
    for row, target in enumerate(targets):
        rows[row, [target.item.first + word for word in target.words]] = 1 / len(target.words)
    return rows


def stars(targets: list[Target], words: int) -> Tensor:
    """Each target's row of its normalised adjacency matrix, spread over the words of the nodes."""
    rows = means(targets, words)
    for row, target in zip(rows.numpy(), targets, strict=True):
        leaves, first = target.leaves(), target.item.first
        degree = len(leaves) + 1
        row /= degree
        for start, end in leaves:
            row[first + start : first + end] += 1 / (end - start) / math.sqrt(2 * degree)
    return rows
