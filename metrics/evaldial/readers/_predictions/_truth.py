"""Whether each row is right: from a column that says so, an outcome, or a label to compare with."""

import re

import numpy as np

from evaldial._arrays import Bools, Ints
from evaldial._phrases import counted, listed, quoted
from evaldial.errors import ChoiceError
from evaldial.readers import _cells as cells
from evaldial.readers._names import words
from evaldial.readers._notices import gap_as_class
from evaldial.readers._predictions._classes import ClassColumns
from evaldial.readers._predictions._ledger import Ledger

_ABSTAINING = re.compile(r"(?i)abstain|uncertain|unsure|unknown|don.?t.know|\bidk\b|refus|no.answer")


def read_correct(column: str, ledger: Ledger, judged: Bools) -> Bools:
    values = cells.flags(ledger.frame[column])
    ledger.leave_out(np.isnan(values) & judged, f"{quoted(column)} has no value")
    ledger.leave_out((values == 0.5) & judged, f"{quoted(column)} is 0.5, a draw")
    no = -1 if (values == -1).any() and not (values == 0).any() else 0
    ledger.refuse((values != 1) & (values != no) & judged, column, "must be 1 or 0, true or false, or the like")
    return np.asarray(values == 1)


def read_outcome(column: str, score: str, positive: str | None, ledger: Ledger, judged: Bools) -> Bools:
    """Whether the positive class came true. Of two named classes, the user or `score`'s name says which."""
    labels = cells.labels(ledger.frame[column])
    if positive is None:
        values = cells.flags(ledger.frame[column])
        if len(labels.names) != 2 or (np.isnan(values) | np.isin(values, (-1, 0, 0.5, 1))).all():
            return read_correct(column, ledger, judged)
        named = [name for name in labels.names if set(words(name)) <= set(words(score))]
        if len(named) != 1:
            question = f"{ledger.where}: which value of {quoted(column)} is {quoted(score)} the probability of?"
            raise ChoiceError(question, {"positive": sorted(labels.names)})
        positive = named[0]
        ledger.say(f"the positive class is {quoted(positive)}.", option="positive")
    if cells.label_of(positive) not in labels.names:
        question = f"{ledger.where}: {quoted(column)} never holds {quoted(positive)}."
        raise ChoiceError(question, {"positive": sorted(labels.names)})
    ledger.leave_out((labels.codes < 0) & judged, f"{quoted(column)} has no value")
    if len(labels.names) > 2:
        _warn_of_gaps(set(labels.gap_words()) - {cells.label_of(positive)}, labels, ledger, judged)
    return np.asarray(labels.recoded([cells.label_of(positive)]) == 0)


def compare_labels(label: str, prediction: str, ledger: Ledger, judged: Bools) -> Bools:
    truth, answers = cells.labels(ledger.frame[label]), cells.labels(ledger.frame[prediction])
    ledger.leave_out((truth.codes < 0) & judged, f"{quoted(label)} has no value")
    ledger.leave_out((answers.codes < 0) & judged, f"{quoted(prediction)} has no value", option="abstain")
    never_predicted = {word for word in truth.gap_words() if word not in answers.names}
    _warn_of_gaps(never_predicted.union(truth.gaps_among_numbers()), truth, ledger, judged)
    given = answers.recoded(truth.names)
    strangers = np.bincount(answers.codes[ledger.kept & judged & (given < 0)], minlength=len(answers.names))
    _warn_of_strangers({answers.names[code]: int(strangers[code]) for code in np.flatnonzero(strangers)}, truth, ledger)
    if (ledger.kept & judged).any() and not (given >= 0).any():
        examples = f"{listed(answers.names, 3)} against {listed(truth.names, 3)}"
        ledger.say(
            f"no value of {quoted(prediction)} is ever a label ({examples}), so all count as wrong.", warning=True
        )
    return np.asarray(given == truth.codes)


def class_positions(label: str, group: ClassColumns, ledger: Ledger) -> Ints:
    """Which of the group's columns each row's label names."""
    truth = cells.labels(ledger.frame[label])
    positions = truth.recoded(list(group.classes))
    unlabelled = (truth.codes < 0) | (truth.recoded([n for n in truth.names if re.fullmatch(r"-\d+", n)]) >= 0)
    ledger.leave_out(unlabelled & (positions < 0), f"{quoted(label)} is empty or negative")
    classes = f"{len(group.classes):,} classes, {quoted(group.classes[0])} to {quoted(group.classes[-1])}"
    ledger.refuse(positions < 0, label, f"must name one of the {classes}")
    if group.by_order:
        ledger.say(f"label 0 is taken to be {quoted(group.columns[0])}, and so on in column order.", warning=True)
    return positions


def _warn_of_gaps(doubted: set[str], truth: cells.Labels, ledger: Ledger, judged: Bools) -> None:
    for word in sorted(doubted):
        if (rows := (truth.codes == truth.names.index(word)) & ledger.kept & judged).any():
            ledger.notices.append(gap_as_class(ledger.where, word, ledger.frame.index[rows]))


def _sounds_like_abstaining(answer: str) -> bool:
    return len(answer) < 30 and (answer.casefold() in cells.MISSING_WORDS or bool(_ABSTAINING.search(answer)))


def _warn_of_strangers(strangers: dict[str, int], truth: cells.Labels, ledger: Ledger) -> None:
    """Predictions that are never a label count as wrong. Some kinds of them were hardly meant so."""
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
