"""One encoder, and every head on it."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from . import forms
from .batch import Item, items
from .bert import Bert
from .data import Sentence
from .framenet import FrameNet, Target
from .layers import dropout, integers, padded
from .lexicon import Lexicon
from .propbank import PropBank
from .syntax import Syntax

PIECE_DROPOUT = 0.03


class Network(nn.Module):
    def __init__(self, encoder: Bert, lexicon: Lexicon) -> None:
        super().__init__()
        self.lexicon = lexicon
        self.encoder = encoder
        self.shapes = nn.Embedding(forms.SHAPES, encoder.width)
        self.word_norm = nn.LayerNorm(encoder.width)
        self.syntax = Syntax(encoder.width, lexicon)
        self.propbank = PropBank(encoder.width, lexicon)
        self.framenet = FrameNet(encoder, lexicon)
        nn.init.zeros_(self.shapes.weight)

    def pieces(self, sentence: Sentence) -> int:
        return 2 + sum(len(self.encoder.split(forms.fold(word.text))) for word in sentence.words)

    def words(self, batch: list[Item], bf16: bool = False) -> Tensor:
        """A row for each word: the mean of its pieces, plus its shape."""
        special = self.encoder.ids
        rows, owners = [], []
        for item in batch:
            splits = [self.encoder.split(form) for form in item.folded]
            rows.append(
                [special["[CLS]"], *(piece for its in splits for piece in its), special["[SEP]"]]
            )
            owners.append(
                [-1, *(item.first + word for word, its in enumerate(splits) for _ in its), -1]
            )
        ids, owner = padded(rows, -1, torch.long), padded(owners, -1, torch.long)
        present, owned = ids >= 0, owner >= 0
        if self.training:
            ids = ids.masked_fill(
                owned & (torch.rand(ids.shape) < PIECE_DROPOUT), special["[MASK]"]
            )
        with torch.autocast("cpu", torch.bfloat16, enabled=bf16):
            pieces = self.encoder.forward(ids.clamp(min=0), present).float()[owned]
        counts = owner[owned].bincount()
        means = (
            pieces.new_zeros(len(counts), pieces.shape[1]).index_add(0, owner[owned], pieces)
            / counts[:, None]
        )
        shapes = integers([forms.shape(word.text) for item in batch for word in item.gold.words])
        return dropout(self.word_norm(means + self.shapes(shapes)), 0.1, self.training)

    def targets(self, words: Tensor, marked: list[tuple[Item, Sequence[int]]]) -> list[Target]:
        """Gives each verb among the targets its predicted arguments."""
        targets = [Target(item, its) for item, its in marked]
        verbs = [target for target in targets if target.is_verb]
        found = self.propbank.arguments(words, [(verb.item, verb.head) for verb in verbs])
        for verb, arguments in zip(verbs, found, strict=True):
            verb.arguments = arguments
        return targets

    def losses(self, sentences: list[Sentence], bf16: bool = False) -> dict[str, Tensor]:
        """Each task's summed loss. Later heads learn on what earlier ones predict."""
        batch = items(sentences)
        words = self.words(batch, bf16)
        scores = self.syntax.forward(words, batch)
        self.syntax.analyse(words, batch, scores)
        losses = self.syntax.losses(words, batch, scores) | self.propbank.losses(words, batch)
        if marked := [(item, frame) for item in batch for frame in item.gold.frames or ()]:
            frames = [frame for _, frame in marked]
            targets = self.targets(words, [(item, frame.target) for item, frame in marked])
            losses["targets"] = self.framenet.target_loss(words, batch)
            losses["frames"] = self.framenet.frame_loss(words, targets, frames)
            if full := [at for at, frame in enumerate(frames) if frame.elements is not None]:
                losses["elements"] = self.framenet.element_loss(
                    words, [targets[at] for at in full], [frames[at] for at in full]
                )
        if unmarked := self.framenet.unmarked(batch):
            targets = self.targets(words, [(item, [word]) for item, word, _ in unmarked])
            losses["units"] = self.framenet.unit_loss(words, targets, [it[2] for it in unmarked])
        return losses
