"""The parser: one model, and a session for each call that is running."""

import os
from collections.abc import Callable, Iterable, Iterator
from ctypes import byref, c_size_t, sizeof
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal, TypeVar, get_args

from . import _calls
from ._document import Document, Error
from ._input import Batch, Input, utf8
from ._native import Handle, ModelOptions, Session, SessionOptions, c_string, library, uint32

Layer = Literal["syntax", "propbank", "framenet"]
LabelSet = Literal["upos", "deprels", "roles", "rolesets", "frames", "lexical_units"]
_Parser = TypeVar("_Parser", bound="Parser")
_Source = TypeVar("_Source")
_Call = Callable[[int, _Source, int], list[Document]]

_VERIFY, _IN_MEMORY = 1, 2
_OFFSETS_CHARS = 2
# `pipe` sends a batch once it has this much text, so that memory stays flat and Ctrl-C is heard.
_BATCH_BYTES = 1 << 16


def _choice(name: str, names: Any, what: str) -> int:
    if name not in get_args(names):
        raise ValueError(f"unknown {what} {name!r}: choose from {', '.join(get_args(names))}")
    return get_args(names).index(name)


class CancelToken:
    """Lets any thread stop the calls that were given it. Once cancelled, it stays so."""

    def __init__(self) -> None:
        self._handle = Handle(library.framelet_cancel_token_new, library.framelet_cancel_token_free)

    def cancel(self) -> None:
        """Makes the calls raise `Error` with the code "cancelled"."""
        library.framelet_cancel_token_cancel(self._handle)


@dataclass(frozen=True)
class ModelInfo:
    """What a model is, and where it runs. `kernels` is empty on a GPU."""

    name: str
    version: str
    license: str
    device: str
    kernels: str


class _Sessions:
    """A model with its idle sessions."""

    def __init__(self, model: Handle, options: SessionOptions):
        self.model, self._options = model, options
        self.idle = [Session(model, options)]

    def take(self) -> Session:
        try:
            while (session := self.idle.pop()).pid != os.getpid():
                pass
        except IndexError:
            return Session(self.model, self._options)
        return session


class Parser:
    """Parses English text. Threads can share it, and it survives a fork or pickling.

    Args:
        model: The path of a model file. The default is the built-in model.
        device: "cpu", "cuda", "cuda:N", or "auto" for the first GPU if it works.
        layers: What to report. Syntax always is.
        alternatives: How many of the next best readings and frames to list.
        threads: Threads for each call, the caller's included.
        kernels: Forces an instruction set, such as "avx2".
        verify: Checks the model's checksum.
        in_memory: Copies the model's file instead of mapping it.
    """

    info: ModelInfo

    def __init__(
        self,
        model: str | os.PathLike[str] | None = None,
        *,
        device: str = "cpu",
        layers: Layer | Iterable[Layer] = ("syntax", "propbank", "framenet"),
        alternatives: int = 0,
        threads: int = 1,
        kernels: str = "auto",
        verify: bool = False,
        in_memory: bool = False,
    ):
        layers = (layers,) if isinstance(layers, str) else tuple(layers)
        self._reopen = partial(
            type(self),
            model,
            device=device,
            layers=layers,
            alternatives=alternatives,
            threads=threads,
            kernels=kernels,
            verify=verify,
            in_memory=in_memory,
        )
        session_options = SessionOptions(
            struct_size=sizeof(SessionOptions),
            threads=uint32(threads, "threads"),
            layers=sum({1 << _choice(layer, Layer, "layer") for layer in ("syntax", *layers)}),
            offsets=_OFFSETS_CHARS,
            alternatives=uint32(alternatives, "alternatives"),
        )
        flags = (_VERIFY if verify else 0) | (_IN_MEMORY if in_memory else 0)
        options = ModelOptions(sizeof(ModelOptions), flags, c_string(device), c_string(kernels))
        path = None if model is None else c_string(os.fsencode(model))
        opened = Handle(
            library.framelet_model_open, library.framelet_model_free, path, byref(options)
        )
        self._sessions: _Sessions | None = _Sessions(opened, session_options)
        getters = (getattr(library, f"framelet_model_{it}") for it in ModelInfo.__match_args__)
        self.info = ModelInfo(*(get(opened).decode() for get in getters))

    def parse(self, text: str | Input, *, cancel: CancelToken | None = None) -> Document:
        """Parses prose of any number of sentences, or an `Input`. A bad one raises `Error`."""
        if isinstance(text, str):
            [document] = self._run(_calls.parse, utf8(text), cancel)
        elif isinstance(text, Input):
            batch = Batch()
            batch.add(text)
            [document] = self._run(_calls.parse_batch, batch.address, cancel)
        else:
            raise TypeError(f"expected str or Input, not {type(text).__name__}")
        if document.error:
            raise document.error
        return document

    def pipe(
        self,
        texts: Iterable[str | Input | None],
        *,
        batch_size: int = 32,
        cancel: CancelToken | None = None,
    ) -> Iterator[Document]:
        """Streams a document for each item, in order, reading at most one batch ahead.

        A bad item, be it None or NaN, gives a document with an `error`, and the rest go on.
        """
        if isinstance(texts, str):
            raise TypeError("pipe takes many texts: for one, call parse")
        if batch_size < 1:
            raise ValueError(f"batch_size cannot be {batch_size}")
        return self._stream(iter(texts), batch_size, cancel)

    def labels(self, kind: LabelSet) -> list[str]:
        """Every label of one kind that the model can give."""
        model, count = self._open().model, c_size_t()
        labels = library.framelet_model_labels(model, _choice(kind, LabelSet, "kind"), byref(count))
        return [label.decode() for label in labels[: count.value]]

    def warm_up(self) -> None:
        """Touches the weights and sizes the scratch space, so that the first real call is fast."""
        sessions = self._open()
        library.framelet_session_warm_up(session := sessions.take())
        sessions.idle.append(session)

    def close(self) -> None:
        """Frees the model, once the calls that are running have returned."""
        self._sessions = None

    def __enter__(self: _Parser) -> _Parser:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __reduce__(self) -> tuple["partial[Parser]", tuple[()]]:
        return self._reopen, ()

    def __repr__(self) -> str:
        where = f"on {self.info.device}" if self._sessions else "closed"
        return f"<Parser {self.info.name} {where}>"

    def _open(self) -> _Sessions:
        if (sessions := self._sessions) is None:
            raise ValueError("the parser is closed")
        return sessions

    def _run(
        self, call: _Call[_Source], source: _Source, cancel: CancelToken | None
    ) -> list[Document]:
        sessions, token = self._open(), 0 if cancel is None else cancel._handle.address
        session = sessions.take()
        documents = call(session.address, source, token)
        sessions.idle.append(session)
        return documents

    def _stream(
        self, items: Iterator[object], size: int, cancel: CancelToken | None
    ) -> Iterator[Document]:
        while True:
            batch, refusals = Batch(), list[Error | None]()
            for item in items:
                if isinstance(item, str | Input):
                    batch.add(item)
                    refusals.append(None)
                else:
                    cause = f"expected str or Input, not {type(item).__name__}"
                    refusals.append(Error("invalid_input", cause))
                if len(refusals) >= size or batch.bytes >= _BATCH_BYTES:
                    break
            if not refusals:
                return
            parsed = iter(self._run(_calls.parse_batch, batch.address, cancel))
            for refusal in refusals:
                document = Document("", [], refusal) if refusal else next(parsed)
                if document.error and document.error.code == "cancelled":
                    raise document.error
                yield document
