"""What a caller can ask to have parsed. The fields are those of the JSON input."""

from collections.abc import Iterable, Sequence
from ctypes import Array, byref, c_char_p, c_size_t, c_uint32, sizeof
from dataclasses import KW_ONLY, dataclass
from operator import index

from ._native import Handle, TargetOptions, c_string, library, uint32

_NO_LEXICON = 1


def _indices(words: Iterable[int]) -> tuple[int, ...]:
    return tuple(uint32(index(word), "a word's index") for word in words)


def _check_strings(*values: object) -> None:
    for value in values:
        if not isinstance(value, str):
            raise TypeError(f"expected str, not {type(value).__name__}")


@dataclass(frozen=True)
class Target:
    """Words that the caller knows to evoke a frame. They need not be adjacent.

    `lexical_unit`, such as "turn off.v", is otherwise looked up. With `lexicon=False` all frames
    compete. With a `frame`, only its elements are found.
    """

    target: Sequence[int]
    _: KW_ONLY
    lexical_unit: str | None = None
    lexicon: bool = True
    frame: str | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "target", _indices(self.target))
        for name in (self.lexical_unit, self.frame):
            c_string(name)


@dataclass(frozen=True, kw_only=True)
class Input:
    """One of `text` (prose), `sentence` (exactly one) and `words` (one sentence, kept exactly).

    With `words`, `predicates` and `targets` replace detection, and come back one for one.
    """

    text: str | None = None
    sentence: str | None = None
    words: Sequence[str] | None = None
    predicates: Sequence[int] | None = None
    targets: Sequence[Target] | None = None

    def __post_init__(self) -> None:
        texts = [it for it in (self.text, self.sentence) if it is not None]
        if len(texts) + (self.words is not None) != 1:
            raise TypeError("an Input needs exactly one of text, sentence and words")
        _check_strings(*texts)
        if isinstance(self.words, str):
            raise TypeError("words must be a sequence of strings, not one string")
        if self.words is not None:
            object.__setattr__(self, "words", tuple(self.words))
            _check_strings(*self.words)
        if self.predicates is not None:
            object.__setattr__(self, "predicates", _indices(self.predicates))
        if self.targets is not None:
            object.__setattr__(self, "targets", tuple(self.targets))
            if not all(isinstance(target, Target) for target in self.targets):
                raise TypeError("targets must be a sequence of Target")


def utf8(text: str) -> bytes:
    """A lone surrogate goes through, so that the engine refuses its record and no other."""
    return text.encode(errors="surrogatepass")


def _array(words: Sequence[int]) -> tuple[Array[c_uint32], int]:
    return (c_uint32 * len(words))(*words), len(words)


class Batch(Handle):
    def __init__(self) -> None:
        super().__init__(library.framelet_batch_new, library.framelet_batch_free)
        self.bytes = 0

    def add(self, item: str | Input) -> None:
        if isinstance(item, str):
            library.framelet_batch_add_text(self, *self._text(item))
            return
        if item.words is not None:
            words = [self._text(word)[0] for word in item.words]
            count = len(words)
            arrays = (c_char_p * count)(*words), (c_size_t * count)(*map(len, words))
            library.framelet_batch_add_words(self, *arrays, count)
        elif item.sentence is not None:
            library.framelet_batch_add_sentence(self, *self._text(item.sentence))
        else:
            self.add(item.text or "")
        if item.predicates is not None:
            library.framelet_batch_set_predicates(self, *_array(item.predicates))
        if item.targets is not None:
            library.framelet_batch_clear_targets(self)
            for it in item.targets:
                names = c_string(it.lexical_unit), c_string(it.frame)
                flags = 0 if it.lexicon else _NO_LEXICON
                options = TargetOptions(sizeof(TargetOptions), flags, *names)
                library.framelet_batch_add_target(self, *_array(it.target), byref(options))

    def _text(self, text: str) -> tuple[bytes, int]:
        encoded = utf8(text)
        self.bytes += len(encoded)
        return encoded, len(encoded)
