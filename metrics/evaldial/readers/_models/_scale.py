"""What a file's numbers mean: probabilities, percentages, logits, log-probabilities or bare scores."""

import numpy as np

from evaldial._core.data.arrays import Bools, Floats
from evaldial._core.data.probability import OVERSHOOT, Scale, from_percent, to_probability
from evaldial.errors import InputError
from evaldial.phrases import counted, quoted
from evaldial.readers._cells import Numbers
from evaldial.readers._models._ledger import Ledger
from evaldial.readers._notices import rows_named
from evaldial.readers._vocabulary import CONFIDENCE, LOG, LOGIT, PROBABILITY, says

_PERCENT_WORDS = CONFIDENCE | PROBABILITY | {"percent", "pct"}
_LOG_WORDS = LOGIT | LOG | {"log"}
_MOST_SENTINELS = 3
_MATRIX_SCALES = {
    "logit": "is named as logits, so a softmax is applied",
    "percent": "has rows that sum to 100, so they are read as percent",
    "log": "holds the logarithms of probabilities",
}


def column_scale(numbers: Numbers, column: str) -> Scale:
    """Tell the scale that a column plainly has. Where none is plain it is a score, which claims the least."""
    if numbers.percent.any():
        return "percent"
    low, high = _span(numbers.values)
    if says(column, _LOG_WORDS):
        return "score"
    if low >= -OVERSHOOT and high <= 1 + OVERSHOOT:
        return "probability"
    return "percent" if low >= 0 and 50 <= high <= 100 and (says(column, _PERCENT_WORDS) or "%" in column) else "score"


def matrix_scale(matrix: Floats, name: str) -> Scale:
    """Tell the scale that a matrix with a score per class plainly has, or "score" where none is plain."""
    matrix = matrix[np.isfinite(matrix.max(axis=1))]
    low, high = matrix.min(initial=0), matrix.max(initial=0)
    if says(name, LOGIT) and not (low >= 0 and _sums_to(matrix, 1)):
        return "logit"
    if low >= -OVERSHOOT and high <= 1 + OVERSHOOT:
        return "probability"
    if low >= 0 and _sums_to(matrix, 100):
        return "percent"
    return "log" if high <= OVERSHOOT and _sums_to(np.exp(matrix), 1) else "score"


def could_be(values: Floats, scale: Scale) -> bool:
    """Whether a column could be on `scale`. A few values may lie outside it, however often: they may be sentinels."""
    distinct = np.unique(values[np.isfinite(values)])
    return int(np.count_nonzero(_strays(to_probability(distinct, scale)))) <= max(len(distinct) / 20, _MOST_SENTINELS)


def scale_column(numbers: Numbers, column: str, scale: Scale, is_stated: bool, ledger: Ledger, judged: Bools) -> Floats:
    """Convert one column's values to confidences. Only the `judged` rows are checked and warned of."""
    values = numbers.values
    if scale not in ("logit", "log"):
        ledger.leave_out(np.isinf(values) & judged, f"{quoted(column)} is infinite")
    if not (live := ledger.kept & judged).any():
        return values
    if scale == "uncertainty":
        ledger.say(f"lower is surer in {quoted(column)}, so it is negated: at -0.3, rows of up to 0.3 are answered.")
    elif scale == "score" and not is_stated:
        _warn_of_ranking(values, column, ledger, live)
    if scale in ("score", "uncertainty"):
        return to_probability(values, scale)
    if numbers.percent.any():
        return _within_unit(with_signs(numbers, column, ledger, live), column, "percent", ledger, live)
    if scale == "percent":
        _say_percent(values[live], column, is_stated, ledger)
    return _within_unit(to_probability(values, scale), column, scale, ledger, live)


def scale_matrix(matrix: Floats, name: str, scale: Scale, is_stated: bool, ledger: Ledger, judged: Bools) -> Floats:
    """Take the top entry of each row of a score per class, as a probability where the scale gives one."""
    top, live = matrix.max(axis=1), ledger.kept & judged
    if scale == "uncertainty":
        raise InputError(f"{ledger.where}: a score per class cannot be an uncertainty. Name one column of those.")
    if not is_stated and scale in _MATRIX_SCALES:
        ledger.say(f"{quoted(name)} {_MATRIX_SCALES[scale]}.", option="scale")
    if scale == "score":
        if not is_stated:
            text = f"{quoted(name)} holds no probabilities, so its top value is read as a score that only ranks."
            ledger.say(text, warning=True, option="scale")
        return np.asarray(top)
    if scale == "logit":
        parts = np.array_split(np.arange(len(top)), 1 + matrix.size // 2**22)
        with np.errstate(invalid="ignore"):
            totals = [np.exp(matrix[part].astype(np.float64) - top[part, None]).sum(axis=1) for part in parts]
        return np.asarray(1 / np.concatenate(totals))
    if scale == "probability" and not is_stated and not _sums_to(matrix if live.all() else matrix[live], 1):
        ledger.say(f"the rows of {quoted(name)} do not sum to 1, and are used as they are.", warning=True)
    return _within_unit(to_probability(top, scale), name, scale, ledger, live)


def _span(values: Floats) -> tuple[float, float]:
    finite = np.isfinite(values)
    return values.min(where=finite, initial=np.inf), values.max(where=finite, initial=-np.inf)


def _sums_to(matrix: Floats, total: float) -> bool:
    return bool((np.abs(matrix.sum(axis=1, dtype=np.float64) / total - 1) < 0.03).all())


def with_signs(numbers: Numbers, column: str, ledger: Ledger, live: Bools) -> Floats:
    """Convert a column with percent signs. Numbers without one are fractions, if none of those passes 1."""
    bare = live & ~numbers.percent
    if bare.any() and numbers.values[bare].max() <= 1:
        ledger.say(f"in {quoted(column)}, numbers without a percent sign are read as fractions of 1.", warning=True)
        return np.where(numbers.percent, from_percent(numbers.values), numbers.values)
    return from_percent(numbers.values)


def _say_percent(values: Floats, column: str, is_stated: bool, ledger: Ledger) -> None:
    low, high = _span(values)
    if high <= 1 and not is_stated:
        raise InputError(f"{ledger.where}: the plan reads {quoted(column)} as percent, but it never passes 1.")
    is_mixed = np.count_nonzero((values > 0) & (values < 1)) > len(values) / 10
    if is_mixed or not is_stated:
        doubt = " Many of its values are under 1, so it may hold fractions." * bool(is_mixed)
        text = f"{quoted(column)} runs from {low:g} to {high:g}, and is read as percent.{doubt}"
        ledger.say(text, warning=bool(is_mixed), option="scale")


def _warn_of_ranking(values: Floats, column: str, ledger: Ledger, live: Bools) -> None:
    (low, high), outside = _span(values[live]), ledger.frame.index[live & _strays(values)]
    why = f"runs from {low:g} to {high:g}, outside 0 to 1 in {rows_named(outside)}"
    why = why if len(outside) and not says(column, _LOG_WORDS) else "is not named as a probability"
    ledger.say(f"{quoted(column)} {why}, so it is read as a score that only ranks.", warning=True, option="scale")


def _within_unit(values: Floats, column: str, scale: Scale, ledger: Ledger, live: Bools) -> Floats:
    """Mend what rounding pushed just outside 0 to 1, and leave out what lies further, which is a sentinel."""
    outside = live & ((values < 0) | (values > 1))
    if not outside.any():
        return values
    strays = outside & _strays(values)
    if np.count_nonzero(strays) * 2 > np.count_nonzero(live):
        raise InputError(
            f"{ledger.where}: {quoted(column)} is not on the scale '{scale}'. On it, most of its values, as in "
            f"{rows_named(ledger.frame.index[strays])}, are not probabilities from 0 to 1."
        )
    if mended := np.count_nonzero(outside & ~strays):
        ledger.say(f"moved {counted(int(mended), 'value')} of {quoted(column)} from just outside 0 to 1 to its edge.")
    ledger.leave_out(strays, f"{quoted(column)} is not a probability from 0 to 1")
    return values.clip(0, 1)


def _strays(values: Floats) -> Bools:
    """Mark the values that lie further outside 0 to 1 than rounding explains."""
    return (values < -OVERSHOOT) | (values > 1 + OVERSHOOT)
