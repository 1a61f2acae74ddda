"""The case list. Targets are microseconds on an H100 with CUDA: half the best known peer's time,
or near the memory floor where that is higher."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from math import prod

import numpy as np

from .box_tables import (
    fresh_detection,
    fresh_preset,
    iou_matrices,
    presets,
    waited_presets,
    worst_cases,
)
from .boxes import Nms, Pillars, RotatedIou, Yolo
from .case import Case
from .keys import DTYPES, PATTERNS
from .ranking import Gather, TopK
from .scenes import any_size
from .sorting import Sort

# rows, n, k, dtype, then the targets for sorted and for unsorted results
LAST_AXIS = [
    (64, 6144, 768, "float32", 11.5, 5.5),
    (64, 20000, 768, "float32", 13.5, 8),
    (1, 131072, 50, "float32", 8, 6.4),
    (1, 2**20, 1000, "float32", 17, 10.3),
    (1, 2**24, 1024, "float32", 40, 33),
    (1, 2**27, 100, "float32", 190, 186),
    (64, 131072, 50, "float32", 20, 20),
    (256, 131072, 50, "bfloat16", 37, 37),
    (64, 65536, 2048, "float32", 28, 18),
    (1024, 16384, 100, "float32", 40, 33),
    (16384, 1024, 32, "float32", 43, 43),
    (65536, 256, 8, "float32", 45, 45),
    (16, 2**20, 65536, "float32", 170, 64),
]


def last_axis() -> Iterator[Case]:
    for rows, n, k, dtype, if_sorted, if_unsorted in LAST_AXIS:
        yield TopK((rows, n), k, dtype=dtype, target=if_sorted)
        yield TopK((rows, n), k, dtype=dtype, is_sorted=False, target=if_unsorted)


def other_axes() -> Iterator[Case]:
    yield TopK((32, 80, 8400), 5, 1, target=42)
    yield TopK((8, 150, 262144), 3, 1, "bfloat16", target=320)
    yield TopK((64, 1024, 256), 16, 1, target=64)
    yield TopK((4096, 4096), 64, 0, target=80)
    yield TopK((2**20, 16), 100, 0, target=60)


def sorts() -> Iterator[Case]:
    single = {1024: 5, 4096: 6.5, 16384: 14, 131072: 27, 2**20: 40, 2**24: 400, 2**27: 3400}
    yield from (Sort((1, n), target=target) for n, target in single.items())
    yield Sort((1, 2**24), "uint64", target=800)
    many = {(65536, 64): 45, (4096, 1024): 70, (64, 16384): 40, (16, 131072): 90}
    yield from (Sort(shape, target=target) for shape, target in many.items())


def suppressions() -> Iterator[Case]:
    upright = [
        (1000, 30, 1280, 15, 15),
        (5000, 100, 1280, 45, 35),
        (20000, 300, 1280, 170, 170),
        (100000, 3000, 8000, 900, 500),
    ]
    for n, objects, extent, plain, by_class in upright:
        yield Nms(n, objects, extent=extent, target=plain)
        yield Nms(n, objects, by_class=True, extent=extent, target=by_class)
    for n, objects, target in [(1000, 40, 25), (4096, 100, 70), (20000, 400, 350)]:
        yield Nms(n, objects, rotated=True, target=target)


def detections() -> Iterator[Case]:
    yield Yolo(1, 300, 20, target=14)
    yield Yolo(1, 3000, 100, target=40)
    yield Yolo(16, 1000, 50, target=40)
    yield Pillars(216, 248, 40, target=25)
    yield Pillars(468, 468, 150, target=55)


def awkward_keys() -> Iterator[Case]:
    shapes = [
        ((64, 6144), 768),
        ((1, 131072), 50),
        ((1, 2**24), 1024),
        ((64, 131072), 50),
        ((16384, 1024), 32),
    ]
    for usual in (*(TopK(shape, k) for shape, k in shapes), TopK((4096, 4096), 64, 0)):
        yield usual
        yield from (replace(usual, pattern=pattern, baseline=usual) for pattern in PATTERNS)


def awkward_sorts() -> Iterator[Case]:
    for shape in (1, 4096), (1, 2**20), (1, 2**24), (4096, 1024), (64, 16384):
        usual = Sort(shape)
        yield usual
        yield from (replace(usual, pattern=pattern, baseline=usual) for pattern in PATTERNS)


def loose_plans() -> Iterator[Case]:
    """Runs at a tenth of their plans' rows, or of their length."""
    sizes = [(64, 6144, 768), (1, 131072, 50), (1, 2**20, 1000), (64, 16384, 100), (4096, 1024, 32)]
    for rows, n, k in sizes:
        usual = TopK((rows, n), k)
        yield usual
        for bounds in (10 * rows, n), (rows, 10 * n):
            yield replace(usual, bounds=bounds, baseline=usual, allowance=1.5)


def gathers() -> Iterator[Case]:
    yield from (Gather(64, 6144, 768, row_bytes) for row_bytes in (720, 20))


def on_a_cpu() -> Iterator[Case]:
    """The first tables' cases from 131072 elements, up to what takes a CPU a moment."""
    for case in *last_axis(), *other_axes(), *sorts():
        assert isinstance(case, TopK | Sort)
        if 2**17 <= prod(case.shape) <= 2**24 and "unsorted" not in case.name:
            yield case
    yield from (Nms(40000, 600, by_class) for by_class in (False, True))


def fresh_shape(rng: np.random.Generator, most: int) -> tuple[int, int]:
    rows = 1 if rng.random() < 0.2 else any_size(rng, 1, min(10**6, most // 4))
    return rows, any_size(rng, max(3, 4096 // rows), most // rows) | 1


def fresh_topk(rng: np.random.Generator, most: int) -> Case:
    rows, n = fresh_shape(rng, most)
    dtype = str(rng.choice(DTYPES)) if rng.random() < 0.7 else "float32"
    pattern = str(rng.choice(PATTERNS)) if dtype == "float32" and rng.random() < 0.3 else "normal"
    inner = any_size(rng, 2, rows) if rng.random() < 0.25 and rows > 1 else 0
    shape, axis = ((rows // inner, n, inner), 1) if inner else ((rows, n), -1)
    return TopK(shape, any_size(rng, 1, min(n, 2**17)), axis, dtype, pattern, rng.random() < 0.7)


def fresh_sort(rng: np.random.Generator, most: int) -> Case:
    rows, n = fresh_shape(rng, most)
    dtype = str(rng.choice(DTYPES)) if rng.random() < 0.7 else "float32"
    if rows > 2 and rng.random() < 0.4:
        return Sort((1, rows * n), dtype, segments=rows, lopsided=rng.random() < 0.5)
    return Sort((rows, n), dtype)


def fresh_nms(rng: np.random.Generator, most: int) -> Case:
    n = any_size(rng, 50, min(30000, most // 100))
    objects, kind = any_size(rng, 1, n // 5), rng.random()
    return Nms(n, objects, by_class=kind < 0.4, rotated=kind > 0.8)


def fresh_gather(rng: np.random.Generator, most: int) -> Case:
    row_bytes = any_size(rng, 1, 1024) * int(rng.choice([1, 4]))
    batch = any_size(rng, 1, min(256, most // row_bytes // 4))
    rows = any_size(rng, 4, most // row_bytes // batch)
    return Gather(batch, rows, any_size(rng, rows // 100 + 1, rows), row_bytes)


def fresh_iou(rng: np.random.Generator, most: int) -> Case:
    n = any_size(rng, 10, int(most**0.5))
    return RotatedIou(n, any_size(rng, 1, n))


TABLES: dict[str, Callable[[], Iterator[Case]]] = {
    "A": last_axis,
    "B": other_axes,
    "C": sorts,
    "D": suppressions,
    "E": detections,
    "keys": awkward_keys,
    "sort-keys": awkward_sorts,
    "loose": loose_plans,
    "gather": gathers,
    "presets": presets,
    "wall": waited_presets,
    "iou": iou_matrices,
    "worst": worst_cases,
    "cpu": on_a_cpu,
}
FRESH: dict[str, Callable[[np.random.Generator, int], Case]] = {
    "fresh-topk": fresh_topk,
    "fresh-sort": fresh_sort,
    "fresh-nms": fresh_nms,
    "fresh-detect": fresh_detection,
    "fresh-preset": fresh_preset,
    "fresh-gather": fresh_gather,
    "fresh-iou": fresh_iou,
}
