"""A training run's state, in one file."""

from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Self

import torch
from torch import Tensor

from .bert import Bert
from .data import DataError
from .lexicon import Lexicon, Roleset
from .network import Network

SETTINGS = {
    "propbank.threshold": [0.5],
    "propbank.reranking": [1.0, 1.0, 1.0, 1.0],
    "propbank.matching": [0.0, 0.0, 0.0, 0.0, 0.0],
    "framenet.target_threshold": [0.4],
    "framenet.sharpness": [1.0],
    "framenet.element_threshold": [0.3],
}
"""What decoding uses until it is tuned, under the names that the model file gives it."""


@dataclass
class Checkpoint:
    network: Network
    average: dict[str, Tensor] = field(default_factory=dict)
    """A moving average of the trained parameters. It is what gets exported."""
    optimiser: dict[str, Any] = field(default_factory=dict)
    progress: float = 0.0
    """From 0 to 1."""
    epoch: int = 0
    batch: int = 0
    settings: dict[str, list[float]] = field(default_factory=lambda: dict(SETTINGS))

    def averaged(self) -> Network:
        self.network.load_state_dict(self.average, strict=False)
        return self.network.eval()

    def result(self) -> Self:
        """The averaged weights and the settings, as a run that has not begun."""
        return type(self)(self.averaged(), settings=self.settings)

    def mean(self, other: Self) -> Self:
        """Halfway between two results, with this one's settings."""
        ours, theirs = (it.averaged().state_dict() for it in (self, other))
        shapes = [{name: it.shape for name, it in its.items()} for its in (ours, theirs)]
        if (
            shapes[0] != shapes[1]
            or self.network.lexicon.labels() != other.network.lexicon.labels()
        ):
            raise DataError("only models of one shape, with the same labels, have a mean")
        self.network.load_state_dict(
            {name: it.lerp(theirs[name], 0.5) for name, it in ours.items()}
        )
        average = {name: it.detach().clone() for name, it in self.trained().items()}
        return type(self)(self.network, average, progress=1, settings=self.settings)

    def trained(self) -> dict[str, Tensor]:
        return {name: it for name, it in self.network.named_parameters() if it.requires_grad}

    def save(self, path: Path) -> None:
        encoder = self.network.encoder
        state = vars(self) | {
            "network": self.network.state_dict(),
            "encoder": (encoder.vocabulary, *encoder.shape),
            "source": encoder.source,
            "lexicon": asdict(self.network.lexicon),
        }
        unfinished = path.with_name(path.name + ".part")
        torch.save(state, unfinished)
        unfinished.replace(path)

    @classmethod
    def load(cls, path: Path) -> Self:
        with path.open("rb") as file:
            try:
                state = torch.load(file, weights_only=True)
            except Exception:  # On a foreign file, the unpickler raises whatever it trips over.
                state = None
        if not isinstance(state, dict) or "lexicon" not in state:
            raise DataError(f"{path} is not a whole checkpoint of this trainer")
        lexicon = Lexicon(**state.pop("lexicon"))
        lexicon.rolesets = {
            name: Roleset(**entry) for name, entry in dict[str, Any](lexicon.rolesets).items()
        }
        encoder = Bert(*state.pop("encoder"))
        if source := state.pop("source", None):
            encoder.adapt(source)
        network = Network(encoder, lexicon)
        network.load_state_dict(state.pop("network"))
        return cls(network, **state)
