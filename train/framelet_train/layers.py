"""The building blocks that the heads share."""

import random
from collections.abc import Hashable, Mapping, Sequence
from functools import cache

import torch
from torch import Tensor, nn
from torch.nn import functional

NEVER = -1e4
"""The logit of what cannot be chosen."""


def integers(values: object) -> Tensor:
    return torch.tensor(values, dtype=torch.long)


def padded(rows: Sequence[Sequence[float]], fill: float, dtype: torch.dtype) -> Tensor:
    width = max(map(len, rows))
    return torch.tensor([[*row, *[fill] * (width - len(row))] for row in rows], dtype=dtype)


@cache
def _mask(rate: float, size: int) -> Tensor:
    return (torch.rand(size) >= rate) / (1 - rate)


def dropout_mask(x: Tensor, rate: float) -> Tensor:
    """Cut from a long one: on a CPU, fresh random numbers cost as much as a layer."""
    mask = _mask(rate, 2 << max(20, x.numel().bit_length()))
    start = random.randrange(len(mask) - x.numel())
    return mask[start : start + x.numel()].view(x.shape).detach()


def dropout(x: Tensor, rate: float, training: bool) -> Tensor:
    return x * dropout_mask(x, rate) if training else x


def choice_loss(logits: Tensor, right: Tensor) -> Tensor:
    """The summed cross-entropy of choosing any of the `right` columns."""
    return (logits.logsumexp(-1) - logits.masked_fill(~right, NEVER).logsumexp(-1)).sum()


class Labels(nn.Module):
    """A row for each label: its own, plus one that it shares for each of its traits."""

    traits: Tensor

    def __init__(
        self, names: Sequence[str], width: int, traits: Sequence[Sequence[Hashable]]
    ) -> None:
        super().__init__()
        self.names = list(names)
        self.numbers = {name: number for number, name in enumerate(names)}
        shared: dict[Hashable, int] = {}
        rows = [
            [shared.setdefault(trait, len(shared)) for trait in enumerate(its)] for its in traits
        ]
        self.register_buffer("traits", integers(rows), persistent=False)
        self.own = nn.Parameter(torch.randn(len(names), width) * 0.01)
        self.shared = nn.Parameter(torch.randn(len(shared), width) * 0.03)

    def forward(self, labels: Tensor) -> Tensor:
        shared = functional.embedding(self.traits[labels], self.shared)
        return functional.embedding(labels, self.own) + shared.sum(-2)

    def table(self) -> Tensor:
        return self.forward(torch.arange(len(self.names)))

    @torch.no_grad()
    def adopt(self, rows: Mapping[str, Tensor]) -> None:
        """Gives these labels these rows. Any other starts as the like of those with its traits."""
        labels = integers([self.numbers[name] for name in rows])
        wanted = torch.stack(list(rows.values()))
        self.own[labels] = 0
        self.shared.zero_()
        for traits in self.traits[labels].T:
            sums = torch.zeros_like(self.shared).index_add(0, traits, wanted - self.forward(labels))
            self.shared.add_(sums / traits.bincount(minlength=len(sums)).clamp(min=1)[:, None])
        self.own[labels] = wanted - self.forward(labels)

    def score(self, x: Tensor, candidates: Sequence[Sequence[tuple[int, float]]]) -> Tensor:
        """`x · row + prior` for each row's candidates, padded with NEVER."""
        labels = padded([[label for label, _ in row] for row in candidates], 0, torch.long)
        priors = padded([[prior for _, prior in row] for row in candidates], NEVER, torch.float)
        return (self.forward(labels) * x[:, None]).sum(-1) + priors


class PairScorer(nn.Module):
    """`output(gelu(anchors(anchor) + words(word) + the rows of their features))`."""

    def __init__(self, inputs: int, width: int, features: int, outputs: int) -> None:
        super().__init__()
        self.anchors = nn.Linear(inputs, width)
        self.words = nn.Linear(inputs, width)
        self.features = nn.Embedding(features, width)
        self.output = nn.Linear(width, outputs)
        nn.init.normal_(self.features.weight, std=0.1)

    def forward(self, anchors: Tensor, words: Tensor, pairs: Sequence[Sequence[int]]) -> Tensor:
        """A pair is a row of `anchors`, a row of `words`, and features."""
        if not pairs:
            return words.new_zeros(0, self.output.out_features)
        table = integers(pairs)
        hidden = (
            _project(self.anchors, anchors, table[:, 0])
            + _project(self.words, words, table[:, 1])
            + functional.embedding_bag(
                table[:, 2:], self.features.weight, mode="sum", padding_idx=0
            )
        )
        scores: Tensor = self.output(dropout(functional.gelu(hidden), 0.1, self.training))
        return scores


def _project(linear: nn.Linear, x: Tensor, rows: Tensor) -> Tensor:
    """`linear(x)[rows]`, without the rows that are not wanted."""
    wanted, places = torch.unique(rows, return_inverse=True)
    projected: Tensor = linear(x.index_select(0, wanted))
    return projected.index_select(0, places)
