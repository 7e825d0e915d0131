"""Reads what `export --delta` wrote, so that its adapters can go on learning."""

from pathlib import Path

import torch
from torch import Tensor, nn

from .adapters import SCALE, Adapted
from .bert import Bert, pretrained
from .data import DataError
from .stored import StoredModel, read


def is_delta(path: Path) -> bool:
    return "encoder_sha256" in read(path)[0]


class Delta(StoredModel):
    def __init__(self, path: Path) -> None:
        self._path = path
        self._metadata, tensors = read(path)
        super().__init__(tensors)

    @torch.no_grad()
    def _encoder(self) -> Bert:
        encoder = pretrained(self._metadata["encoder"], adapters=True)
        if encoder.source["encoder_sha256"] != self._metadata["encoder_sha256"]:
            raise DataError(f"{self._path} was trained on another {self._metadata['encoder']}")
        for name, module in encoder.named_modules(prefix="encoder"):
            match module:
                case Adapted() if module.bias.requires_grad:
                    module.adapter_in.copy_(self._scaled(f"{name}.adapter_in"))
                    module.adapter_out.copy_(self._scaled(f"{name}.adapter_out") / SCALE)
                    module.bias.copy_(self._tensors[f"{name}.bias"])
                case nn.LayerNorm() if module.bias.requires_grad:
                    self._fill([(name, module)])
        return encoder

    def _scaled(self, name: str) -> Tensor:
        return self._tensors[name] * self._tensors[f"{name}.scales"][:, None]

    def _matrix(self, name: str) -> Tensor:
        return self._scaled(f"{name}.weight")

    def _table(self, name: str) -> Tensor:
        return self._scaled(f"{name}.rows")
