"""The C library: its errors, types, devices and contexts."""

import os
import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import count, takewhile
from pathlib import Path
from typing import Any

from ._abi import ffi as ffi

lib = ffi.dlopen(str(Path(__file__).with_name("libtopsel_python.so")))


class Error(RuntimeError):
    """A device is missing, out of memory, or has failed."""


def text(pointer: Any) -> str:
    return str(ffi.string(pointer), errors="replace")


def c_string(value: str, name: str) -> Any:
    if not isinstance(value, str):
        raise TypeError(f"{name} must be a str, not {type(value).__name__}")
    if "\0" in value:
        raise ValueError(f"{name} has a zero character")
    return ffi.new("char[]", value.encode())


def entries(entry_at: Callable[[int], Any]) -> Iterator[Any]:
    """All of a list that the library gives by index, and ends with NULL."""
    return takewhile(bool, map(entry_at, count()))


def check(status: int) -> None:
    if status:
        mistakes = (lib.TOPSEL_ERROR_ARGUMENT, lib.TOPSEL_ERROR_UNSUPPORTED, lib.TOPSEL_ERROR_LIMIT)
        raise (ValueError if status in mistakes else Error)(text(lib.topsel_last_error()))


def new(struct: str, **fields: Any) -> Any:
    """An option or argument struct, with its defaults and then these fields."""
    value = ffi.new(f"topsel_{struct} *")
    getattr(lib, f"topsel_{struct}_init")(value)
    for name, field in fields.items():
        setattr(value, name, field)
    return value


TYPES: dict[str, int] = {
    "bool": lib.TOPSEL_U8,
    "bfloat16": lib.TOPSEL_BF16,
    **{f"float{bits}": getattr(lib, f"TOPSEL_F{bits}") for bits in (16, 32, 64)},
    **{f"int{bits}": getattr(lib, f"TOPSEL_I{bits}") for bits in (8, 16, 32, 64)},
    **{f"uint{bits}": getattr(lib, f"TOPSEL_U{bits}") for bits in (8, 16, 32, 64)},
}


class Process:
    """Drivers do not survive a fork: a child that used its parent's would hang."""

    opened_driver = False
    forked = False

    @classmethod
    def use_driver(cls) -> None:
        if cls.forked:
            raise Error(
                "topsel's device was opened before this process forked, and cannot be used here; "
                "start workers with the 'spawn' method"
            )
        cls.opened_driver = True


_contexts: dict[str | None, Any] = {}
_opening = threading.Lock()


def _after_fork() -> None:
    Process.forked = Process.opened_driver


os.register_at_fork(after_in_child=_after_fork)


def context_of(device: str | None) -> Any:
    """One for each device, never closed: captured graphs may use its kernels at any time."""
    Process.use_driver()
    name = ffi.NULL if device is None else c_string(device, "device")
    with _opening:
        if device not in _contexts:
            made = ffi.new("topsel_context **")
            check(lib.topsel_context_create(new("context_options", device=name), made))
            _contexts[device] = made[0]
        return _contexts[device]


@dataclass(frozen=True)
class Device:
    id: str
    """Such as "cuda:0" or "opencl:1": what `device=` takes."""
    name: str
    is_gpu: bool
    compute_units: int
    local_memory: int
    """Bytes for one work-group."""


def devices() -> list[Device]:
    """The usable devices, CUDA's first."""
    Process.use_driver()
    return [
        Device(text(each.id), text(each.name), each.is_gpu, each.compute_units, each.local_memory)
        for each in entries(lib.topsel_device_at)
    ]


def version() -> str:
    return text(lib.topsel_version())
