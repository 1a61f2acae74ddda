from dataclasses import dataclass
from typing import Any

import numpy as np
import pytest
import topsel


@dataclass
class Kind:
    """One kind of array: how to make it from NumPy's, and how to read it back."""

    name: str
    make: Any
    read: Any


class OnlyDLPack:
    def __init__(self, array):
        self.__dlpack__, self.__dlpack_device__ = array.__dlpack__, array.__dlpack_device__


def needs_cuda():
    if not any(device.id == "cuda:0" for device in topsel.devices()):
        pytest.skip("there is no CUDA device")


def kind_named(name):
    if name == "numpy":
        return Kind(name, np.asarray, lambda a: a)
    if name == "torch":
        torch = pytest.importorskip("torch")
        return Kind(name, torch.as_tensor, lambda a: a.numpy())
    needs_cuda()
    if name == "torch-cuda":
        torch = pytest.importorskip("torch")
        return Kind(name, lambda a: torch.as_tensor(a).cuda(), lambda a: a.cpu().numpy())
    if name == "jax":
        jax = pytest.importorskip("jax")
        jax.config.update("jax_enable_x64", True)
        return Kind(name, jax.numpy.asarray, np.asarray)
    cupy = pytest.importorskip("cupy")
    if name == "cupy":
        return Kind(name, cupy.asarray, lambda a: a.get())
    return Kind(name, lambda a: OnlyDLPack(cupy.asarray(a)), lambda a: cupy.from_dlpack(a).get())


@pytest.fixture(params=["numpy", "torch", "torch-cuda", "cupy", "jax", "dlpack"])
def kind(request, monkeypatch):
    monkeypatch.setenv("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    return kind_named(request.param)


@pytest.fixture(params=["cpu", "cuda"])
def torch_device(request):
    if request.param == "cuda":
        needs_cuda()
    return request.param


@pytest.fixture
def cuda():
    needs_cuda()


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def scene(rng):
    """A yolov8 output [2, 4 + 3, 500] with crowded boxes."""
    boxes = np.concatenate([rng.uniform(0, 100, (2, 2, 500)), rng.uniform(20, 40, (2, 2, 500))], 1)
    return np.concatenate([boxes, rng.uniform(0, 0.4, (2, 3, 500))], 1).astype("f4")
