"""The plan for files of any kind."""

from typing import Any

from evaldial.errors import ChoiceError, InputError
from evaldial.readers._codes import read_codes
from evaldial.readers._folder import Folder, open_all
from evaldial.readers._kinds import kinds_of, prediction_tables
from evaldial.readers._plan import Kind, Plan
from evaldial.readers._predictions import read_predictions
from evaldial.readers._scores import read_scores
from evaldial.readers._source import SourceLike
from evaldial.readers._tables import open_table
from evaldial.readers._trials import read_trials


def propose(*paths: SourceLike | Folder, kind: Kind | None = None, **options: Any) -> Plan:
    r"""Work out how files would be read, without raising the questions that they leave.

    Args:
        paths: files and folders, each a path, a `Source` or a `Folder`.
        kind: "predictions", "scores", "trials" or "codes". By default, what they plainly hold, or else predictions.
        options: what you state, as keywords of that kind's reader.

    Returns:
        The plan. Pass it as `plan=` to the reader of its kind, once it has no `questions`.

    Raises:
        InputError: no path is given, or a file cannot be read for a reason that is no question.

    Example:
        >>> from evaldial.readers import Source, propose
        >>> plan = propose(Source.from_bytes("agent.csv", b"task,trial,reward\na,1,1\na,2,0\n"))
        >>> plan.kind, plan.questions
        ('trials', ())
        >>> plan.recipes[0].text
        "'task' as the scenario, 'trial' as the trial and 'reward' as the metric"
    """
    items = open_all(paths)
    if not items:
        raise InputError("Name at least one file or folder.")
    kind = kind or next((item_kind for kinds in kinds_of(items) for item_kind in kinds), "predictions")
    errors: dict[str, InputError] = {}
    if kind in ("predictions", "scores"):
        tables = [open_table(table) for item in items for table in prediction_tables(item)[0]]
        read = read_scores if kind == "scores" else read_predictions
        plan = read(*tables, on_error=errors.__setitem__, **options).plan
    else:
        plan = (read_trials if kind == "trials" else read_codes)(*items, on_error=errors.__setitem__, **options).plan
    for error in errors.values():
        if not (isinstance(error, ChoiceError) and plan.questions):
            raise error
    return plan
