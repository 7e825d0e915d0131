"""Reads what `framelet pack` wrote."""

import zlib
from pathlib import Path

import torch
from torch import Tensor

from .bert import Bert
from .data import DataError
from .stored import StoredModel, read

FORMAT = "1"


class PackedModel(StoredModel):
    """A file in the layout of `docs/model-format.md`."""

    def __init__(self, path: Path) -> None:
        content = path.read_bytes()
        metadata, tensors = read(path)
        if metadata.get("format") != "framelet":
            raise DataError(f"{path} is not a model that `framelet pack` wrote")
        if (version := metadata.get("format_version")) != FORMAT:
            raise DataError(f"{path} has format {version}, and this trainer reads format {FORMAT}")
        data_start = 8 + int.from_bytes(content[:8], "little")
        header = content[:data_start].partition(b'"header_checksum":"')[2][8:]
        for key, covered in (("header_checksum", header), ("data_checksum", content[data_start:])):
            if metadata.get(key) != f"{zlib.crc32(covered):08x}":
                raise DataError(f"{path} is damaged: it does not match its {key}")
        super().__init__(tensors)
        self.licence = metadata["license"]

    def _encoder(self) -> Bert:
        layers, heads = self._tensors["encoder.shape"].tolist()
        inner, width = self._matrix("encoder.layers.0.up").shape
        encoder = Bert(self._strings("encoder.vocabulary.keys"), layers, width, inner, heads)
        self._fill(encoder.named_modules(prefix="encoder"))
        return encoder

    def _scaled(self, name: str, rows: Tensor) -> Tensor:
        is_int8 = rows.dtype == torch.int8
        return rows * self._tensors[f"{name}.scales"][:, None] if is_int8 else rows.float()

    def _matrix(self, name: str) -> Tensor:
        rows = self._tensors[f"{name}.panels"].transpose(1, 2).flatten(0, 1).flatten(1)
        return self._scaled(name, rows)[: len(self._tensors[f"{name}.bias"])]

    def _table(self, name: str) -> Tensor:
        return self._scaled(name, self._tensors[f"{name}.rows"])
