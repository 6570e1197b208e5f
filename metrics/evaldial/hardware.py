"""Which devices there are, how the CPU's kernel gets compiled, and a connection to a cluster."""

from evaldial._core.compute.device import device_faults, likely_devices, resolve_device
from evaldial._core.compute.pieces import connected
from evaldial.retrieval._loading import compile_aside

__all__ = ["compile_aside", "connected", "device_faults", "likely_devices", "resolve_device"]
