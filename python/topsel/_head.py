"""From a preset, its overrides and its tensors' layouts to a planned detection."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from ._layout import Layout
from ._library import c_string, check, entries, ffi, lib, new, text
from ._options import Editor, Options
from ._plans import Call


def make_head(
    preset: str,
    options: Options,
    hold: Callable[[Any], Any],
    tensors: Any = ffi.NULL,
    tensor_count: int = 0,
) -> Any:
    """`hold` keeps alive the arrays that the head points at."""
    head = new("head")
    check(lib.topsel_head_preset(head, c_string(preset, "preset"), tensors, tensor_count))
    Editor(head, options, hold).apply()
    if head.max_out == lib.TOPSEL_UNLIMITED:
        raise ValueError(f"preset {preset} has no default for max_out; give one")
    if not (0 <= head.max_out < 2**31 or head.max_out == lib.TOPSEL_MAX_OUT_ALL):
        raise ValueError(f"max_out is {head.max_out}, outside [0, {2**31 - 1}]")
    head.index_type = lib.TOPSEL_I64
    return head


def tensors_of(preset: str) -> dict[str, Any]:
    tensors = entries(partial(lib.topsel_preset_tensor_at, preset.encode()))
    return {text(tensor.name): tensor for tensor in tensors}


def without_number(name: str) -> str:
    """The name that a level's or a task's tensor has in its preset."""
    stem, _, number = name.rpartition("_")
    return stem if number.isdigit() else name


def describe(
    call: Call, layouts: Sequence[Layout], names: Sequence[str], preset: str, options: Options
) -> Any:
    """The head for these tensors. The call gets its buffers and its outputs' layouts: those of
    every head, then any extras, then any triples and their total."""
    quantisation = dict(dict(options).get("quantisation", ()))
    tensors = call.hold(ffi.new("topsel_head_tensor[]", len(names)))
    call.args.tensors = call.hold(ffi.new("topsel_buffer[]", len(names)))
    for place, (name, layout) in enumerate(zip(names, layouts, strict=True)):
        label = call.hold(c_string(name, "a tensor's name"))
        numbers = quantisation.get(name, quantisation.get(without_number(name), (0, 0)))
        tensors[place] = (label, call.tensor(layout, name), *numbers)
        call.input_buffer(call.args.tensors[place], layout)
    head = make_head(preset, options, call.hold, tensors, len(names))
    max_out = ffi.new("int64_t *")
    check(lib.topsel_head_max_out(head, max_out))
    slots = (head.batch, max_out[0])
    call.output(call.args.boxes, Layout.dense("float32", (*slots, lib.topsel_head_box_width(head))))
    call.output(call.args.scores, Layout.dense("float32", slots))
    call.output(call.args.labels, Layout.dense("int32", slots))
    call.output(call.args.indices, Layout.dense("int64", slots))
    call.output(call.args.count, Layout.dense("int32", slots[:1]))
    call.output(call.args.passed, Layout.dense("int32", slots[:1]))
    for place, channels in enumerate(head.extra_channels):
        if channels:
            source = layouts[names.index(text(head.segments[0].extras[place].tensor))]
            call.output(call.args.extras[place], source.like((*slots, channels)))
    if head.layout == lib.TOPSEL_LAYOUT_TRIPLES:
        call.output(call.args.triples, Layout.dense("int64", (slots[0] * slots[1], 3)))
        call.output(call.args.total, Layout.dense("int64", ()))
    return head


def detect(
    context: Any, layouts: Sequence[Layout], names: Sequence[str], preset: str, options: Options
) -> Call:
    call = Call("detect")
    return call.make_plan(context, describe(call, layouts, names, preset, options))
