"""From layouts and options to planned calls, one builder for each operation."""

from collections.abc import Sequence
from typing import Any

from ._layout import Layout
from ._library import TYPES, ffi, lib, new
from ._plans import Call

Layouts = Sequence[Any]
"""A Layout for each input, or None for an optional one that is absent."""


def index_type(layout: Layout | None, name: str) -> int:
    """0 for an absent input. An empty list has no type of its own, so any will do for it."""
    if layout is None:
        return 0
    if layout.dtype in ("int32", "int64"):
        return TYPES[layout.dtype]
    if not layout.span:
        return TYPES["int32"]
    raise TypeError(f"{name} has dtype {layout.dtype}, not an integer type")


def require_shape(layout: Layout | None, name: str, shape: tuple[int, ...]) -> None:
    if layout is not None and layout.shape != shape:
        raise ValueError(f"{name} has shape {layout.shape}, but must have {shape}")


def in_range(value: int, name: str, least: int = 0, most: int = 2**31 - 1) -> int:
    if not least <= value <= most:
        raise ValueError(f"{name} is {value}, outside [{least}, {most}]")
    return value


def resolve_axis(layout: Layout, name: str, axis: int) -> int:
    rank = len(layout.shape)
    if not rank:
        raise ValueError(f"{name} must have at least one dimension")
    return in_range(axis, "axis", -rank, rank - 1) % rank


def topk(
    context: Any,
    layouts: Layouts,
    k: int,
    axis: int,
    largest: bool,
    is_sorted: bool,
    index: str = "int64",
) -> Call:
    x, lengths, ties = layouts
    axis = resolve_axis(x, "x", axis)
    before, after = x.shape[:axis], x.shape[axis + 1 :]
    require_shape(lengths, "lengths", before + after)
    require_shape(ties, "indices", x.shape)
    call = Call("topk")
    options = new(
        "topk_options",
        input=call.tensor(x, "x"),
        axis=axis,
        k=in_range(k, "k"),
        largest=largest,
        sorted=is_sorted,
        pad=lengths is not None or ties is not None,
        index_type=TYPES[index],
        input_index_type=index_type(ties, "indices"),
        length_type=index_type(lengths, "lengths") or lib.TOPSEL_I32,
    )
    call.input(call.args.input, x)
    call.input(call.args.lengths, lengths)
    call.input(call.args.input_indices, ties)
    call.output(call.args.values, x.like((*before, k, *after)))
    call.output(call.args.indices, Layout.dense(index, (*before, k, *after)))
    return call.make_plan(context, options)


def sort(context: Any, layouts: Layouts, axis: int, descending: bool) -> Call:
    keys, values, offsets = layouts
    require_shape(values, "values", keys.shape)
    if offsets is not None and (len(offsets.shape) != 1 or not offsets.shape[0]):
        raise ValueError(f"offsets has shape {offsets.shape}, but must have (segments + 1,)")
    call = Call("sort")
    options = new(
        "sort_options",
        keys=call.tensor(keys, "keys"),
        axis=resolve_axis(keys, "keys", axis),
        descending=descending,
        payload_size=0 if values is None else values.itemsize,
        segmented=offsets is not None,
        segments=0 if offsets is None else offsets.shape[0] - 1,
        index_type=lib.TOPSEL_I64,
        offset_type=index_type(offsets, "offsets") or lib.TOPSEL_I32,
    )
    call.input(call.args.keys, keys)
    call.input(call.args.payload, values)
    call.input(call.args.offsets, offsets)
    call.output(call.args.sorted_keys, keys.like(keys.shape))
    if values is None:
        call.output(call.args.indices, Layout.dense("int64", keys.shape))
    else:
        call.output(call.args.sorted_payload, values.like(keys.shape))
    return call.make_plan(context, options)


def gathered_shape(x: Sequence[int], indices: Sequence[int]) -> tuple[int, ...]:
    if len(indices) not in (1, 2) or len(x) < len(indices):
        raise ValueError(
            f"x has shape {tuple(x)} and indices {tuple(indices)}; they must be [batch, n, ...] "
            "and [batch, picks], or [n, ...] and [picks]"
        )
    return (*indices, *x[len(indices) :])


def with_batch(layout: Layout) -> Layout:
    return layout._replace(shape=(1, *layout.shape), strides=(0, *layout.strides))


def as_words(layout: Layout) -> Layout:
    """Any dtype as unsigned integers. A 16-byte element becomes a last axis of two."""
    if layout.itemsize <= 8:
        return layout._replace(dtype=f"uint{8 * layout.itemsize}")
    words = layout.itemsize // 8
    return Layout("uint64", 8, (*layout.shape, words), (*(s * words for s in layout.strides), 1))


def gather(context: Any, layouts: Layouts) -> Call:
    x, indices = layouts
    output = x.like(gathered_shape(x.shape, indices.shape))
    table, result = as_words(x), as_words(output)
    if len(indices.shape) == 1:
        table, result, indices = with_batch(table), with_batch(result), with_batch(indices)
    call = Call("gather")
    options = new(
        "gather_options",
        indices=call.tensor(indices, "indices", index_type(indices, "indices")),
        tables=call.hold(ffi.new("topsel_tensor *", call.tensor(table, "x"))),
        table_count=1,
    )
    call.args.tables = call.hold(ffi.new("topsel_data *"))
    call.args.outputs = call.hold(ffi.new("topsel_data *"))
    call.input(call.args.tables[0], table)
    call.input(call.args.indices, indices)
    call.output(call.args.outputs[0], result)
    call.outputs = [output]
    return call.make_plan(context, options)


def nms(
    context: Any,
    layouts: Layouts,
    threshold: float,
    max_out: int | None,
    rotated: bool,
    padded: bool,
) -> Call:
    boxes, scores, labels, lengths = layouts
    widths = (5, 7) if rotated else (4,)
    if len(boxes.shape) not in ((2, 3) if padded else (2,)) or boxes.shape[-1] not in widths:
        raise ValueError(
            f"boxes has shape {boxes.shape}, but must have (n, {' or '.join(map(str, widths))}); "
            "padded=True also takes a batch of those"
        )
    batch, n = boxes.shape[:-2], boxes.shape[-2]
    require_shape(scores, "scores", (*batch, n))
    require_shape(labels, "labels", (*batch, n))
    require_shape(lengths, "lengths", batch)
    slots = n if max_out is None else in_range(max_out if padded else min(max_out, n), "max_out")
    call = Call("nms")
    options = new(
        "nms_options",
        boxes=call.tensor(boxes, "boxes"),
        score_type=scores.type("scores"),
        max_out=slots,
        label_type=index_type(labels, "labels") or lib.TOPSEL_I32,
        length_type=index_type(lengths, "lengths") or lib.TOPSEL_I32,
        index_type=lib.TOPSEL_I64,
    )
    options.stage.overlap = threshold
    options.stage.metric = lib.TOPSEL_METRIC_ROTATED if rotated else lib.TOPSEL_METRIC_IOU
    options.stage.scope = lib.TOPSEL_SCOPE_ALL if labels is None else lib.TOPSEL_SCOPE_CLASS
    call.input(call.args.boxes, boxes)
    call.input(call.args.scores, scores)
    call.input(call.args.labels, labels)
    call.input(call.args.lengths, lengths)
    call.output(call.args.indices, Layout.dense("int64", (*batch, slots)))
    call.output(call.args.count, Layout.dense("int32", batch))
    return call.make_plan(context, options)


def iou(context: Any, layouts: Layouts) -> Call:
    a, b = layouts
    call = Call("iou")
    options = new("iou_options", a=call.tensor(a, "a"), b=call.tensor(b, "b"))
    call.input(call.args.a, a)
    call.input(call.args.b, b)
    call.output(call.args.iou, Layout.dense("float32", a.shape[:1] + b.shape[:1]))
    return call.make_plan(context, options)
