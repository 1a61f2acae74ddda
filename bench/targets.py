"""The targets of cases that are judged against another measurement of the same run."""

from topsel._library import lib

from .box_tables import WaitedPreset
from .case import Case, Result, measure
from .devices import Device, open_device
from .ranking import Gather

CPU_SPEED_UP = 2


def limited_like(cuda: Device, opencl: Device) -> Device:
    """NVIDIA's OpenCL has a fifth of CUDA's local memory, and starts no launch early."""
    has = lib.topsel_context_device(opencl.context).capabilities
    switches = {"local_memory": opencl.info.local_memory, "capabilities_off": ~has & 2**32 - 1}
    return open_device(cuda.info.id, switches | opencl.switches)


def opencl_target(
    result: Result, case: Case, on_cuda: Result, cuda: Device, opencl: Device
) -> float:
    """From CUDA's time; if that is missed, from its time with only what OpenCL has."""

    def allowed(twin: Result) -> float:
        factor = 2 if "capabilities_off" in opencl.switches else 1.25
        return factor * twin.time + 4 * min(result.launches, twin.launches + 2)

    if result.time <= allowed(on_cuda):
        return allowed(on_cuda)
    limited = next(measure(result.table, case, [limited_like(cuda, opencl)], with_peers=False))
    return max(allowed(on_cuda), allowed(limited))


def relative_target(
    result: Result, case: Case, earlier: list[Result], devices: list[Device]
) -> float | None:
    if isinstance(case, WaitedPreset):
        return case.target_for(result)
    by_id = {device.info.id: device for device in devices}
    own = by_id[result.device]
    for other in reversed(earlier):
        twin = by_id[other.device]
        if (
            other.case == case.name
            and twin.is_cuda
            and not own.is_cuda
            and twin.info.name == own.info.name
        ):
            return opencl_target(result, case, other, twin, own)
        if case.baseline and (other.case, other.device) == (case.baseline.name, result.device):
            return min([case.allowance * other.time, *result.peers.values()])
    if isinstance(case, Gather):
        return 1.25 * result.floor
    return result.best_peer[1] / CPU_SPEED_UP if result.best_peer and not own.info.is_gpu else None
