"""Every preset against its formulas, on every device and in every layout."""

import re
from itertools import count, takewhile

import numpy as np
import pytest
import topsel
from head_cases import OPTIONS, as_bytes, assert_matches, each, preset_case
from topsel._library import lib, text

PRESETS = [text(name) for name in takewhile(bool, map(lib.topsel_preset_at, count()))]
pytestmark = pytest.mark.parametrize("preset", PRESETS)


def detector(preset, **options):
    return topsel.Detector(preset, **OPTIONS.get(preset, {}), **options)


def test_it_equals_its_formulas_with_the_same_bytes_on_each_device(preset):
    tensors, expected = preset_case(preset)
    first, *others = (detector(preset, device=d.id)(**tensors) for d in topsel.devices())
    assert_matches(first, expected)
    assert all(as_bytes(other) == as_bytes(first) for other in others)


def test_one_image_needs_no_batch_axis(preset):
    tensors, expected = preset_case(preset)
    assert_matches(detector(preset)(**each(lambda array: array[1], tensors)), expected[1:])


def test_gpu_tensors_are_read_in_any_layout(preset, cuda):
    torch = pytest.importorskip("torch")

    def scattered(array):
        """With its axes in reverse order in memory, and gaps along each."""
        roomy = torch.tensor(np.pad(array.T, 1).copy(), device="cuda")
        return roomy[(slice(1, -1),) * array.ndim].permute(*reversed(range(array.ndim)))

    tensors, _ = preset_case(preset)
    found = detector(preset)(**each(scattered, tensors))
    assert as_bytes(found, torch.Tensor.cpu) == as_bytes(detector(preset)(**tensors))


def listed_tensors(preset):
    found = takewhile(bool, (lib.topsel_preset_tensor_at(preset.encode(), i) for i in count()))
    return {text(tensor.name): tensor for tensor in found}


def test_a_missing_or_misshapen_tensor_is_named_with_its_shape(preset):
    tensors, _ = preset_case(preset)
    listed = listed_tensors(preset)
    for name, tensor in tensors.items():
        words = rf"{name}(_\d)?\b.*{re.escape(text(listed[name].shape))}"
        others = {key: value for key, value in tensors.items() if key != name}
        if not listed[name].optional:
            with pytest.raises((ValueError, TypeError), match=words):
                detector(preset)(**others)
        changes = [lambda array: array[None, None]]
        if name != next(iter(listed)) and "bins" not in text(listed[name].shape):
            changes.append(lambda array: np.concatenate([array] * 3, -1))
        for change in changes:
            with pytest.raises(ValueError, match=words):
                detector(preset)(**others, **each(change, {name: tensor}))
