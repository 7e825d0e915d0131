"""The encoder, and its tokeniser."""

import hashlib
import json
import re
import unicodedata
from pathlib import Path

import torch
from huggingface_hub import snapshot_download
from safetensors.torch import load_file
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers
from torch import Tensor, nn
from torch.nn import functional

from .adapters import Adapted
from .data import DataError
from .layers import NEVER, dropout, dropout_mask

WINDOW = 256
"""The most pieces in a sentence, `[CLS]` and `[SEP]` included."""
WORD_PIECES = 24
"""A longer word, such as a URL, is known by its first pieces."""
DROPOUT = 0.1
UNADAPTED = 1 / 6
"""The lowest layers get no adapters, which spares their backward pass and their bytes."""


class Layer(nn.Module):
    def __init__(self, width: int, inner: int, heads: int) -> None:
        super().__init__()
        self.heads = heads
        self.qkv = nn.Linear(width, 3 * width)
        self.attended = nn.Linear(width, width)
        self.attended_norm = nn.LayerNorm(width, 1e-12)
        self.up = nn.Linear(width, inner)
        self.down = nn.Linear(inner, width)
        self.down_norm = nn.LayerNorm(width, 1e-12)

    def forward(self, x: Tensor, padding: Tensor, masks: list[Tensor]) -> Tensor:
        """The two dropout masks are drawn outside, so that this can be compiled whole."""
        # Written out, because the fused attention's backward pass is slow on a CPU.
        query, key, value = self.qkv(x).unflatten(-1, (3, self.heads, -1)).permute(2, 0, 3, 1, 4)
        weights = (query @ key.mT * query.shape[-1] ** -0.5 + padding).softmax(-1)
        context = (weights @ value).transpose(1, 2).flatten(2)
        x = self.attended_norm(x + self.attended(context) * masks[0])
        x = self.down_norm(x + self.down(functional.gelu(self.up(x))) * masks[1])
        return x


class Bert(nn.Module):
    def __init__(
        self, vocabulary: list[str], layers: int, width: int, inner: int, heads: int
    ) -> None:
        super().__init__()
        self.vocabulary, self.width, self.heads = vocabulary, width, heads
        self.shape = (layers, width, inner, heads)
        self.pieces = nn.Embedding(len(vocabulary), width).requires_grad_(False)
        self.positions = nn.Embedding(WINDOW, width)
        self.norm = nn.LayerNorm(width, 1e-12)
        self.layers = nn.ModuleList(Layer(width, inner, heads) for _ in range(layers))
        self.ids = {piece: number for number, piece in enumerate(vocabulary)}
        self._tokenizer = Tokenizer(models.WordPiece(self.ids, unk_token="[UNK]"))
        self._tokenizer.normalizer = normalizers.BertNormalizer()
        self._tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
        self._splits: dict[str, list[int]] = {}
        self.source: dict[str, str] = {}
        """With adapters, what identifies the pretrained file that they were trained on."""

    def adapt(self, source: dict[str, str]) -> None:
        """From now on only the upper layers' adapters, biases and norms learn."""
        self.source = source
        for layer in self.layers:
            for name, module in layer.named_children():
                if isinstance(module, nn.Linear):
                    setattr(layer, name, Adapted(module))
        for frozen in (self.positions, self.norm, self.layers[: int(UNADAPTED * len(self.layers))]):
            frozen.requires_grad_(False)

    def use_int8(self) -> None:
        """Only compiled layers gain by it: otherwise quantising costs what the products save."""
        if not self.source:
            raise DataError("--int8 needs an encoder with adapters")
        for module in self.modules():
            if isinstance(module, Adapted):
                module.use_int8()
        for layer in self.layers:
            layer.compile(dynamic=True)

    def split(self, word: str) -> list[int]:
        if word not in self._splits:
            self._splits[word] = self._tokenizer.encode(word).ids[:WORD_PIECES] or [
                self.ids["[UNK]"]
            ]
        return self._splits[word]

    def forward(self, ids: Tensor, present: Tensor) -> Tensor:
        x: Tensor = self.norm(self.pieces(ids) + self.positions.weight[: ids.shape[1]])
        x = dropout(x, DROPOUT, self.training)
        padding = (~present * NEVER)[:, None, None]
        for layer in self.layers:
            masks = [dropout_mask(x, DROPOUT) if self.training else x.new_ones(1) for _ in range(2)]
            x = layer(x, padding, masks)
        return x


def is_useful(piece: str) -> bool:
    """Whether a piece tells a parser of English anything that `[UNK]` or shorter pieces do not."""
    is_foreign = any(c.isalpha() and c > "\xff" for c in piece)
    is_odd_number = re.fullmatch(r"(?!(19|20)\d\d$|\d+00$)\d{3,}", piece)
    # Punctuation is split off first, so it never continues a word.
    is_unreachable = piece.startswith("##") and unicodedata.category(piece[-1]).startswith("P")
    return not (piece.startswith("[unused") or is_foreign or is_odd_number or is_unreachable)


def pretrained(name: str, adapters: bool = False) -> Bert:
    """An uncased BERT from a folder or the Hugging Face Hub.

    It keeps only its useful pieces, unless it is to be rebuilt from its source and `adapters`.
    """
    files = ["config.json", "vocab.txt", "model.safetensors"]
    folder = Path(name if Path(name).is_dir() else snapshot_download(name, allow_patterns=files))
    config = json.loads((folder / files[0]).read_text(encoding="utf-8"))
    if config.get("model_type") != "bert":
        raise DataError(f"{name} is not a BERT: its model_type is {config.get('model_type')!r}")
    if config["hidden_size"] / config["num_attention_heads"] not in (32, 64):
        raise DataError(f"the engine cannot run {name}: its heads must be 32 or 64 wide")
    vocabulary = (folder / files[1]).read_text(encoding="utf-8").removesuffix("\n").split("\n")
    if "The" in vocabulary:
        raise DataError(f"{name} is cased, and the engine reads words in lower case")
    kept = [number for number, piece in enumerate(vocabulary) if adapters or is_useful(piece)]
    source = {
        key.removeprefix("bert.").replace(".gamma", ".weight").replace(".beta", ".bias"): tensor
        for key, tensor in load_file(folder / files[2]).items()
    }
    sizes = ("num_hidden_layers", "hidden_size", "intermediate_size", "num_attention_heads")
    bert = Bert([vocabulary[number] for number in kept], *(config[size] for size in sizes))
    modules = {"norm": ["embeddings.LayerNorm"]}
    for layer in range(len(bert.layers)):
        for ours, theirs in {
            "qkv": ["attention.self.query", "attention.self.key", "attention.self.value"],
            "attended": ["attention.output.dense"],
            "attended_norm": ["attention.output.LayerNorm"],
            "up": ["intermediate.dense"],
            "down": ["output.dense"],
            "down_norm": ["output.LayerNorm"],
        }.items():
            modules[f"layers.{layer}.{ours}"] = [f"encoder.layer.{layer}.{part}" for part in theirs]
    state = {
        f"{ours}.{kind}": torch.cat([source[f"{part}.{kind}"] for part in theirs])
        for ours, theirs in modules.items()
        for kind in ("weight", "bias")
    }
    state["pieces.weight"] = source["embeddings.word_embeddings.weight"][kept]
    state["positions.weight"] = (
        source["embeddings.position_embeddings.weight"][:WINDOW]
        + source["embeddings.token_type_embeddings.weight"][0]
    )
    bert.load_state_dict(state)
    if adapters:
        bert.adapt(_identity(name, folder / files[2]))
    return bert


def _identity(name: str, weights: Path) -> dict[str, str]:
    """The Hub's cache names a folder after its revision."""
    with weights.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256").hexdigest()
    return {
        "encoder": Path(name).name if Path(name).is_dir() else name,
        "encoder_revision": "main" if Path(name).is_dir() else weights.parent.name,
        "encoder_sha256": digest,
        "encoder_bytes": str(weights.stat().st_size),
    }
