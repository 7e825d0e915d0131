"""Turns stored tensors back into a checkpoint: the inverse of `export.py`."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from itertools import pairwise
from pathlib import Path

import torch
from safetensors import SafetensorError, safe_open
from torch import Tensor, nn

from .bert import Bert
from .checkpoint import SETTINGS, Checkpoint
from .data import DataError
from .layers import Labels
from .lexicon import CORE_ROLES, CORENESS, Lexicon, Roleset
from .network import Network


def read(path: Path) -> tuple[dict[str, str], dict[str, Tensor]]:
    """A safetensors file's metadata and tensors."""
    try:
        with safe_open(path, "pt") as file:
            return file.metadata() or {}, {it: file.get_tensor(it) for it in file.keys()}
    except SafetensorError as error:
        raise DataError(f"{path} is not a whole model file ({error})") from None


class StoredModel(ABC):
    """The heads and the lexicon, which a packed model and a delta name alike."""

    def __init__(self, tensors: dict[str, Tensor]) -> None:
        self._tensors = tensors
        lexicon = self.lexicon()
        self._labels = {
            "syntax.rules": [str(rule) for rule in range(sum(map(len, lexicon.rules.values())))],
            "propbank.rolesets": list(lexicon.rolesets),
            "framenet.units": list(lexicon.units),
            "framenet.frames": list(lexicon.frames),
            "framenet.elements": lexicon.element_names(),
        }

    def restore(self, grow: Callable[[Lexicon], None] = lambda _: None) -> Checkpoint:
        """`grow` may add to the lexicon. Labels that the model has keep their weights."""
        lexicon = self.lexicon()
        grow(lexicon)
        network = Network(self._encoder(), lexicon)
        modules = network.named_modules()
        self._fill(it for it in modules if not it[0].startswith("encoder."))
        return Checkpoint(network, settings={it: self._tensors[it].tolist() for it in SETTINGS})

    def new_rows(self, network: Network) -> dict[str, list[int]]:
        """For each parameter of a restored `network`, the rows of labels that this model lacks."""
        rows = {}
        for name, module in network.named_modules():
            match module:
                case nn.Linear():
                    added = range(len(self._tensors[f"{name}.bias"]), module.out_features)
                    rows[f"{name}.weight"] = rows[f"{name}.bias"] = list(added)
                case Labels():
                    known = set(self._labels[name])
                    rows[f"{name}.own"] = [n for it, n in module.numbers.items() if it not in known]
        return {name: its for name, its in rows.items() if its}

    @abstractmethod
    def _encoder(self) -> Bert: ...

    @abstractmethod
    def _matrix(self, name: str) -> Tensor:
        """A linear layer's weight."""

    @abstractmethod
    def _table(self, name: str) -> Tensor:
        """An embedding's rows."""

    @torch.no_grad()
    def _fill(self, modules: Iterable[tuple[str, nn.Module]]) -> None:
        for name, module in modules:
            match module:
                case nn.Linear():
                    # New relations and roles are further outputs, which start as the mean of all.
                    weight, bias = self._matrix(name), self._tensors[f"{name}.bias"]
                    for parameter, known in ((module.weight, weight), (module.bias, bias)):
                        parameter[: len(known)], parameter[len(known) :] = known, known.mean(0)
                case nn.LayerNorm():
                    module.weight.copy_(self._tensors[f"{name}.gain"])
                    module.bias.copy_(self._tensors[f"{name}.bias"])
                case nn.Embedding():
                    module.weight.copy_(self._table(name))
                case Labels():
                    module.adopt(dict(zip(self._labels[name], self._table(name), strict=True)))

    def _strings(self, name: str) -> list[str]:
        return self._tensors[name].numpy().tobytes().decode().split("\n")[:-1]

    def _lists(self, name: str, items: str | None = None) -> list[list[int]]:
        """With `items`, the lists of another tensor that has the same offsets."""
        values = self._tensors[items or f"{name}.items"].tolist()
        offsets = self._tensors[f"{name}.offsets"].tolist()
        return [values[start:end] for start, end in pairwise(offsets)]

    def _keyed(self, keys: str, lists: str) -> Iterable[tuple[str, list[int]]]:
        return zip(self._strings(keys), self._lists(lists), strict=True)

    def _counts(
        self, keys: str, lists: str, counts: str, names: list[str]
    ) -> dict[str, dict[str, int]]:
        counted = zip(self._keyed(keys, lists), self._lists(lists, counts), strict=True)
        return {
            key: {names[label]: count for label, count in zip(labels, its, strict=True)}
            for (key, labels), its in counted
        }

    def lexicon(self) -> Lexicon:
        endings, rolesets = self._strings("syntax.endings.strings"), self._rolesets()
        rules = self._keyed("syntax.suffixes.keys", "syntax.suffix_rules")
        frames = self._frames()
        units = self._strings("framenet.unit_names.keys")
        patterns = self._keyed("framenet.patterns.keys", "framenet.spelt")
        return Lexicon(
            relations=self._strings("syntax.relation_names.strings"),
            roles=self._strings("propbank.role_names.strings"),
            rules={suffix: {endings[rule]: rule for rule in its} for suffix, its in rules},
            lemmas=set(self._strings("syntax.lemmas.keys")),
            rolesets=rolesets,
            senses=self._counts(
                "propbank.aliases.keys", "propbank.senses", "propbank.sense_counts", [*rolesets]
            ),
            frames=frames,
            units=self._counts(
                "framenet.unit_names.keys", "framenet.evoked", "framenet.frame_counts", [*frames]
            ),
            patterns={pattern: [units[unit] for unit in its] for pattern, its in patterns},
        )

    def _rolesets(self) -> dict[str, Roleset]:
        definitions = self._strings("propbank.definitions.strings")
        cue_words = self._strings("propbank.cue_words.keys")

        def cue(item: int) -> tuple[str, list[str]]:
            roles = [role for bit, role in enumerate(CORE_ROLES) if item >> bit & 1]
            return cue_words[item >> len(CORE_ROLES)], roles

        return {
            name: Roleset(
                gloss,
                dict(definitions[it].partition(" ")[::2] for it in defined),
                dict(map(cue, cues)),
            )
            for (name, defined), gloss, cues in zip(
                self._keyed("propbank.roleset_names.strings", "propbank.defined"),
                self._strings("propbank.glosses.strings"),
                self._lists("propbank.cues"),
                strict=True,
            )
        }

    def _frames(self) -> dict[str, dict[str, str]]:
        names, grades = self._strings("framenet.element_names.strings"), len(CORENESS)
        return {
            frame: {names[item // grades]: CORENESS[item % grades] for item in its}
            for frame, its in self._keyed("framenet.frame_names.keys", "framenet.frame_elements")
        }
