"""Files of predictions, read whole or tallied piece by piece."""

from collections.abc import Callable, Mapping, Sequence
from operator import attrgetter
from typing import Any

import numpy as np

from evaldial._core.statistics.tally import Tally, tally
from evaldial.errors import InputError
from evaldial.readers import _vocabulary as names
from evaldial.readers._arrays import ARRAY_SUFFIXES, array_names
from evaldial.readers._folder import Folder
from evaldial.readers._keywords import chosen_by
from evaldial.readers._models._candidates import Candidates
from evaldial.readers._models._files import read_models
from evaldial.readers._models._pieces import Pieces
from evaldial.readers._models._reader import Reader
from evaldial.readers._notices import ErrorHandler
from evaldial.readers._plan import Plan
from evaldial.readers._predictions._columns import PredictionColumns
from evaldial.readers._predictions._dataset import Predictions, PredictionSet, Tallied
from evaldial.readers._predictions._propose import recipes_for
from evaldial.readers._predictions._read import SHAPES, read_model
from evaldial.readers._source import Source, SourceLike
from evaldial.readers._tables import ParquetSet, Table
from evaldial.readers._vocabulary import says


def _accuracy(models: Sequence[Predictions]) -> str:
    return f"{np.concatenate([model.correct for model in models]).mean():.0%} right"


def _tallies(model: Predictions, device: str) -> tuple[Tally, Tally | None]:
    shared = {"abstained": model.abstained, "device": device, **model.sampling}
    positive = None if model.probability is None else tally(model.probability, model.outcome, **shared)
    return tally(model.confidence, model.correct, **shared), positive


_READER = Reader("predictions", Candidates, recipes_for, SHAPES, read_model, _accuracy, attrgetter("correct"), _tallies)


def read_predictions(
    *files: SourceLike | Folder | Table,
    labels_file: SourceLike | Table | None = None,
    plan: Plan | None = None,
    by_file: Mapping[str, PredictionColumns] | None = None,
    on_error: ErrorHandler | None = None,
    **columns: Any,
) -> PredictionSet:
    r"""Read every model's predictions from files and folders.

    A file that holds only labels, whether among `files` or given as `labels_file`, is joined to those that need it.

    Args:
        files: each a path, a `Source`, a `Folder` or a `Table`.
        labels_file: a file of true labels, which is joined by id, or else row by row.
        plan: a plan to follow. The files that it covers are read by it, with nothing inferred.
        by_file: by file name, choices that replace `columns` for that file.
        on_error: takes the name and the error of each table that cannot be read as predictions, in place of raising. A
            file that cannot be opened as a table at all still raises.
        columns: the fields of `PredictionColumns`, such as `confidence="p"`. Whatever is left unset is detected.

    Returns:
        The models, with notices and the plan that they were read by.

    Raises:
        ChoiceError: a file can be read in more than one way. Its `readings` have the keywords to call again with.
        InputError: a file cannot be read, or is too large to hold and needs `tally_predictions`.

    Example:
        >>> from evaldial.readers import Source, read_predictions
        >>> file = Source.from_bytes("bert.csv", b"label,prediction,confidence\ncat,cat,0.9\ndog,cat,0.6\n")
        >>> model = read_predictions(file).models[0]
        >>> model.name, model.confidence.tolist(), model.correct.tolist()
        ('bert', [0.9, 0.6], [True, False])
    """
    model_set = read_models(_READER, files, labels_file, plan, chosen_by(PredictionColumns, columns), by_file, on_error)
    return PredictionSet(**vars(model_set))


def tally_predictions(
    data: SourceLike | Folder | ParquetSet,
    *,
    device: str = "auto",
    client: Any = None,
    progress: Callable[[float], object] = lambda done: None,
    plan: Plan | None = None,
    **columns: Any,
) -> Tallied:
    """Tally predictions that are too large to hold, from Parquet, a row group at a time.

    Args:
        data: a Parquet file or a folder of them, as a path, a `Source`, a `Folder` or a `ParquetSet`.
        device: where each piece is reduced, as for `tally`.
        client: a Dask client, to tally the pieces on its cluster and not in this process.
        progress: called after each piece with the share that is done, up to 1.
        plan: a plan to follow. Without one that covers `data`, the first rows decide how all are read.
        columns: the fields of `PredictionColumns`. Whatever is left unset is detected.

    Returns:
        Each model's tally, with notices and the plan.

    Raises:
        ChoiceError: the first rows can be read in more than one way.
        InputError: there are no rows, a piece cannot be read, or the models are on different scales.

    Example:
        >>> import pandas as pd
        >>> from evaldial.readers import Source, tally_predictions
        >>> content = pd.DataFrame({"confidence": [0.9, 0.6, 0.9], "correct": [1, 0, 1]}).to_parquet()
        >>> tallied = tally_predictions(Source.from_bytes("bert.parquet", content), device="cpu")
        >>> tallied.tallies["bert"].confidence.tolist()
        [0.6, 0.9]
    """
    pieces = Pieces.of(_READER, data, plan, chosen_by(PredictionColumns, columns))
    if len({model.origin.scale for model in pieces.head.models}) > 1:
        raise InputError(f"The models of {pieces.name} are on different scales. Open one at a time, or name the scale.")
    tallies, positive, notices = pieces.tallied(device, client, progress)
    return Tallied(tallies, positive, pieces.head.models[0].scale, notices, pieces.head.plan)


def holds_predictions(source: Source, open_table: Callable[[Source], Table]) -> bool:
    """Whether a file plainly has a confidence or a probability, and in a table something to judge that by."""
    plain = names.CONFIDENCE | names.PROBABILITY
    if source.suffix in ARRAY_SUFFIXES:
        return says(" ".join([source.stem, *array_names(source)]), plain | names.LOGIT)
    table = Candidates(open_table(source))
    return any(says(score, plain) for score in table.scores) and any(table.flags + table.labels)
