"""What a user can say about a file of scores."""

from dataclasses import dataclass
from typing import Literal

from evaldial.errors import InputError
from evaldial.readers._models._columns import ModelColumns


@dataclass(frozen=True)
class ScoreColumns(ModelColumns):
    """Which column of a file of scores plays which part. Whatever is left unset is detected.

    A field that holds several values may be given just one.

    Attributes:
        score: the number that ranks the rows by risk. Several columns are several models. One class of a matrix is
            a column such as "probs[3]".
        outcome: what each row truly was.
        positive: the value of `outcome` that is to be flagged, where it is not 1 or true. All others are negative.
        riskier: whether "higher" or "lower" scores are flagged.
        softmax: the name of a set of logits, one for each class, of which `score` is one. Its probability is read.
        prediction: the predicted one of two classes, where `score` is the confidence in that; or "" where it is not.
        model_column: the column that names each row's model, or "" to treat all rows as one model. Several are
            joined: "model + prompt".
        id: the columns that identify a row, to join a labels file or to compare models.
        ignore: the columns that play no part, whatever they are called.
        cluster: the id that is the same for rows that are not independent, or "" if all are. Several are joined.
        weight: how many cases each row stands for, or "" if no column says so.

    Raises:
        InputError: `riskier` is neither "higher" nor "lower".

    Example:
        >>> from evaldial.readers import ScoreColumns
        >>> ScoreColumns(score="fico", outcome="status", positive="default", riskier="lower").score
        ('fico',)
    """

    score: tuple[str, ...] = ()
    outcome: str | None = None
    positive: str | None = None
    riskier: Literal["higher", "lower"] | None = None
    softmax: str | None = None
    prediction: str | None = None
    model_column: str | None = None
    id: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    cluster: str | None = None
    weight: str | None = None

    _scores = ("score",)
    _truths = ("outcome",)
    _columns = ("score", "outcome", "prediction", "id")

    def __post_init__(self) -> None:
        if self.riskier not in (None, "higher", "lower"):
            raise InputError(f"riskier must be 'higher' or 'lower', but is {self.riskier!r}.")
        super().__post_init__()
