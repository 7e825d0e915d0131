"""Distillation: a better model's analysis stands in for the annotation that a corpus lacks."""

from dataclasses import dataclass, replace
from pathlib import Path

from .completion import complete
from .data import DataError, Sentence
from .engine import Engine
from .lexicon import Lexicon
from .packed import PackedModel


@dataclass(frozen=True)
class Teacher:
    engine: Engine
    model: Path

    def check(self, pupil: Lexicon) -> None:
        if PackedModel(self.model).lexicon().labels() != pupil.labels():
            raise DataError(f"{self.model} can only teach a model with the same labels")

    def annotate(self, sentences: list[Sentence]) -> list[Sentence]:
        """Each sentence without a tree gains tags, lemmas, a tree and propositions."""
        guesses = iter(self.engine.parse(self.model, [it for it in sentences if not it.has_tree]))
        return [it if it.has_tree else _taught(it, next(guesses)) for it in sentences]


def _taught(given: Sentence, guessed: Sentence) -> Sentence:
    return replace(complete(given, guessed), frames=given.frames, meta=given.meta)
