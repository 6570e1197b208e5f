"""How numbers are written for people."""

import math
from collections.abc import Callable

import numpy as np


def percent(share: float, places: int = 1) -> str:
    """Write a share in percent, to more than `places` where it would else read as none or all without being so."""
    while 0 < share < 1 and round(share * 100, places) in (0, 100) and places < 12:
        places += 1
    return f"{share * 100:.{places}f}%"


def span(low: float, high: float, write: Callable[[float], str]) -> str:
    """Write an interval, or nothing if there is none."""
    return "" if math.isnan(low) else f"{write(low).removesuffix('%')}\N{EN DASH}{write(high)}"


def whole_percent(share: float) -> str:
    """Write a share that the user chose, such as a target, as they would write it."""
    return f"{share * 100:.10g}%"


def points(difference: float) -> str:
    return f"{difference * 100:.{1 if abs(difference) >= 0.001 else 3}f} points"


def decimal(value: float) -> str:
    """Write four places, or two significant digits where those would show nothing and it is no rounding error."""
    return f"{value:.1e}" if 1e-14 < abs(value) < 5e-5 else f"{value:z.4f}"


def figure(value: float) -> str:
    """Write three places, as suits a statistic of a few dozen scenarios; three digits where it is smaller."""
    return f"{value:,.3f}" if value == 0 or 0.01 <= abs(value) < 1e9 else f"{value:.3g}"


def ratio(value: float) -> str:
    """Write a figure without a unit, such as an ICC, in which a tiny value is a rounding error."""
    return figure(round(value, 12) + 0.0)


def brief(value: float) -> str:
    """Write two places, or four digits of a value under 1, without trailing zeros."""
    return f"{value:,.2f}".rstrip("0").rstrip(".") if abs(value) >= 1 else f"{value:.4g}"


def p_value(value: float) -> str:
    return f"{value:.4f}" if value >= 1e-4 else "< 0.0001"


def signed(value: float) -> str:
    return f"{value:+.4f}"


def signed_points(difference: float) -> str:
    """Write a difference of two shares."""
    return f"{'-' if difference < 0 else '+'}{points(abs(difference))}" if difference else "0 points"


def signed_as(write: Callable[[float], str]) -> Callable[[float], str]:
    """The way to write a difference of two values that are written with `write`."""
    return (
        signed_points
        if write is percent
        else lambda difference: f"{'-' if difference < 0 else '+'}{write(abs(difference))}"
    )


def count(value: float) -> str:
    return f"{int(value):,}"


def megabytes(size: float) -> str:
    """Write a size that is given in bytes."""
    return f"{brief(round(size / 1e3, 0 if size >= 1e4 else 2))} kB" if size < 1e6 else f"{brief(size / 1e6)} MB"


def exact(value: float) -> str:
    """Write every digit that `value` needs to be read back, and at least two places."""
    if value and not -7 < math.log10(abs(value)) < 16:
        return repr(float(value))
    return np.format_float_positional(value, min_digits=2)
