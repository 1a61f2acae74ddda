"""From a preset, its overrides and its tensors' layouts to a planned detection."""

from collections.abc import Sequence
from itertools import count
from operator import index
from typing import Any

from ._calls import in_range
from ._library import c_string, check, ffi, lib, new, text
from ._plans import Call, Layout

Options = tuple[tuple[str, Any], ...]

# The head's field for each option, with the prefix of its enum's names if it has one.
HEAD_FIELDS = {
    "score_threshold": ("threshold", ""),
    "inclusive": ("inclusive", ""),
    "activation": ("activation", "ACTIVATION"),
    "mode": ("mode", "MODE"),
    "ignore": ("ignore", ""),
    "weights": ("weights", ""),
    "clamp": ("clamp", ""),
    "yaw_map": ("yaw_map", ""),
    "pre_nms_max": ("pre_nms_max", ""),
    "max_out": ("max_out", ""),
    "clip": ("clip", "CLIP"),
    "z_out": ("z_out", "Z"),
}
STAGE_FIELDS = {
    "iou_threshold": ("overlap", ""),
    "metric": ("metric", "METRIC"),
    "scope": ("scope", "SCOPE"),
    "pixel_offset": ("pixel_offset", ""),
}
# What None means, where it is allowed.
NO_LIMIT = {"score_threshold": float("-inf"), "ignore": -1, "pre_nms_max": lib.TOPSEL_UNLIMITED}


def enum_value(prefix: str, name: str, value: Any) -> int:
    start = f"TOPSEL_{prefix}_"
    choices = {
        n.removeprefix(start).lower(): getattr(lib, n) for n in dir(lib) if n.startswith(start)
    }
    if value not in choices:
        raise ValueError(f"{name} is {value!r}, not one of {', '.join(choices)}")
    return int(choices[value])


def set_option(head: Any, name: str, value: Any) -> None:
    if name == "classes":
        head.segments[0].classes = in_range(
            index(value), name, 1, head.segments[0].classes or 2**24
        )
        return
    if name == "iou_threshold" and value is None:
        head.stage_count = 0
        return
    if name not in HEAD_FIELDS | STAGE_FIELDS:
        raise TypeError(f"Detector has no option {name!r}")
    target = head if name in HEAD_FIELDS else head.stages[0]
    field, prefix = (HEAD_FIELDS | STAGE_FIELDS)[name]
    value = enum_value(prefix, name, value) if prefix else value
    if isinstance(getattr(target, field), ffi.CData) and len(value) != len(getattr(target, field)):
        raise ValueError(f"{name} must have {len(getattr(target, field))} numbers")
    try:
        setattr(target, field, NO_LIMIT.get(name) if value is None else value)
    except (TypeError, OverflowError) as error:
        kind = TypeError if isinstance(error, TypeError) else ValueError
        raise kind(f"{name} cannot be {value!r}") from error


def make_head(preset: str, options: Options, tensors: Any = ffi.NULL, tensor_count: int = 0) -> Any:
    head = new("head")
    check(lib.topsel_head_preset(head, c_string(preset, "preset"), tensors, tensor_count))
    for name, value in options:
        if name != "quantisation":
            set_option(head, name, value)
    if head.max_out == lib.TOPSEL_UNLIMITED:
        raise ValueError(f"preset {preset} has no default for max_out; give one")
    in_range(head.max_out, "max_out")
    head.index_type = lib.TOPSEL_I64
    return head


def tensor_names(preset: str) -> list[str]:
    names = []
    for place in count():
        tensor = lib.topsel_preset_tensor_at(preset.encode(), place)
        if not tensor:
            break
        names.append(text(tensor.name))
    return names


def describe(
    call: Call, layouts: Sequence[Layout], names: Sequence[str], preset: str, options: Options
) -> Any:
    """The head for these tensors. The call gets its buffers and its outputs' layouts."""
    quantisation = dict(dict(options).get("quantisation", ()))
    tensors = call.hold(ffi.new("topsel_head_tensor[]", len(names)))
    call.args.tensors = call.hold(ffi.new("topsel_buffer[]", len(names)))
    for place, (name, layout) in enumerate(zip(names, layouts, strict=True)):
        label = call.hold(c_string(name, "a tensor's name"))
        tensors[place] = (label, call.tensor(layout, name), *quantisation.get(name, (0, 0)))
        call.input_buffer(call.args.tensors[place], layout)
    head = make_head(preset, options, tensors, len(names))
    slots = (head.batch, head.max_out)
    call.output(call.args.boxes, Layout.dense("float32", (*slots, lib.topsel_head_box_width(head))))
    call.output(call.args.scores, Layout.dense("float32", slots))
    call.output(call.args.labels, Layout.dense("int32", slots))
    call.output(call.args.indices, Layout.dense("int64", slots))
    call.output(call.args.count, Layout.dense("int32", slots[:1]))
    call.output(call.args.passed, Layout.dense("int32", slots[:1]))
    return head


def detect(
    context: Any, layouts: Sequence[Layout], names: Sequence[str], preset: str, options: Options
) -> Call:
    call = Call("detect")
    return call.make_plan(context, describe(call, layouts, names, preset, options))
