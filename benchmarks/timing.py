"""Timing beside a peer."""

import argparse
import platform
import statistics
import time
from collections.abc import Callable

from evaldial._core.compute.device import resolve_device
from evaldial._core.compute.threads import cores


def chosen_device() -> str:
    parser = argparse.ArgumentParser()
    parser.add_argument("--device", default="cpu")
    return resolve_device(parser.parse_known_args()[0].device)


def describe_machine(device: str | None = None) -> None:
    import llvmlite.binding as llvm

    features = llvm.get_host_cpu_features()
    vectors = next((name for name in ("avx512vpopcntdq", "avx512f", "avx2", "neon") if features.get(name)), "no SIMD")
    python = f"Python {platform.python_version()}"
    print(f"{cores()} cores, {llvm.get_host_cpu_name()}, {vectors}, {python}, device {device or chosen_device()}")


def race(
    name: str, ours: Callable[[], object], peer: Callable[[], object], *, target: float | None = None, rounds: int = 5
) -> float:
    """Time the two in turn, so that both meet the same noise, and print their medians' ratio. Returns our median."""
    ours()  # Loads what is loaded on first use.
    times = [(_seconds(ours), _seconds(peer)) for _ in range(rounds)]
    own, other = (statistics.median(side) for side in zip(*times, strict=True))
    verdict = "" if target is None else f" (target {target:.3g}x: {'met' if other / own >= target else 'MISSED'})"
    print(f"{name}: {own:.3f} s against {other:.3f} s, {other / own:.2f}x{verdict}", flush=True)
    return float(own)


def _seconds(function: Callable[[], object]) -> float:
    start = time.perf_counter()
    function()
    return time.perf_counter() - start
