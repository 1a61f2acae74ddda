"""A Detector's options, as changes to the head that its preset gives."""

from collections.abc import Callable
from operator import index
from typing import Any

from ._calls import in_range
from ._library import check, ffi, lib

Options = tuple[tuple[str, Any], ...]
"""Names and values, with tuples in place of lists and mappings."""

# The prefix of each option's enum, where it has one.
HEAD_ENUMS = {
    "activation": "ACTIVATION",
    "mode": "MODE",
    "prior": "PRIOR",
    "coding": "CODING",
    "anchor_form": "ANCHOR",
    "step": "STEP",
    "yaw": "YAW",
    "direction": "DIRECTION",
    "pre_nms_scope": "SCOPE",
    "clip": "CLIP",
    "z_out": "Z",
    "layout": "LAYOUT",
}
STAGE_ENUMS = {"rule": "RULE", "metric": "METRIC", "scope": "SCOPE"}
HEAD_NUMBERS = {"inclusive", "ignore", "weights", "clamp", "direction_offset", "direction_limit"}
HEAD_NUMBERS |= {"yaw_map", "peak", "pre_nms_max", "max_out"}
STAGE_NUMBERS = {"pixel_offset", "reach", "sigma", "floor", "max_kept"}
STAGE_OPTIONS = {*STAGE_ENUMS, *STAGE_NUMBERS, "iou_threshold", "radius", "class_map"}
# The values that are not numbers.
WORDS = {
    ("ignore", None): -1,
    ("ignore", "last"): lib.TOPSEL_IGNORE_LAST,
    ("clamp", None): float("inf"),
    ("reach", None): float("inf"),
    ("pre_nms_max", None): lib.TOPSEL_UNLIMITED,
    ("max_kept", None): lib.TOPSEL_UNLIMITED,
    ("max_out", "all"): lib.TOPSEL_MAX_OUT_ALL,
}
# Options that others build on are applied first.
FIRST = ("mode", "classes", "input_size", "grid", "stages", "class_map")


def enum_value(prefix: str, name: str, value: Any) -> int:
    start = f"TOPSEL_{prefix}_"
    choices = {
        n.removeprefix(start).lower(): getattr(lib, n) for n in dir(lib) if n.startswith(start)
    }
    if value not in choices:
        raise ValueError(f"{name} is {value!r}, not one of {', '.join(choices)}")
    return int(choices[value])


def sized(name: str, value: Any, count: int) -> tuple[Any, ...]:
    if not isinstance(value, tuple) or len(value) != count:
        raise ValueError(f"{name} must have {count} numbers")
    return value


def pair(name: str, value: Any) -> tuple[Any, ...]:
    return sized(name, value, 2) if isinstance(value, tuple) else (value, value)


def is_nested(value: Any) -> bool:
    return isinstance(value, tuple) and bool(value) and isinstance(value[0], tuple)


def set_field(target: Any, name: str, value: Any) -> None:
    if prefix := (HEAD_ENUMS | STAGE_ENUMS).get(name):
        value = enum_value(prefix, name, value)
    elif isinstance(getattr(target, name), ffi.CData):
        value = sized(name, value, len(getattr(target, name)))
    setattr(target, name, WORDS.get((name, value), value))


class Editor:
    """Each `set_` method takes the option of its name. A head with no tensors yet ignores the
    options that depend on their sizes."""

    def __init__(self, head: Any, options: Options, hold: Callable[[Any], Any]) -> None:
        self.head, self.options, self.hold = head, dict(options), hold
        self.segments = [head.segments[s] for s in range(head.segment_count)]

    def apply(self) -> None:
        for name in sorted(
            self.options, key=lambda n: FIRST.index(n) if n in FIRST else len(FIRST)
        ):
            value = self.options[name]
            setter = getattr(self, f"set_{name}", None)
            if not (setter or name in HEAD_NUMBERS | STAGE_OPTIONS | set(HEAD_ENUMS)):
                raise TypeError(f"Detector has no option {name!r}")
            try:
                if setter:
                    setter(value)
                elif name in STAGE_OPTIONS:
                    self.change_own_stage(name, value)
                else:
                    set_field(self.head, name, value)
            except (TypeError, OverflowError) as error:
                kind = TypeError if isinstance(error, TypeError) else ValueError
                raise kind(f"{name} cannot be {value!r}") from error
        if self.options.get("iou_threshold", 0) is None:
            self.head.stage_count = 0

    def array(self, values: Any, kind: str = "float") -> Any:
        return ffi.NULL if values is None else self.hold(ffi.new(f"{kind}[]", list(values)))

    def add_stages(self, count: int, names: Any) -> None:
        """A new stage has the metric that suits the boxes, and a soft rule's own threshold."""
        turned = lib.topsel_head_box_width(self.head) > 4
        for place in range(self.head.stage_count, count):
            stage, given = self.head.stages[place], dict(names[place])
            stage.metric = lib.TOPSEL_METRIC_ROTATED if turned else lib.TOPSEL_METRIC_IOU
            stage.overlap = 0.3 if given.get("rule") == "soft_linear" else stage.overlap
        self.head.stage_count = count

    def change_stage(self, stage: Any, name: str, value: Any) -> None:
        if name == "class_map":
            stage.class_map, stage.class_count = self.array(value, "int32_t"), len(value)
            stage.scope = lib.TOPSEL_SCOPE_MAP
        elif name in ("iou_threshold", "radius"):
            listed = isinstance(value, tuple)
            stage.group_overlaps = self.array(value if listed else None)
            setattr(stage, *(("group_count", len(value)) if listed else ("overlap", value)))
            stage.metric = lib.TOPSEL_METRIC_DISTANCE if name == "radius" else stage.metric
        else:
            set_field(stage, name, value)

    def change_own_stage(self, name: str, value: Any) -> None:
        """The radius is the first stage's, and the rest are the last's."""
        if (name, value) != ("iou_threshold", None):
            self.add_stages(max(self.head.stage_count, 1), [self.options])
            place = 0 if name == "radius" else self.head.stage_count - 1
            self.change_stage(self.head.stages[place], name, value)

    def set_stages(self, stages: Any) -> None:
        if not all(each == () or is_nested(each) for each in stages):
            raise TypeError
        self.add_stages(in_range(len(stages), "len(stages)", 0, lib.TOPSEL_MAX_STAGES), stages)
        for place, changes in enumerate(stages):
            for name, value in changes:
                if name not in STAGE_OPTIONS:
                    raise ValueError(f"a stage has no option {name!r}")
                self.change_stage(self.head.stages[place], name, value)

    def set_score_threshold(self, value: Any) -> None:
        if not isinstance(value, tuple):
            self.head.threshold = float("-inf") if value is None else value
            return
        limits = self.options.get("distance_limits", range(self.head.distance_bins))
        bins = len(limits or [0])
        rows = value if is_nested(value) else (value,) * bins
        if len(rows) != bins or len({len(row) for row in rows}) != 1:
            raise ValueError(
                f"score_threshold must have {bins} equal rows, one for each distance bin"
            )
        self.head.threshold_table = self.array([number for row in rows for number in row])
        self.head.table_labels = len(rows[0])

    def set_distance_limits(self, limits: Any) -> None:
        self.head.distance_limits, self.head.distance_bins = self.array(limits), len(limits or ())

    def set_yaw_norm(self, norms: Any) -> None:
        if norms is not None and not isinstance(norms, tuple):
            norms = (norms,) * max(s.first_label + s.classes for s in self.segments)
        self.head.yaw_norm, self.head.yaw_norm_labels = self.array(norms), len(norms or ())

    def set_range(self, bounds: Any) -> None:
        self.head.range = self.array(None if bounds is None else sized("range", bounds, 6))

    def set_min_side(self, side: Any) -> None:
        self.head.min_side = self.array(None if side is None else [side])

    def set_classes(self, classes: Any) -> None:
        classes = in_range(index(classes), "classes", 1, lib.TOPSEL_MAX_CLASSES)
        if self.head.tensor_count:
            check(lib.topsel_head_set_classes(self.head, classes))

    def set_input_size(self, size: Any) -> None:
        width, height = map(index, pair("input_size", size))
        strides = self.array(self.options.get("strides", (8, 16, 32)), "int32_t")
        if self.head.tensor_count:
            check(lib.topsel_head_set_grids(self.head, width, height, strides, len(strides)))
        self.segments = [self.head.segments[s] for s in range(self.head.segment_count)]
        self.head.prior = self.head.prior or lib.TOPSEL_PRIOR_GRID

    def set_strides(self, _: Any) -> None:
        if "input_size" not in self.options:
            raise ValueError("strides needs input_size")

    def for_each_segment(self, name: str, value: Any, listed: bool) -> list[tuple[Any, Any]]:
        values = value if listed else (value,) * len(self.segments)
        if self.head.tensor_count and len(values) != len(self.segments):
            raise ValueError(f"{name} has {len(values)} entries, for {len(self.segments)} segments")
        return list(zip(self.segments, values, strict=False))

    def set_grid(self, value: Any) -> None:
        for segment, size in self.for_each_segment("grid", value, is_nested(value)):
            segment.grid_width, segment.grid_height = pair("grid", size)
        self.head.prior = self.head.prior or lib.TOPSEL_PRIOR_GRID

    def set_cell(self, value: Any) -> None:
        for segment, cell in self.for_each_segment("cell", value, is_nested(value)):
            segment.cell = pair("cell", cell)

    def set_origin(self, value: Any) -> None:
        for segment, origin in self.for_each_segment("origin", value, is_nested(value)):
            segment.origin = pair("origin", origin)

    def set_unit(self, value: Any) -> None:
        for segment, unit in self.for_each_segment("unit", value, isinstance(value, tuple)):
            segment.unit = unit

    def set_first_label(self, value: Any) -> None:
        for segment, label in self.for_each_segment("first_label", value, isinstance(value, tuple)):
            segment.first_label = label

    def set_swap_sizes(self, swap: Any) -> None:
        for segment in self.segments if swap else ():
            for dx in (lib.TOPSEL_FIELD_DX, lib.TOPSEL_FIELD_ANCHOR_DX):
                first = ffi.new("topsel_view *", segment.views[dx])
                segment.views[dx] = segment.views[dx + 1]
                segment.views[dx + 1] = first[0]

    def set_quantisation(self, value: Any) -> None:
        """This one belongs to the tensors, which have it already."""
        for name, numbers in value:
            sized(f"the quantisation of {name}", numbers, 2)
