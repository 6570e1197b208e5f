"""Files of scores, read whole or tallied piece by piece."""

from collections.abc import Callable, Mapping, Sequence
from operator import attrgetter
from typing import Any

from evaldial._core.statistics.tally import Tally, tally
from evaldial.errors import InputError
from evaldial.readers import _vocabulary as names
from evaldial.readers._evidence import lean
from evaldial.readers._folder import Folder
from evaldial.readers._keywords import chosen_by
from evaldial.readers._models._files import read_models
from evaldial.readers._models._pieces import Pieces
from evaldial.readers._models._reader import Reader
from evaldial.readers._notices import ErrorHandler
from evaldial.readers._plan import Plan
from evaldial.readers._scores._candidates import ScoreCandidates
from evaldial.readers._scores._columns import ScoreColumns
from evaldial.readers._scores._dataset import Scores, ScoreSet, TalliedScores
from evaldial.readers._scores._propose import recipes_for
from evaldial.readers._scores._read import SHAPES, read_model
from evaldial.readers._source import SourceLike
from evaldial.readers._tables import ParquetSet, Table
from evaldial.readers._vocabulary import Fit, fit


def _auroc(models: Sequence[Scores]) -> str:
    return f"{sum(lean(model.risk, model.outcome).auroc for model in models) / len(models):.2f} AUROC"


def _tallies(model: Scores, device: str) -> tuple[Tally, None]:
    return tally(model.risk, model.outcome, device=device, **model.sampling), None


_READER = Reader("scores", ScoreCandidates, recipes_for, SHAPES, read_model, _auroc, attrgetter("outcome"), _tallies)


def read_scores(
    *files: SourceLike | Folder | Table,
    labels_file: SourceLike | Table | None = None,
    plan: Plan | None = None,
    by_file: Mapping[str, ScoreColumns] | None = None,
    on_error: ErrorHandler | None = None,
    **columns: Any,
) -> ScoreSet:
    r"""Read every model's scores and outcomes, for flagging, from files and folders.

    A file that holds only outcomes, whether among `files` or given as `labels_file`, is joined to those that need it.

    Args:
        files: each a path, a `Source`, a `Folder` or a `Table`.
        labels_file: a file of outcomes, which is joined by id, or else row by row.
        plan: a plan to follow. The files that it covers are read by it, with nothing inferred.
        by_file: by file name, choices that replace `columns` for that file.
        on_error: takes the name and the error of each table that cannot be read as scores, in place of raising. A file
            that cannot be opened as a table at all still raises.
        columns: the fields of `ScoreColumns`, such as `positive="spam"`. Whatever is left unset is detected.

    Returns:
        The models, with notices and the plan that they were read by.

    Raises:
        ChoiceError: a file can be read in more than one way. Its `readings` have the keywords to call again with.
        InputError: a file cannot be read, or is too large to hold and needs `tally_scores`.

    Example:
        >>> from evaldial.readers import Source, read_scores
        >>> file = Source.from_bytes("pets.csv", b"label,p_cat,p_dog,p_fox\ncat,.7,.2,.1\nfox,.1,.4,.5\ndog,.2,.8,0\n")
        >>> model = read_scores(file, positive="dog").models[0]
        >>> model.score.tolist(), model.outcome.tolist()
        ([0.2, 0.4, 0.8], [False, False, True])
    """
    return ScoreSet(
        **vars(read_models(_READER, files, labels_file, plan, chosen_by(ScoreColumns, columns), by_file, on_error))
    )


def tally_scores(
    data: SourceLike | Folder | ParquetSet,
    *,
    device: str = "auto",
    client: Any = None,
    progress: Callable[[float], object] = lambda done: None,
    plan: Plan | None = None,
    **columns: Any,
) -> TalliedScores:
    """Tally scores that are too large to hold, from Parquet, a row group at a time.

    Args:
        data: a Parquet file or a folder of them, as a path, a `Source`, a `Folder` or a `ParquetSet`.
        device: where each piece is reduced, as for `tally`.
        client: a Dask client, to tally the pieces on its cluster and not in this process.
        progress: called after each piece with the share that is done, up to 1.
        plan: a plan to follow. Without one that covers `data`, the first rows decide how all are read.
        columns: the fields of `ScoreColumns`. Whatever is left unset is detected.

    Returns:
        Each model's tally, with notices and the plan.

    Raises:
        ChoiceError: the first rows can be read in more than one way.
        InputError: there are no rows, or a piece cannot be read.

    Example:
        >>> import pandas as pd
        >>> from evaldial import PrecisionRecall
        >>> from evaldial.readers import Source, tally_scores
        >>> content = pd.DataFrame({"score": [0.9, 0.6, 0.2], "is_fraud": [1, 0, 0]}).to_parquet()
        >>> tallied = tally_scores(Source.from_bytes("cards.parquet", content), device="cpu")
        >>> PrecisionRecall.from_tally(tallied.tallies["cards"]).average_precision
        1.0
    """
    pieces = Pieces.of(_READER, data, plan, chosen_by(ScoreColumns, columns))
    if len(directions := {model.lower_is_riskier for model in pieces.head.models}) > 1:
        raise InputError(f"The scores of {pieces.name} run in different directions. Open one at a time.")
    tallies, _, notices = pieces.tallied(device, client, progress)
    return TalliedScores(tallies, directions.pop(), notices, pieces.head.plan)


def holds_scores(table: Table) -> bool:
    """Whether a table is plainly for flagging: it has a score, and an outcome that is named for an event to catch.

    So is one whose score is no probability, beside a label of two classes and nothing that could be a prediction.
    """
    candidates = ScoreCandidates(table)
    is_repeated = any(fit(column, names.TRIAL, names.ID) == Fit.EXACTLY for column in candidates.columns)
    if not candidates.scores or any(candidates.flags) or is_repeated:
        return False
    if candidates.events and not any(candidates.named_labels):
        return True
    is_labelled = any(candidates.is_binary(label) for rank in candidates.named_labels for label in rank)
    are_ranks = not any(map(candidates.is_in_unit, candidates.scores)) and not any(candidates.predictions[:2])
    return is_labelled and are_ranks and len(candidates.scores) == 1 and not table.matrices
