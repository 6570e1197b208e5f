"""An array of codes: values that are bits by their sign, quantised values, or packed integers."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from evaldial._core.data.codes import MOST_BITS, Bytes, Codes, as_codes, row_blocks, shortened
from evaldial._core.data.lazy import Converted, is_lazy
from evaldial.errors import InputError
from evaldial.phrases import counted
from evaldial.readers._codes._naming import PACKED_WORDS, QUANTISED_WORDS, says
from evaldial.readers._codes._roles import CodeRoles, Encoding
from evaldial.readers._notices import Notice
from evaldial.readers._plan import ask

REAL_VALUES = "real values, a bit being 1 above 0"

_HEAD_ROWS = 10_000
_FEW_ZEROS = 0.02  # The unused dimensions of an embedding are 0 in float16.
_BYTE_NOUNS = {"uint8": "packed bytes", "int8": "packed bytes less 128"}


def head_of(values: Any, where: str) -> NDArray[Any]:
    """Return all of an array in memory, or the first rows of one on disk, which stand for the rest."""
    array: NDArray[Any] = values[:_HEAD_ROWS] if is_lazy(values) else values
    if array.dtype.kind not in "biuf" or not array.size or not array.ndim:
        raise InputError(f"{where} holds no codes, but {array.dtype} of the shape {array.shape}.")
    return array


def propose_encoding(array: NDArray[Any], where: str, stated: Encoding | None, notices: list[Notice]) -> Encoding:
    """Tell from its values whether an array holds signs, packed bits or quantised values. Ask where two fit."""
    if stated in ("packed", "integer"):
        return "packed"
    if array.dtype.kind in "bf" or (array.ndim == 2 and array.min() >= -1 and array.max() <= 1):
        return "quantised" if stated == "quantised" and _are_bytes(narrowed(array)) else "sign"
    if not _are_bytes(array := narrowed(array)):
        is_small = array.ndim == 2 and array.shape[1] > 1 and -(2**12) < array.min() < 0 and array.max() < 2**12
        if is_small and not stated:
            question = f"{where} could hold values that are bits by their sign, or packed integers."
            raise ask(question, [{"encoding": "sign"}, {"encoding": "packed"}])
        return "sign" if stated in ("sign", "quantised") else "packed"

    # Packed bytes spread evenly, where an embedding's values crowd in the middle half of the range.
    sample = array[:: len(array) // 1000 + 1]
    crowding = (np.abs(sample.astype(np.int16) - 128 * (array.dtype == np.uint8)) < 64).mean(axis=0)
    width, name = array.shape[1], where.rpartition("/")[2]
    is_plainly_quantised = width * 8 > MOST_BITS or (width >= 32 and array.size >= 1000 and crowding.mean() > 0.65)
    if stated in ("sign", "quantised"):
        return "quantised" if stated == "quantised" or is_plainly_quantised or array.dtype == np.uint8 else "sign"
    if is_plainly_quantised:
        doubt = f"{where} looks like an embedding that is quantised to {array.dtype}, and not like packed bytes."
        notices.append(Notice(doubt, warning=True, option="encoding", is_grave=True))
        return "quantised"
    margin = 0.5 / width + (0.02 if says(name, QUANTISED_WORDS) else 3 * crowding.std() / width**0.5)
    if width >= 8 and crowding.mean() > 0.51 + margin and not says(name, PACKED_WORDS):
        question = f"{where} could be an embedding of {width:,} quantised values, or {8 * width:,} packed bits."
        raise ask(question, [{"encoding": "quantised"}, {"encoding": "packed"}])
    return "packed"


def read_matrix(
    values: Any, where: str, encoding: Encoding, roles: CodeRoles, notices: list[Notice]
) -> tuple[Codes, str]:
    """Read an array as codes, and say in words what it was read as."""
    head, on_disk = head_of(values, where), is_lazy(values)
    if encoding == "packed":
        order, head = roles.bit_order or "big", narrowed(head)
        codes = as_codes(values if on_disk else head, where, packed=True, bits=roles.bits, bit_order=order)
        return codes, _BYTE_NOUNS.get(head.dtype.name, "packed integers") + " in faiss's bit order" * (order != "big")
    if head.ndim != 2:
        raise InputError(f"{where} must have a row per code, but has the shape {values.shape}.")
    if encoding == "sign":
        signs = head > 0 if head.dtype.kind in "iu" and not on_disk else values
        codes = as_codes(signs, where, bits=roles.bits)
        return codes, _kind_of_signs(head, f"The start of {where}" if on_disk else where, notices)
    if not _are_bytes(head := narrowed(head)):
        raise InputError(f"{where} cannot be read as quantised values, since it holds more than bytes.")
    codes = as_codes(head >= 128 * (head.dtype == np.uint8), where)
    if on_disk:
        codes = Codes(Converted(values, _upper_halves, codes.packed.shape[1]), codes.bits)
    if roles.bits not in (None, codes.bits):
        codes = shortened(codes.read(), roles.bits or 0, where)
    return codes, "quantised values, a bit being 1 in the upper half"


def narrowed(array: NDArray[Any]) -> NDArray[Any]:
    """Turn the array back into bytes, if a text file or MATLAB has widened them."""
    if array.dtype.kind == "f" and not ((array == np.rint(array)).all() and np.abs(array).max() <= 255):
        return array
    if array.ndim == 2 and array.shape[1] > 1 and array.itemsize > 1:
        for kind in (np.uint8, np.int8):
            if np.iinfo(kind).min <= array.min() and array.max() <= np.iinfo(kind).max:
                return array.astype(kind)
    return array


def _are_bytes(array: NDArray[Any]) -> bool:
    return array.dtype.name in _BYTE_NOUNS and array.ndim == 2


def _upper_halves(values: NDArray[Any]) -> Bytes:
    return np.packbits(values >= 128 * (values.dtype == np.uint8), axis=1)


def _kind_of_signs(array: NDArray[Any], where: str, notices: list[Notice]) -> str:
    """Say in words what values were read by their sign, and warn where that loses information."""
    zeros, ones, minus_ones = (
        sum(np.count_nonzero(array[rows] == value) for rows in row_blocks(array)) for value in (0, 1, -1)
    )
    if zeros + ones == array.size:
        return "bits of 0 and 1"
    is_real = zeros + ones + minus_ones < array.size
    if zeros:
        lost = f"{counted(zeros, 'value')} of exactly 0 became the bit 0, as negative ones do"
        notices.append(Notice(f"{where}: {lost}.", warning=bool(not is_real or zeros > _FEW_ZEROS * array.size)))
    if array.min() >= 0:
        clash = "no value is below 0, so nearly every bit is 1. Subtract the threshold, such as 0.5, and save again"
        notices.append(Notice(f"{where}: {clash}.", warning=True, option="encoding", is_grave=True))
    return REAL_VALUES if is_real else "bits of -1 and +1"
