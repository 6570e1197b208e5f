"""Each reduction on a device of torch's, beside the CPU's, from arrays on the host and from tensors that are there."""

import argparse
import sys
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import torch

import evaldial
from benchmarks.timing import describe_machine, race
from evaldial.hardware import likely_devices, resolve_device


def compare(name: str, compute: Callable[..., float], arrays: dict[str, Any], device: str, pairs: int = 0) -> None:
    """`compute` returns a float, which is on the host, so no timing ends before the device has."""
    tensors = {key: torch.as_tensor(array, device=device.removeprefix("torch-")) for key, array in arrays.items()}
    on_cpu = partial(compute, **arrays, device="cpu")
    for form, arguments in (("arrays", arrays), ("tensors", tensors)):
        on_device = partial(compute, **arguments, device=device)
        if not np.isclose(on_device(), on_cpu(), rtol=1e-9, atol=0):
            sys.exit(f"{name} from {form} differs from the CPU's.")
        seconds = race(f"{name}, from {form}", on_device, on_cpu, rounds=3)
        if pairs:
            print(f"  {pairs / seconds / 1e9:,.2f} G pairs a second")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default=next((name for name in likely_devices() if "cpu" not in name), None))
    if (name := parser.parse_args().device) is None:
        sys.exit(
            "No GPU was found. With --device torch-cpu, the same code runs on the CPU, on a hundredth of the data."
        )
    device = resolve_device(name)
    describe_machine(torch.cuda.get_device_name(device) if device.startswith("cuda") else device)
    print(f"torch {torch.__version__}. Each ratio is the CPU's time over the device's.")
    rng, size = np.random.default_rng(0), 10**5 if device == "torch-cpu" else 10**7
    confidence = rng.beta(5, 2, size).astype(np.float32)
    rows = {"confidence": confidence, "correct": rng.random(size) < confidence}
    compare(f"AURC of {size:,} rows", lambda **given: evaldial.risk_coverage(**given).aurc, rows, device)
    compare(f"ECE of {size:,} rows", lambda **given: evaldial.reliability(**given).ece, rows, device)
    scores = {"scores": (rng.random((size // 10, 1)) + rng.random((size // 10, 10))).astype(np.float32)}
    compare(f"ICC of {size:,} trials", lambda **given: evaldial.icc(**given).icc, scores, device)
    for bits in (64, 256, 1024):
        n_documents = size * 64 // bits
        codes = {
            "documents": rng.integers(0, 256, (n_documents, bits // 8), np.uint8),
            "queries": rng.integers(0, 256, (1000, bits // 8), np.uint8),
            "document_labels": rng.integers(0, 100, n_documents),
            "query_labels": rng.integers(0, 100, 1000),
        }
        title = f"mAP of 1,000 x {n_documents:,} codes of {bits:,} bits"
        compare(
            title,
            lambda **given: evaldial.hamming_retrieval(**given, packed=True).map,
            codes,
            device,
            1000 * n_documents,
        )


if __name__ == "__main__":
    main()
