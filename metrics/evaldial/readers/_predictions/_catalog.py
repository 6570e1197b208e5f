"""Which parts a table's columns could play, judged by their names and by a sample of their cells."""

from collections.abc import Iterable
from functools import cached_property

import numpy as np

from evaldial._arrays import Floats
from evaldial.errors import InputError
from evaldial.readers import _cells as cells
from evaldial.readers._names import words
from evaldial.readers._tables import Table

CONFIDENCE = frozenset({"confidence", "confidences", "conf", "confs", "certainty", "msp"})
PROBABILITY = frozenset({"probability", "probabilities", "prob", "probs", "proba", "probas", "p", "softmax"})
LOGIT = frozenset({"logit", "logits"})
LOG = frozenset({"logprob", "logprobs", "logp", "log"})
SCORE = frozenset({"score", "scores", "similarity", "margin"}) | PROBABILITY | LOGIT | (LOG - {"log"})

_CORRECT = frozenset({"correct", "correctness", "iscorrect"})
_PASSED = frozenset({"right", "hit", "success", "passed", "pass", "acc", "accuracy", "match", "em", "ok"})
_CLASS = frozenset({"label", "labels", "class", "answer", "y", "category"})
_TRUE = frozenset({"true", "truth", "ground", "groundtruth", "gold", "gt", "target", "targets", "actual"}) | {
    *("expected", "reference", "outcome", "outcomes", "obs", "observed", "observation", "ytrue")
}
_PREDICTED = frozenset({"pred", "preds", "predicted", "prediction", "predictions", "ypred", "yhat", "hat"}) | {
    *("guess", "output", "response", "forecast")
}
_ROLE = CONFIDENCE | SCORE | _CORRECT | _PASSED | _CLASS | _TRUE | _PREDICTED | {"is", "was"}
_MODEL = ("model", "llm", "system", "method", "matcher", "classifier", "forecaster", "agent", "checkpoint")
_ID = frozenset({"id", "ids", "key", "idx", "index", "uid", "uuid", "qid", "filename"})

_SAMPLE = 2000


def stem(column: str) -> tuple[str, ...]:
    """What is left of a name without its role: 'bert_conf' and 'bert_correct' share ('bert',)."""
    return tuple(word for word in words(column) if word not in _ROLE)


def names_a_label(name: str) -> bool:
    named = set(words(name))
    return bool(named & (_CLASS | _TRUE)) and not named & (_PREDICTED | CONFIDENCE | SCORE)


class Catalog:
    """The candidates for each part. Empty columns, and those of a matrix, are candidates for none."""

    def __init__(self, table: Table) -> None:
        self.file = table.name
        self.all = table.columns
        self.matrices = table.matrices
        self.plain = [column for column in table.single_columns if table.frame[column].count()]
        # Spread over the file, since its first rows may all be of one model or one class.
        self.sample = table.frame.iloc[:: max(1, len(table.frame) // _SAMPLE) | 1]

    @cached_property
    def confidences(self) -> list[str]:
        return [column for column in self._named(CONFIDENCE) if self._is_numeric(column) or not stem(column)]

    @cached_property
    def scores(self) -> list[str]:
        """Numbers that are named as probabilities or scores, or as predictions without being classes."""
        named = [c for c in self._named(SCORE) if self._is_numeric(c) and not self._is_truth(c)]
        return _unique([*named, *(column for column in self._named(_PREDICTED) if self._is_fraction(column))])

    @cached_property
    def fractions(self) -> list[str]:
        return [column for column in self.plain if self._is_fraction(column)]

    @cached_property
    def corrects(self) -> list[str]:
        named = [c for c in self._named(_CORRECT) if not set(words(c)) & (CONFIDENCE | SCORE)]
        named = [c for c in named if words(c)[-1] not in _CLASS]  # 'answer_correct', but not 'correct_answer'.
        sure = [column for column in named if not stem(column) or self.is_binary(column)]
        passed = [c for c in self._named(_PASSED) if self.is_binary(c) and c not in self.scores]
        return sure or [column for column in self.plain if self._says_correct(column)] or passed

    @cached_property
    def labels(self) -> list[str]:
        free = [c for c in self.plain if c not in (*self.confidences, *self.scores, *self.corrects)]
        free = [column for column in free if not set(words(column)) & _PREDICTED]
        true = [column for column in free if self._names_truth(column)]
        return _plainest(true or [column for column in free if set(words(column)) & _CLASS])

    def predictions(self, labels: Iterable[str]) -> list[str]:
        taken = {*self.confidences, *self.scores, *self.corrects, *labels}
        free = [column for column in self.plain if column not in taken]
        named = [column for column in free if set(words(column)) & _PREDICTED]
        classes = [column for column in free if set(words(column)) & _CLASS and not self._names_truth(column)]
        return named or classes

    @cached_property
    def models(self) -> list[str]:
        names = {(word, *rest) for word in _MODEL for rest in ((), ("name",), ("id",))}
        return [column for column in self.plain if words(column) in names and not self._is_fraction(column)]

    @cached_property
    def ids(self) -> list[str]:
        return [column for column in self._named(_ID) if column not in self.models]

    @cached_property
    def abstained(self) -> list[str]:
        named = self._named(frozenset({"abstained", "abstain", "abstains", "abstention"}))
        return [column for column in (["abstained"] if "abstained" in named else named) if self.is_binary(column)]

    def numbers(self, column: str) -> Floats:
        try:
            return cells.numbers(self.sample[column]).values
        except InputError:  # It is raised again, for the whole column, if the column is used.
            return np.full(len(self.sample), np.inf)

    def is_binary(self, column: str) -> bool:
        """Whether it holds yes and no, but for a few draws or strays."""
        try:
            values = cells.flags(self.sample[column])
        except InputError:
            return False
        present = values[~np.isnan(values) & (values != 0.5)]
        return len(present) > 0 and bool(np.isin(present, (-1, 0, 1)).mean() >= 0.9)

    def _named(self, vocabulary: frozenset[str]) -> list[str]:
        return [column for column in self.plain if vocabulary & set(words(column))]

    def _names_truth(self, column: str) -> bool:
        return bool(set(words(column)) & (_TRUE | _CORRECT))

    def _is_truth(self, column: str) -> bool:
        return self._names_truth(column) and self.is_binary(column)

    def _says_correct(self, column: str) -> bool:
        said = {name.casefold() for name in cells.labels(self.sample[column].iloc[:200]).names}
        return bool(said) and said <= {"correct", "incorrect", "wrong"}

    def _is_numeric(self, column: str) -> bool:
        written = self.sample[column].dropna().astype("str").str.strip().str.casefold()
        return bool(np.count_nonzero(~np.isnan(self.numbers(column))) * 2 > (~written.isin(cells.MISSING_WORDS)).sum())

    def _is_fraction(self, column: str) -> bool:
        values = self.numbers(column)
        values = values[np.isfinite(values)]
        inside = (values >= 0) & (values <= 1.001)
        return self._is_numeric(column) and bool((values * 2 % 1).any() and inside.mean() > 0.9)


def _unique(columns: list[str]) -> list[str]:
    return list(dict.fromkeys(columns))


def _plainest(columns: list[str]) -> list[str]:
    """'label' before 'label_source'."""
    return [column for column in columns if not stem(column)] or columns
