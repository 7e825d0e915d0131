"""The C API, through ctypes, apart from the calls in _calls.c."""

import os
from collections.abc import Callable
from ctypes import CDLL, POINTER, Structure, byref, c_char_p, c_size_t, c_uint32, c_void_p
from pathlib import Path
from typing import Any

from ._document import Error

library = CDLL(str(Path(__file__).with_name("libframelet.so.1")))


class ModelOptions(Structure):
    _fields_ = (
        ("struct_size", c_uint32),
        ("flags", c_uint32),
        ("device", c_char_p),
        ("kernels", c_char_p),
    )


class SessionOptions(Structure):
    _fields_ = tuple(
        (name, c_uint32)
        for name in ("struct_size", "flags", "threads", "layers", "offsets", "alternatives")
    )


class TargetOptions(Structure):
    _fields_ = (
        ("struct_size", c_uint32),
        ("flags", c_uint32),
        ("lexical_unit", c_char_p),
        ("frame", c_char_p),
    )


class Handle:
    """Owns what `make` makes. A call holds a reference, so nothing is freed while it is in use."""

    def __init__(self, make: Callable[..., None], free: Callable[..., None], *arguments: Any):
        self._free = free
        self._as_parameter_ = c_void_p()
        make(*arguments, byref(self._as_parameter_))
        self.address = self._as_parameter_.value or 0

    def __del__(self) -> None:
        self._free(self._as_parameter_)


class Session(Handle):
    """A session's threads stay behind at a fork, so a child neither uses nor frees it."""

    def __init__(self, model: Handle, options: SessionOptions):
        self.pid = os.getpid()
        make, free = library.framelet_session_new, library.framelet_session_free
        super().__init__(make, free, model, byref(options))

    def __del__(self, getpid: Callable[[], int] = os.getpid) -> None:
        if self.pid == getpid():
            super().__del__()


def c_string(name: str | bytes | None) -> bytes | None:
    encoded = name.encode(errors="surrogatepass") if isinstance(name, str) else name
    if encoded is not None and b"\0" in encoded:
        raise ValueError(f"{name!r} holds NUL")
    return encoded


def uint32(value: int, name: str) -> int:
    """ctypes would wrap a value that does not fit."""
    if not 0 <= value < 1 << 32:
        raise ValueError(f"{name} cannot be {value}")
    return value


def _raise(failure: int | None, *_: object) -> None:
    if failure:
        message = library.framelet_error_message(failure).decode()
        code = library.framelet_code_name(library.framelet_error_code(failure)).decode()
        library.framelet_error_free(failure)
        raise Error(code, message)


def _declare(names: str, gives: Any, *parameters: Any) -> None:
    for name in names.split():
        function = getattr(library, f"framelet_{name}")
        function.argtypes = parameters
        function.restype = c_void_p if gives is Error else gives
        if gives is Error:
            function.errcheck = _raise


_pointer = c_void_p
_declare("version", c_char_p)
_declare("code_name", c_char_p, c_uint32)
_declare("error_code", c_uint32, _pointer)
_declare("error_message model_name model_version model_license", c_char_p, _pointer)
_declare("model_device model_kernels", c_char_p, _pointer)
_declare("error_free model_free session_free batch_free", None, _pointer)
_declare("cancel_token_cancel cancel_token_free", None, _pointer)
_declare("model_open session_new", Error, _pointer, _pointer, _pointer)
_declare("model_labels", POINTER(c_char_p), _pointer, c_uint32, _pointer)
_declare("session_warm_up cancel_token_new batch_new batch_clear_targets", Error, _pointer)
_declare("batch_add_text batch_add_sentence", Error, _pointer, _pointer, c_size_t)
_declare("batch_set_predicates", Error, _pointer, _pointer, c_size_t)
_declare("batch_add_words", Error, _pointer, _pointer, _pointer, c_size_t)
_declare("batch_add_target", Error, _pointer, _pointer, c_size_t, _pointer)
