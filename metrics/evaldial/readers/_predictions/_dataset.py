"""What a predictions file is read into."""

from dataclasses import dataclass, field

import numpy as np

from evaldial._core.data.arrays import Bools, Floats, Ints
from evaldial._core.data.probability import Scale
from evaldial._core.statistics.tally import Tally
from evaldial.readers import _cells as cells
from evaldial.readers._models._dataset import ModelRows, ModelSet
from evaldial.readers._notices import Notice
from evaldial.readers._plan import Plan


@dataclass(frozen=True, eq=False, repr=False)
class Predictions(ModelRows):
    r"""One model's usable rows, as the arguments of `risk_coverage` and `reliability`.

    Attributes:
        name: the model's name, from its columns or else from its file.
        file: the name of its file.
        origin: the rows as the file has them. Its `frame` has all their columns, indexed by their number in the file.
        weights: how many cases each row stands for, or None.
        clusters: a number that is the same for rows that are not independent, or None.
        confidence: how sure the model was of each row. Higher is surer, so an uncertainty is negated.
        correct: whether each row is right.
        abstained: which rows have no answer, or None if there is no such row.
        is_probability: if False, `confidence` is a score that only ranks the rows.
        probability: the probabilities of the positive class, where the file gave those. `confidence` is then max(p, 1 -
            p), and the positive class counts as predicted from 0.5 up.
        outcome: whether the positive class came true, beside a `probability`.

    Example:
        >>> from evaldial.readers import Source, read_predictions
        >>> file = Source.from_bytes("rain.csv", b"probability,outcome\n0.75,1\n0.25,1\n0.1,0\n")
        >>> model = read_predictions(file).models[0]
        >>> model.confidence.tolist(), model.correct.tolist()
        ([0.75, 0.75, 0.9], [True, False, True])
    """

    confidence: Floats
    correct: Bools
    abstained: Bools | None = None
    is_probability: bool = True
    probability: Floats | None = None
    outcome: Bools | None = None

    @property
    def scale(self) -> Scale:
        """The scale of the file's number for each row. For a score per class, that number is the top probability."""
        return "probability" if self.origin.classes and self.is_probability else self.origin.scale

    def logits(self) -> tuple[Floats, Ints] | None:
        """Return the arguments of `recalibrate_logits`: a logit per row and class, and each row's true class.

        Probabilities are given as their logarithms. The result is None if the file has no score per class, if its
        scores only rank or are probabilities that do not sum to 1, or if a row abstains.
        """
        classes, scale = self.origin.classes, self.origin.scale
        if classes is None or scale == "score" or self.abstained is not None:
            return None
        matrix = cells.matrix(self.origin.frame[list(classes.columns)])
        if scale in ("logit", "log"):
            return matrix, classes.labels
        totals = matrix.sum(axis=1, dtype=np.float64) / (100 if scale == "percent" else 1)
        if (np.abs(totals - 1) > 0.03).any():
            return None
        with np.errstate(divide="ignore"):
            return np.log(matrix.clip(0, None), dtype=np.float64 if matrix.size < 2**24 else np.float32), classes.labels


@dataclass(frozen=True, repr=False)
class PredictionSet(ModelSet[Predictions]):
    r"""The models that `read_predictions` read, and how it read them.

    Attributes:
        models: the models, under distinct names.
        notices: what was chosen, left out or doubted.
        plan: the plan that they were read by, with any questions that are open.

    Example:
        >>> from evaldial.readers import Source, read_predictions
        >>> file = Source.from_bytes("runs.csv", b"model,confidence,correct\na,0.9,1\nb,0.6,0\n")
        >>> [model.name for model in read_predictions(file).models]
        ['a', 'b']
    """

    plan: Plan = field(default=Plan("predictions"))


@dataclass(frozen=True)
class Tallied:
    """Predictions that `tally_predictions` reduced to counts, without their rows.

    Attributes:
        tallies: by model, the `Tally` of its confidences.
        positive: by model, the `Tally` of its positive-class probabilities, if it has them.
        scale: what the file's numbers are.
        notices: how the data was read, and the warnings. Those after the first 20 are only counted.
        plan: the plan that every piece was read by.

    Example:
        >>> import pandas as pd
        >>> from evaldial.readers import Source, tally_predictions
        >>> content = pd.DataFrame({"probability": [0.9, 0.2], "outcome": [1, 0]}).to_parquet()
        >>> tallied = tally_predictions(Source.from_bytes("rain.parquet", content), device="cpu")
        >>> tallied.scale, tallied.positive["rain"].confidence.tolist()
        ('probability', [0.2, 0.9])
    """

    tallies: dict[str, Tally] = field(default_factory=dict)
    positive: dict[str, Tally] = field(default_factory=dict)
    scale: Scale = "probability"
    notices: tuple[Notice, ...] = ()
    plan: Plan = field(default=Plan("predictions"))
