"""Writes the plain tensors that `framelet pack` reads. `docs/model-format.md` lists their names."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass
from itertools import accumulate
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from safetensors.numpy import save_file
from torch import Tensor, nn

from .adapters import SCALE, Adapted, quantised
from .checkpoint import Checkpoint
from .data import DataError
from .layers import Labels
from .lexicon import CORE_ROLES, CORENESS, Lexicon, role_bits

type Tensors = dict[str, NDArray[np.generic]]

LICENSE = (
    "CC BY-SA 4.0 (https://creativecommons.org/licenses/by-sa/4.0/). Trained from"
    " intfloat/e5-small-v2 (MIT, Microsoft) on UD English EWT (Stanford) and PropBank (University"
    " of Colorado Boulder), both CC BY-SA 4.0, and on FrameNet 1.7 (ICSI, CC BY 3.0,"
    " http://framenet.icsi.berkeley.edu; Fillmore and Baker 2010, A Frame Semantic Approach to"
    " Linguistic Analysis)."
)


@dataclass(frozen=True)
class About:
    """What `framelet info` shows."""

    name: str = "small"
    version: str = "1"
    license: str = LICENSE


def export(state: Checkpoint, path: Path, about: About) -> None:
    _save(state, _weights(state.averaged().named_modules()), path, asdict(about))


@torch.no_grad()
def export_delta(state: Checkpoint, path: Path, about: About) -> None:
    """Only what training changed, with its matrices in int8. `framelet pull` adds the rest."""
    network = state.averaged()
    if not network.encoder.source:
        raise DataError("only a run with --adapters has a delta")
    trained = {key: it for key, it in network.named_modules() if _is_trained(it)}
    weights = _weights(trained.items())
    for key, module in trained.items():
        if isinstance(module, Adapted):
            del weights[f"{key}.weight"]
            weights[f"{key}.adapter_in"] = module.adapter_in
            weights[f"{key}.adapter_out"] = SCALE * module.adapter_out
    for key in [key for key, it in weights.items() if it.dim() == 2]:
        weights[key], scales = quantised(weights[key])
        weights[f"{key}.scales"] = scales[:, 0]
    source = network.encoder.source
    credit = f" The encoder is {source['encoder']}, under its own licence, with adapters."
    _save(state, weights, path, asdict(about) | source | {"license": about.license + credit})


def _is_trained(module: nn.Module) -> bool:
    return any(it.requires_grad for it in module.parameters())


def _save(state: Checkpoint, weights: dict[str, Tensor], path: Path, about: dict[str, str]) -> None:
    encoder, lexicon = state.network.encoder, state.network.lexicon
    tensors: Tensors = {
        **{name: tensor.detach().contiguous().numpy() for name, tensor in weights.items()},
        **{name: np.array(values, np.float32) for name, values in state.settings.items()},
        "encoder.shape": _numbers([len(encoder.layers), encoder.heads]),
        "encoder.vocabulary.keys": _lines(encoder.vocabulary),
    }
    save_file(tensors | _syntax(lexicon) | _propbank(lexicon) | _framenet(lexicon), path, about)


@torch.no_grad()
def _weights(modules: Iterable[tuple[str, nn.Module]]) -> dict[str, Tensor]:
    weights: dict[str, Tensor] = {}
    for name, module in modules:
        match module:
            case Adapted():
                weights |= {f"{name}.weight": module.merged(), f"{name}.bias": module.bias}
            case nn.Linear():
                weights |= {f"{name}.weight": module.weight, f"{name}.bias": module.bias}
            case nn.LayerNorm():
                weights |= {f"{name}.gain": module.weight, f"{name}.bias": module.bias}
                weights[f"{name}.epsilon"] = torch.tensor([module.eps])
            case nn.Embedding():
                weights[f"{name}.rows"] = module.weight
            case Labels():
                weights[f"{name}.rows"] = module.table()
    return weights


def _syntax(lexicon: Lexicon) -> Tensors:
    rules = {suffix: its for suffix, its in lexicon.rules.items() if its}
    endings = {rule: ending for its in rules.values() for ending, rule in its.items()}
    return {
        "syntax.relation_names.strings": _lines(lexicon.relations),
        "syntax.lemmas.keys": _lines(sorted(lexicon.lemmas)),
        "syntax.suffixes.keys": _lines(rules),
        "syntax.endings.strings": _lines(endings[rule] for rule in range(len(endings))),
        **_lists("syntax.suffix_rules", (its.values() for its in rules.values())),
    }


def _propbank(lexicon: Lexicon) -> Tensors:
    rolesets, senses = lexicon.rolesets.values(), lexicon.senses.values()
    defined = [[f"{role} {meaning}" for role, meaning in it.roles.items()] for it in rolesets]
    definitions = _number(definition for its in defined for definition in its)
    cue_words = _number(word for it in rolesets for word in it.cues)
    numbers = _number(lexicon.rolesets)
    cues = (
        [cue_words[word] << len(CORE_ROLES) | role_bits(roles) for word, roles in it.cues.items()]
        for it in rolesets
    )
    return {
        "propbank.role_names.strings": _lines(lexicon.roles),
        "propbank.roleset_names.strings": _lines(lexicon.rolesets),
        "propbank.glosses.strings": _lines(it.description for it in rolesets),
        "propbank.definitions.strings": _lines(definitions),
        "propbank.aliases.keys": _lines(lexicon.senses),
        "propbank.sense_counts": _numbers(count for its in senses for count in its.values()),
        "propbank.cue_words.keys": _lines(cue_words),
        **_lists("propbank.defined", _look_up(defined, definitions)),
        **_lists("propbank.senses", _look_up(senses, numbers)),
        **_lists("propbank.cues", cues),
    }


def _framenet(lexicon: Lexicon) -> Tensors:
    units = lexicon.units.values()
    names = _number(name for its in lexicon.frames.values() for name in its)
    elements = (
        [names[name] * len(CORENESS) + CORENESS.index(grade) for name, grade in its.items()]
        for its in lexicon.frames.values()
    )
    return {
        "framenet.frame_names.keys": _lines(lexicon.frames),
        "framenet.unit_names.keys": _lines(lexicon.units),
        "framenet.frame_counts": _numbers(count for its in units for count in its.values()),
        "framenet.patterns.keys": _lines(lexicon.patterns),
        "framenet.element_names.strings": _lines(names),
        **_lists("framenet.evoked", _look_up(units, _number(lexicon.frames))),
        **_lists("framenet.spelt", _look_up(lexicon.patterns.values(), _number(lexicon.units))),
        **_lists("framenet.frame_elements", elements),
    }


def _number(strings: Iterable[str]) -> dict[str, int]:
    """Numbers distinct strings in the order that they first come."""
    return {string: number for number, string in enumerate(dict.fromkeys(strings))}


def _look_up(lists: Iterable[Iterable[str]], numbers: Mapping[str, int]) -> list[list[int]]:
    return [[numbers[string] for string in strings] for strings in lists]


def _numbers(values: Iterable[int]) -> NDArray[np.uint32]:
    return np.fromiter(values, np.uint32)


def _lists(name: str, lists: Iterable[Iterable[int]]) -> Tensors:
    rows = [list(items) for items in lists]
    return {
        f"{name}.offsets": _numbers(accumulate(map(len, rows), initial=0)),
        f"{name}.items": _numbers(item for row in rows for item in row),
    }


def _lines(strings: Iterable[str]) -> NDArray[np.uint8]:
    lines = list(strings)
    if broken := [line for line in lines if "\n" in line]:
        raise DataError(f"the lexicon cannot hold {broken[0]!r}, which has a line break")
    return np.frombuffer("".join(f"{line}\n" for line in lines).encode(), np.uint8)
