"""What a file of scores is read into."""

from dataclasses import dataclass

from evaldial._core.data.arrays import Bools, Floats
from evaldial._core.statistics.tally import Tally
from evaldial.readers._models._dataset import ModelRows, ModelSet
from evaldial.readers._notices import Notice
from evaldial.readers._plan import Plan


@dataclass(frozen=True, eq=False, repr=False)
class Scores(ModelRows):
    r"""One model's usable rows, as the arguments of `precision_recall`.

    Attributes:
        name: the model's name, from its columns or else from its file.
        file: the name of its file.
        origin: the rows as the file has them. Its `frame` has all their columns, indexed by their number in the file.
        weights: how many cases each row stands for, or None.
        clusters: a number that is the same for rows that are not independent, or None.
        score: each row's score, as the file has it. One that is written as 85% is 0.85.
        outcome: whether each row is positive.
        lower_is_riskier: whether low scores are to be flagged.

    Example:
        >>> from evaldial.readers import Source, read_scores
        >>> model = read_scores(Source.from_bytes("cards.csv", b"score,is_fraud\n870,yes\n120,no\n")).models[0]
        >>> model.score.tolist(), model.outcome.tolist()
        ([870.0, 120.0], [True, False])
    """

    score: Floats
    outcome: Bools
    lower_is_riskier: bool = False

    @property
    def risk(self) -> Floats:
        """The scores, negated where lower is riskier."""
        return 0 - self.score if self.lower_is_riskier else self.score


@dataclass(frozen=True, repr=False)
class ScoreSet(ModelSet[Scores]):
    r"""The models that `read_scores` read, and how it read them.

    Attributes:
        models: the models, under distinct names.
        notices: what was chosen, left out or doubted.
        plan: the plan that they were read by, with any questions that are open.

    Example:
        >>> from evaldial.readers import Source, read_scores
        >>> file = Source.from_bytes("runs.csv", b"model,score,is_spam\na,0.9,1\nb,0.6,0\n")
        >>> [model.name for model in read_scores(file).models]
        ['a', 'b']
    """


@dataclass(frozen=True)
class TalliedScores:
    """Scores that `tally_scores` reduced to counts, without their rows.

    Attributes:
        tallies: by model, the `Tally` for `PrecisionRecall.from_tally`.
        lower_is_riskier: whether low scores are to be flagged. The tallies then hold the scores negated.
        notices: how the data was read, and the warnings. Those after the first 20 are only counted.
        plan: the plan that every piece was read by.

    Example:
        >>> import pandas as pd
        >>> from evaldial.readers import Source, tally_scores
        >>> content = pd.DataFrame({"fico": [580, 720], "default": [1, 0]}).to_parquet()
        >>> tallied = tally_scores(Source.from_bytes("loans.parquet", content), score="fico", riskier="lower")
        >>> tallied.lower_is_riskier, tallied.tallies["loans"].confidence.tolist()
        (True, [-720.0, -580.0])
    """

    tallies: dict[str, Tally]
    lower_is_riskier: bool
    notices: tuple[Notice, ...]
    plan: Plan
