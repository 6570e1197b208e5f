"""The device picker."""

from collections.abc import Iterable

import streamlit as st

from evaldial.hardware import device_faults, likely_devices
from evaldial.phrases import listed
from evaldial_app.core.hardware import Hardware
from evaldial_app.shells.page import state
from evaldial_app.shells.page.messages import say
from evaldial_app.shells.page.site import site
from evaldial_app.shells.page.state import Machine


def hardware() -> Hardware:
    """The hardware to compute on. A link can choose among this machine's devices, but never a scheduler."""
    if state.current(Machine).device not in (None, *_devices()):  # The figures are the same on any.
        state.change(Machine, device=None)
    return Hardware(state.current(Machine).device or site().settings.device, site().settings.scheduler)


def device_picker(used: Iterable[str]) -> None:
    """Show the picker, unless there is only the CPU. Its label names the devices that were `used` for the figures."""
    for fault in device_faults():
        say(fault, st.warning)
    if hardware().device in ("auto", "cpu") and set(_devices()) <= {"auto", "cpu", "torch-cpu"}:
        return
    st.selectbox(
        f"Device: {listed(dict.fromkeys(used), quote=False) or 'none'} in use",
        _devices(),
        help="Auto takes a GPU when there is one and the job is large enough to gain. The figures are the same.",
        **state.controlled("device", hardware().device, lambda device: state.change(Machine, device=device)),
    )


def _devices() -> list[str]:
    return list(dict.fromkeys(["auto", site().settings.device, *likely_devices()]))
