import argparse
import json
import sys
from collections.abc import Iterator
from dataclasses import asdict, replace
from pathlib import Path
from statistics import geometric_mean
from typing import Any

import numpy as np
import topsel
from topsel._library import c_string, context_of, lib, text

from . import latency
from .case import Case, Result, measure
from .devices import open_device
from .tables import FRESH, TABLES
from .targets import relative_target
from .torch_peers import torch, torchvision


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        "scripts/bench",
        description="Checks and times topsel, the memory floor and each peer present.",
    )
    names = [*TABLES, *FRESH, "latency"]
    parser.add_argument("tables", nargs="*", help=f"{', '.join(names)} (default: A to E)")
    parser.add_argument("--device", action="append", help="may be repeated; put CUDA first")
    parser.add_argument("--only", default="", help="only the cases whose names contain this")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--count", type=int, default=40, help="cases in each fresh table")
    parser.add_argument("--elements", type=int, default=2**25, help="the most in a fresh case")
    parser.add_argument(
        "--rungs",
        type=int,
        default=0,
        help="follow each fresh case with this many ever smaller ones",
    )
    parser.add_argument(
        "--python", action="store_true", help="also the package's host time, on CUDA"
    )
    parser.add_argument("--strategy", help="force this strategy")
    parser.add_argument("--baseline", action="store_true", help="turn every capability off")
    parser.add_argument("--no-peers", action="store_true")
    parser.add_argument("--json", type=Path, help="write the results here")
    arguments = parser.parse_args()
    if unknown := set(arguments.tables) - set(names):
        parser.error(f"there is no table {', '.join(sorted(unknown))}")
    # The native code has one stream for each back end.
    devices = set(arguments.device or [])
    if len({device.partition(":")[0] for device in devices}) < len(devices):
        parser.error("a run takes at most one CUDA device and one OpenCL device")
    arguments.tables = arguments.tables or list("ABCDE")
    return arguments


def ladder(case: Case, rungs: int, rng: np.random.Generator) -> Iterator[Case]:
    """It is a cliff if a case costs half as much again as a slightly larger one."""
    yield case
    for _ in range(rungs):
        if (smaller := case.smaller(rng)).name != case.name:
            case = replace(smaller, baseline=case, allowance=1.5)
            yield case


def chosen_cases(arguments: argparse.Namespace) -> Iterator[tuple[str, Case]]:
    for table in arguments.tables:
        rng = np.random.default_rng(arguments.seed)
        cases = list(TABLES[table]()) if table in TABLES else []
        if table in FRESH:
            drawn = [FRESH[table](rng, arguments.elements) for _ in range(arguments.count)]
            cases = [rung for case in drawn for rung in ladder(case, arguments.rungs, rng)]
        yield from (
            (table, replace(c, seed=arguments.seed)) for c in cases if arguments.only in c.name
        )


def print_results(results: list[Result]) -> None:
    width = max(len(result.case) for result in results)
    columns = "device         us   floor   target /target speed-up  best peer"
    print(f"{'case':{width}} {columns}")
    for r in sorted(results, key=lambda result: -result.shortfall):
        target = f"{r.target:8.1f} {r.shortfall:7.2f}" if r.target else " " * 16
        peer = (
            f"{r.best_peer[1] / r.time:7.1f}x  {r.best_peer[1]:.1f} {r.best_peer[0]}"
            if r.best_peer
            else ""
        )
        print(
            f"{r.case:{width}} {r.device:8} {r.time:8.1f} {r.floor:7.1f} {target} {peer}".rstrip()
        )
    if ratios := [r.best_peer[1] / r.time for r in results if r.best_peer]:
        mean = geometric_mean(ratios)
        print(f"speed-up on the best peer: geometric mean {mean:.2f}x, least {min(ratios):.2f}x")


def main() -> None:
    arguments = parse_arguments()
    switches: dict[str, Any] = {"capabilities_off": 2**32 - 1} if arguments.baseline else {}
    if arguments.strategy:
        switches["strategy"] = c_string(arguments.strategy, "strategy")
    names = arguments.device or [text(lib.topsel_context_device(context_of(None)).id)]
    devices = [open_device(name, switches) for name in names]
    cases = list(chosen_cases(arguments))
    results: list[Result] = []
    for done, (table, case) in enumerate(cases):
        if sys.stderr.isatty():
            print(f"\r\033[K{done + 1} of {len(cases)}: {case.name}\r", end="", file=sys.stderr)
        for result in measure(table, case, devices, not arguments.no_peers):
            result.target = result.target or relative_target(result, case, results, devices)
            results.append(result)
    calls = [*cases] if arguments.python else []
    calls += [("latency", case) for case in latency.CALLS if "latency" in arguments.tables]
    for device in devices:
        for table, case in calls if device.is_cuda else []:
            results += latency.python_calls(table, case, device)
        results += latency.first_runs(device) if "latency" in arguments.tables else []
    if not results:
        sys.exit("no case matches")
    print_results(results)
    if arguments.json:
        modules = {"topsel": topsel, "torch": torch, "torchvision": torchvision}
        report = {
            "devices": {device.info.id: device.info.name for device in devices},
            "versions": {name: module.__version__ for name, module in modules.items() if module},
            "results": [asdict(result) for result in results],
        }
        arguments.json.write_text(json.dumps(report, indent=1) + "\n")


if __name__ == "__main__":
    try:
        main()
    except (topsel.Error, ValueError) as error:
        sys.exit(f"bench: {error}")
