"""Whether each row is right: from a column that says so, an outcome, or a label to compare with."""

import re
from collections.abc import Mapping

import numpy as np

from evaldial._core.data.arrays import Bools, Ints
from evaldial.phrases import counted, listed, quoted
from evaldial.readers import _cells as cells
from evaldial.readers._models._ledger import Ledger
from evaldial.readers._notices import gap_as_class
from evaldial.readers._plan import ask

_UNDECIDED = ("unknown", "pending", "unlabeled", "unlabelled", "unsure", "unclear", "undecided", "tbd", "?", "-1")
_IGNORED = "-100"
"""The label that PyTorch and Hugging Face give to a row that is not to be judged."""
_ABSTAINING = re.compile(r"(?i)abstain|uncertain|unsure|unknown|don.?t.know|\bidk\b|refus|no.answer")


def read_correct(column: str, ledger: Ledger, judged: Bools) -> Bools:
    """Read a column of yes and no. Gaps, draws and the mark for no label are left out, and all else is refused."""
    values = cells.flags(ledger.frame[column])
    ledger.leave_out(np.isnan(values) & judged, f"{quoted(column)} has no value")
    ledger.leave_out((values == int(_IGNORED)) & judged, f"{quoted(column)} is {_IGNORED}, which marks no label")
    ledger.leave_out((values == 0.5) & judged, f"{quoted(column)} is 0.5, a draw")
    no = -1 if (values == -1).any() and not (values == 0).any() else 0
    ledger.refuse((values != 1) & (values != no) & judged, column, "must be 1 or 0, true or false, or the like")
    return np.asarray(values == 1)


def read_outcome(column: str, positive: str | None, ledger: Ledger, judged: Bools) -> Bools:
    """Read whether the positive class came true. With none named, the column is one of yes and no."""
    if positive is None:
        return read_correct(column, ledger, judged)
    labels = cells.labels(ledger.frame[column])
    if cells.label_of(positive) not in labels.names and len(labels.names) > 1:
        question = f"{ledger.where}: {quoted(column)} never holds {quoted(positive)}."
        raise ask(question, [{"positive": name} for name in sorted(labels.names)])
    ledger.leave_out((labels.codes < 0) & judged, f"{quoted(column)} has no value")
    ledger.leave_out(
        (labels.recoded([_IGNORED]) == 0) & judged, f"{quoted(column)} is {_IGNORED}, which marks no label"
    )
    spellings = [name for name in labels.names if name.casefold() == cells.label_of(positive).casefold()]
    if len(labels.names) <= 2 and cells.label_of(positive) in spellings:  # Such as "A" and "a", which are then two.
        spellings = [cells.label_of(positive)]
    if len(labels.names) > 2:
        undecided = {name for name in labels.names if name.casefold() in _UNDECIDED}
        _warn_of_gaps({*labels.gap_words(), *undecided} - {*spellings}, labels, ledger, judged)
    return np.asarray(labels.recoded(spellings) >= 0)


def comparable(truth: cells.Labels, answers: cells.Labels) -> tuple[cells.Labels, cells.Labels]:
    """Spell labels and predictions so that they share names: as they are, as yes and no, or without their case."""
    for spell in (str, _as_flag, str.casefold):
        truth_names, answer_names = ([spell(name) for name in side.names] for side in (truth, answers))
        if not set(truth_names).isdisjoint(answer_names) and len(set(truth_names)) == len(truth_names):
            return truth._replace(names=truth_names), answers._replace(names=answer_names)
    return truth, answers


def _as_flag(name: str) -> str:
    return f"{cells.FLAGS[name.casefold()]:.0f}" if name.casefold() in cells.FLAGS else name


def compare_labels(label: str, prediction: str, ledger: Ledger, judged: Bools) -> Bools:
    """Read whether each row's prediction equals its label. Rows that lack either are left out."""
    truth, answers = comparable(cells.labels(ledger.frame[label]), cells.labels(ledger.frame[prediction]))
    ledger.leave_out((truth.codes < 0) & judged, f"{quoted(label)} has no value")
    for mark in [_IGNORED, *["-1"] * ({"0", "1"} <= set(truth.names))]:
        if mark in truth.names and mark not in answers.names:
            ledger.leave_out((truth.recoded([mark]) == 0) & judged, f"{quoted(label)} is {mark}, which marks no label")
    ledger.leave_out((answers.codes < 0) & judged, f"{quoted(prediction)} has no value", option="abstain")
    never_predicted = {word for word in truth.gap_words() if word not in answers.names}
    _warn_of_gaps(never_predicted.union(truth.gaps_among_numbers()), truth, ledger, judged)
    given = answers.recoded(truth.names)
    strangers = np.bincount(answers.codes[ledger.kept & judged & (given < 0)], minlength=len(answers.names))
    _warn_of_strangers({answers.names[code]: int(strangers[code]) for code in np.flatnonzero(strangers)}, truth, ledger)
    if (ledger.kept & judged).any() and not (given >= 0).any():
        examples = f"{listed(answers.names, 3)} against {listed(truth.names, 3)}"
        ledger.say(
            f"no value of {quoted(prediction)} is ever a label ({examples}), so all count as wrong.",
            warning=True,
            is_grave=True,
        )
    return np.asarray(given == truth.codes)


def class_positions(label: str, columns: Mapping[str, str], ledger: Ledger) -> Ints:
    """Find the place of each row's label among the `columns`, each of which stands for a class."""
    truth = cells.labels(ledger.frame[label])
    classes = list(columns.values())
    if classes == ["0", "1"] and set(truth.names) == {"-1", "1"}:  # Here -1 is a class, and not a row without a label.
        ledger.say(f"label -1 is taken to be {quoted(next(iter(columns)))}.", warning=True)
        classes = ["-1", "1"]
    positions = truth.recoded(classes)
    unlabelled = (truth.codes < 0) | (truth.recoded([name for name in truth.names if re.fullmatch(r"-\d+", name)]) >= 0)
    ledger.leave_out(unlabelled & (positions < 0), f"{quoted(label)} is empty or negative")
    span = f"{len(classes):,} classes, {quoted(classes[0])} to {quoted(classes[-1])}"
    numbered = classes == list(map(str, range(len(classes))))
    way = " (or name the columns after the classes)" * numbered
    ledger.refuse(positions < 0, label, f"must name one of the {span}{way}")
    if numbered and "0" not in (first := next(iter(columns))):
        ledger.say(f"label 0 is taken to be {quoted(first)}, and so on in column order.", warning=True)
    return positions


def _warn_of_gaps(doubted: set[str], truth: cells.Labels, ledger: Ledger, judged: Bools) -> None:
    for word in sorted(doubted):
        if (rows := (truth.codes == truth.names.index(word)) & ledger.kept & judged).any():
            ledger.notices.append(gap_as_class(ledger.where, word, ledger.frame.index[rows]))


def _sounds_like_abstaining(answer: str) -> bool:
    return len(answer) < 30 and (answer.casefold() in cells.MISSING_WORDS or bool(_ABSTAINING.search(answer)))


def _warn_of_strangers(strangers: dict[str, int], truth: cells.Labels, ledger: Ledger) -> None:
    """Warn of predictions that are never a label, and so count as wrong, but were hardly meant so.

    `strangers` has the number of rows of each.
    """
    folded = {name.casefold() for name in truth.names}
    if by_case := [name for name in strangers if name.casefold() in folded]:
        rows = counted(sum(strangers[name] for name in by_case), "row")
        ledger.say(
            f"predictions that differ from a label only in case, {listed(by_case, 3)}, count as wrong ({rows}).",
            warning=True,
        )
    if unsure := list(filter(_sounds_like_abstaining, strangers)):
        rows = counted(sum(strangers[name] for name in unsure), "row")
        text = f"the prediction {listed(unsure, 3)} is never a label, and counts as wrong, not as abstaining ({rows})."
        ledger.say(text, warning=True, option="abstain")
