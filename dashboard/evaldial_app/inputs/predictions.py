"""Prediction files: a confidence and a truth on each row."""

from dataclasses import dataclass
from types import MappingProxyType
from typing import Any, Self, TypeAlias

from evaldial import RiskCoverage, Tally, risk_coverage, tally
from evaldial.readers import ParquetSet, PredictionColumns, Predictions, Scale, read_predictions, tally_predictions
from evaldial_app.core.term import Term
from evaldial_app.inputs.models.dataset import ModelData, TableModel
from evaldial_app.inputs.models.files import SHARED_ROLES, SHARED_TERMS, ModelFiles, Reduced

_TERMS = {
    "confidence": Term("Confidence", "The column of how sure the model was. Several columns are several models."),
    "correct": Term("Correct", "The column of whether the prediction was right."),
    "label": Term("Label", "The column of the true class."),
    "prediction": Term("Prediction", "The column of the predicted class."),
    "probability": Term("Probability", "The column of the positive class's probability. Several are several models."),
    "outcome": Term("Outcome", "The column of whether the positive class came true."),
    "positive": Term("Positive class", "The outcome that the probability is of, where that is not 1 or true."),
    "classes": Term("Class scores", "The name of a matrix, or the start that a column per class has in common."),
    "scale": Term(
        "Scale", "What the numbers are. A score only ranks the rows. So does an uncertainty, where lower is surer."
    ),
    "abstain": Term("Abstains with", "A prediction that means 'no answer'."),
    "wrong": Term("Wrong", "The column of whether the prediction was wrong, in place of a correct one."),
    "abstained": Term("Abstained", "The column of whether the model gave no answer."),
    **SHARED_TERMS,
}

_ROLES = {
    **{role: _TERMS[role].label for role in ("confidence", "probability", "correct", "wrong", "label")},
    **{role: _TERMS[role].label for role in ("prediction", "outcome", "classes", "abstained")},
    **SHARED_ROLES,
}


@dataclass(frozen=True, eq=False)
class Model(TableModel[Predictions]):
    """One model's predictions, reduced to a curve. `positive` tallies positive-class probabilities, if it has them."""

    scale: Scale
    curve: RiskCoverage
    positive: Tally | None

    @classmethod
    def of(cls, rows: Predictions, place: int, digest: str, device: str) -> Self:
        shared: Any = {"abstained": rows.abstained, "device": device, **rows.sampling}
        curve = risk_coverage(rows.confidence, rows.correct, **shared)
        positive = None if rows.probability is None else tally(rows.probability, rows.outcome, **shared)
        return cls(digest, rows.name, place, rows.file, rows, rows.scale, curve, positive)

    @property
    def is_probability(self) -> bool:
        return self.scale not in ("score", "uncertainty")

    @property
    def tally(self) -> Tally:
        return self.curve.tally

    def tally_of(self, kind: str) -> Tally:
        """The tally that calibration of this `kind`, "top-label" or "positive-class", is computed from."""
        return self.positive if kind == "positive-class" and self.positive else self.tally


Dataset: TypeAlias = ModelData[Model]


class PredictionFiles(ModelFiles[Model]):
    kind = "predictions"
    neighbours = ("scores",)
    paths_help = "Prediction files, or folders of them."
    samples = MappingProxyType({"digits.csv": "digit classifiers", "cities.csv": "city-name matchers"})
    choices = PredictionColumns
    terms = _TERMS
    by_file_key = "columns"
    model_type = Model
    read_tables = read_predictions
    roles = _ROLES
    fields = ("scale", "positive", "abstain")

    def tallied(self, source: ParquetSet, digest: str, **settings: Any) -> Reduced:
        sums, models = tally_predictions(source, **settings), []
        for name, counts in sums.tallies.items():
            curve = RiskCoverage.from_tally(counts)
            models.append(Model(digest, name, 0, source.name, None, sums.scale, curve, sums.positive.get(name)))
        return Reduced(models, sums.notices, sums.plan)


PREDICTIONS = PredictionFiles()
