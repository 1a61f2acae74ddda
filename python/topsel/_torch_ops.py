"""The calls as torch operators, for autograd and torch.compile."""

from typing import Any

import torch
from torch import Tensor

from . import _calls, _detector, _head
from ._dispatch import run
from ._layout import Layout, dtype_name
from ._plans import Call

untraced_run = torch.compiler.disable(run)  # type: ignore[no-untyped-call]
"""For a result whose shape depends on the data: torch.compile breaks its graph there."""


def beside(first: Tensor, array: Any) -> Any:
    """An input that has no gradient, as a tensor."""
    if array is None:
        return None
    return array.detach() if isinstance(array, Tensor) else torch.tensor(array, device=first.device)


@torch.library.custom_op("topsel::topk", mutates_args=())
def topk(
    x: Tensor,
    lengths: Tensor | None,
    ties: Tensor | None,
    k: int,
    axis: int,
    largest: bool,
    is_sorted: bool,
    device: str | None,
) -> tuple[Tensor, Tensor]:
    values, indices = run(_calls.topk, (x, lengths, ties), (k, axis, largest, is_sorted), device)
    return values, indices


@topk.register_fake
def _(x: Tensor, lengths: Any, ties: Any, k: int, axis: int, *_: Any) -> tuple[Tensor, Tensor]:
    shape = list(x.shape)
    shape[axis] = k
    return x.new_empty(shape), x.new_empty(shape, dtype=torch.int64)


def checked_topk(x: Tensor, lengths: Any, ties: Any, *options: Any) -> Any:
    if ties is not None and x.requires_grad and torch.is_grad_enabled():
        raise ValueError("topk with indices= has no gradient; pass x.detach()")
    return topk(x, beside(x, lengths), beside(x, ties), *options)


@torch.library.custom_op("topsel::sort", mutates_args=())
def sort(
    keys: Tensor, offsets: Tensor | None, axis: int, descending: bool, device: str | None
) -> tuple[Tensor, Tensor]:
    values, indices = run(_calls.sort, (keys, None, offsets), (axis, descending), device)
    return values, indices


@sort.register_fake
def _(keys: Tensor, *_: Any) -> tuple[Tensor, Tensor]:
    return keys.new_empty(keys.shape), keys.new_empty(keys.shape, dtype=torch.int64)


def sort_with(keys: Any, values: Any, offsets: Any, axis: int, *options: Any) -> Any:
    """Values follow by torch's own gather, which has their gradient."""
    keys = keys if isinstance(keys, Tensor) else beside(values, keys)
    ordered, indices = sort(keys, beside(keys, offsets), axis, *options)
    if values is None:
        return ordered, indices
    values = torch.as_tensor(values, device=keys.device)
    if values.shape != keys.shape:
        raise ValueError(
            f"values has shape {tuple(values.shape)}, but must have {tuple(keys.shape)}"
        )
    return ordered, values.gather(axis, indices)


def remember_selection(axis_place: int) -> Any:
    def remember(ctx: Any, inputs: Any, output: Any) -> None:
        ctx.shape, ctx.axis, ctx.others = inputs[0].shape, inputs[axis_place], len(inputs) - 1
        ctx.save_for_backward(output[1])

    return remember


def scatter_back(ctx: Any, gradient: Tensor, _: Any) -> tuple[Tensor | None, ...]:
    """Padding has index -1; it goes to an extra place at the front, which is then cut off."""
    shape = list(ctx.shape)
    shape[ctx.axis] += 1
    spread = gradient.new_zeros(shape).scatter(ctx.axis, ctx.saved_tensors[0] + 1, gradient)
    return spread.narrow(ctx.axis, 1, ctx.shape[ctx.axis]), *[None] * ctx.others


topk.register_autograd(scatter_back, setup_context=remember_selection(4))
sort.register_autograd(scatter_back, setup_context=remember_selection(2))


@torch.library.custom_op("topsel::gather", mutates_args=())
def gather(x: Tensor, indices: Tensor, device: str | None) -> Tensor:
    result: Tensor = run(_calls.gather, (x, indices), (), device)[0]
    return result


@gather.register_fake
def _(x: Tensor, indices: Tensor, device: str | None) -> Tensor:
    return x.new_empty(_calls.gathered_shape(x.shape, indices.shape))


def remember_gather(ctx: Any, inputs: Any, output: Any) -> None:
    ctx.shape = inputs[0].shape
    ctx.save_for_backward(inputs[1])


def add_back(ctx: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
    """An index out of range goes to an extra row at the end, which is then cut off."""
    indices = ctx.saved_tensors[0].to(gradient.device)
    lead = indices.dim()
    batch, n = (1, ctx.shape[0]) if lead == 1 else ctx.shape[:2]
    rows = indices + n * torch.arange(batch, device=indices.device).unsqueeze(1)
    rows = rows.where((indices >= 0) & (indices < n), batch * n)
    total = gradient.new_zeros((batch * n + 1, *ctx.shape[lead:]))
    total = total.index_add(0, rows.flatten(), gradient.flatten(0, lead - 1))
    return total[:-1].reshape(ctx.shape), None, None


gather.register_autograd(add_back, setup_context=remember_gather)


@torch.library.custom_op("topsel::nms", mutates_args=())
def nms(
    boxes: Tensor,
    scores: Tensor,
    labels: Tensor | None,
    lengths: Tensor | None,
    threshold: float,
    max_out: int | None,
    rotated: bool,
    device: str | None,
) -> tuple[Tensor, Tensor]:
    arrays = (boxes, scores, labels, lengths)
    indices, count = run(_calls.nms, arrays, (threshold, max_out, rotated, True), device)
    return indices, count


@nms.register_fake
def _(boxes: Tensor, *rest: Any) -> tuple[Tensor, Tensor]:
    batch, max_out = boxes.shape[:-2], rest[4]
    indices = boxes.new_empty(
        (*batch, boxes.shape[-2] if max_out is None else max_out), dtype=torch.int64
    )
    return indices, boxes.new_empty(batch, dtype=torch.int32)


@torch.library.custom_op("topsel::iou", mutates_args=())
def iou(a: Tensor, b: Tensor, device: str | None) -> Tensor:
    result: Tensor = run(_calls.iou, (a, b), (), device)[0]
    return result


@iou.register_fake
def _(a: Tensor, b: Tensor, device: str | None) -> Tensor:
    return a.new_empty((a.shape[0], b.shape[0]), dtype=torch.float32)


@torch.library.custom_op("topsel::detect", mutates_args=())
def detect(tensors: list[Tensor], names: str, recipe: str, device: str | None) -> list[Tensor]:
    return _detector.detect(tensors, names.split(), recipe, device)


@detect.register_fake
def _(tensors: list[Tensor], names: str, recipe: str, device: str | None) -> list[Tensor]:
    layouts = [Layout.dense(dtype_name(t.dtype), [int(size) for size in t.shape]) for t in tensors]
    call = Call("detect")
    _head.describe(call, layouts, names.split(), *_detector.parse(recipe))
    first = next((tensor for tensor in tensors if tensor.is_cuda), tensors[0])
    return [first.new_empty(o.shape, dtype=getattr(torch, o.dtype)) for o in call.outputs]
