"""Moves trained heads onto another encoder, so that a short run need not learn every label anew."""

from collections.abc import Iterable

import torch
from torch import Tensor, nn

from .batch import items
from .bert import Bert
from .data import Sentence
from .layers import Labels
from .network import Network

READERS = (".hidden", ".dependent", ".governor", ".anchors", ".words", ".nodes")
"""The layers whose inputs are the words' vectors."""
RIDGE = 0.1


@torch.no_grad()
def transplant(donor: Network, encoder: Bert, batches: Iterable[list[Sentence]]) -> Network:
    """The heads read the new vectors through the linear map that best predicts the old ones."""
    network = Network(encoder, donor.lexicon)
    vectors = [[it.eval().words(items(batch)) for it in (network, donor)] for batch in batches]
    slope, intercept = _regression(*map(torch.cat, zip(*vectors, strict=True)))
    for head in ("syntax", "propbank", "framenet"):
        for name, old in donor.get_submodule(head).named_modules(prefix=head):
            match network.get_submodule(name):
                case nn.Linear() as new if name.endswith(READERS):
                    new.weight.copy_(old.weight @ slope.T)
                    new.bias.copy_(old(intercept))
                case nn.Linear() | nn.Embedding() as new:
                    new.load_state_dict(old.state_dict())
                case Labels() as new:
                    new.adopt(dict(zip(old.names, old.table(), strict=True)))
    return network


def _regression(x: Tensor, y: Tensor) -> tuple[Tensor, Tensor]:
    """`y` is about `x @ slope + intercept`."""
    centred = x - x.mean(0)
    gram = centred.T @ centred / len(x) + RIDGE * torch.eye(x.shape[1])
    slope = torch.linalg.solve(gram, centred.T @ y / len(x))
    return slope, y.mean(0) - x.mean(0) @ slope
