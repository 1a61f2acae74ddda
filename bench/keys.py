"""Seeded keys."""

import os
from concurrent.futures import ThreadPoolExecutor
from math import prod
from typing import Any

import ml_dtypes
import numpy as np

PATTERNS = ("sorted", "reversed", "equal", "16 values", "half -inf", "narrow", "unaligned")
DTYPES = (
    *(f"{kind}int{bits}" for kind in ("", "u") for bits in (8, 16, 32, 64)),
    *("float16", "bfloat16", "float32", "float64"),
)


def fill(part: Any, rng: np.random.Generator) -> None:
    if part.dtype.kind in "iu":
        limits = np.iinfo(part.dtype)
        part[:] = rng.integers(limits.min, limits.max, part.size, part.dtype, endpoint=True)
    else:
        part[:] = rng.standard_normal(part.size, np.float64 if part.itemsize == 8 else np.float32)


def make_keys(shape: tuple[int, ...], dtype: str, pattern: str, seed: int, axis: int = -1) -> Any:
    """Normal for floats and uniform for integers, unless the pattern says otherwise."""
    keys = np.empty(prod(shape), ml_dtypes.bfloat16 if dtype == "bfloat16" else dtype)
    parts = np.array_split(keys, 16)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        list(pool.map(fill, parts, np.random.default_rng(seed).spawn(len(parts))))
    keys = keys.reshape(shape)
    if pattern in ("sorted", "reversed"):
        keys.sort(axis)
        return keys if pattern == "sorted" else np.flip(keys, axis).copy()
    if pattern == "equal":
        keys[...] = 1
    elif pattern == "16 values":
        keys[...] = np.random.default_rng(seed).integers(0, 16, shape, np.uint8)
    elif pattern == "half -inf":
        keys[np.random.default_rng(seed).integers(0, 2, shape, bool)] = -np.inf
    elif pattern == "narrow":
        keys[...] = 1 + keys * 2**-14
    return keys


def comparable(keys: Any) -> Any:
    """NumPy compares the 16-bit floats slowly."""
    return keys.astype(np.float32) if keys.dtype.name.endswith("float16") else keys


def describe(shape: tuple[int, ...], dtype: str, pattern: str) -> str:
    sizes = (f"2^{n.bit_length() - 1}" if n >= 2**20 and not n & (n - 1) else str(n) for n in shape)
    notes = [note for note in (dtype, pattern) if note not in ("float32", "normal")]
    return " ".join([" x ".join(sizes), *notes])
