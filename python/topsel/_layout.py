"""Tensors without their memory."""

from collections.abc import Sequence
from math import prod
from typing import Any, NamedTuple

from ._library import TYPES, lib


def dtype_name(dtype: Any) -> str:
    """NumPy's name for any framework's dtype."""
    return str(dtype).removeprefix("torch.")


class Layout(NamedTuple):
    """Strides count elements."""

    dtype: str
    itemsize: int
    shape: tuple[int, ...]
    strides: tuple[int, ...]

    @classmethod
    def dense(cls, dtype: str, shape: Sequence[int], itemsize: int = 0) -> "Layout":
        strides = tuple(prod(shape[d + 1 :]) for d in range(len(shape)))
        return cls(dtype, itemsize or lib.topsel_type_size(TYPES[dtype]), tuple(shape), strides)

    def like(self, shape: Sequence[int]) -> "Layout":
        return Layout.dense(self.dtype, shape, self.itemsize)

    @property
    def span(self) -> int:
        """Bytes from the lowest element to the end of the highest."""
        reach = sum(
            (size - 1) * abs(step) for size, step in zip(self.shape, self.strides, strict=True)
        )
        return (reach + 1) * self.itemsize if all(self.shape) else 0

    @property
    def origin(self) -> int:
        """Bytes from the lowest element to element zero."""
        steps = zip(self.shape, self.strides, strict=True)
        return sum((size - 1) * -step for size, step in steps if step < 0 and size) * self.itemsize

    def type(self, name: str) -> int:
        if self.dtype not in TYPES:
            raise TypeError(f"{name} has dtype {self.dtype}, not a real number type")
        return TYPES[self.dtype]
