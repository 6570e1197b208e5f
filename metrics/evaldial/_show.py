"""The way from the library to a live dial."""

from typing import Any

from evaldial._core.display import drawing


def show(data: Any, view: str | None = None, *, display: bool = True, **options: Any) -> Any:
    """Draw a view's headline, charts and live dial: in the cell of a notebook, or else in the browser.

    It needs no server and no network. In Jupyter, moving the dial changes what is returned.

    Args:
        data: a frame, an Arrow table, a dict of arrays, a pair of a matrix and its true labels, or a path. For several
            models, a dict of those by name, or a list.
        view: "selective", "calibration", "flagging", "consistency" or "retrieval". By default, what suits the data and
            the options.
        display: if False, nothing is drawn or opened yet, as suits a script that only saves.
        options: the flags of the view's command, with underscores: `target_precision=0.99`, `confidence="p"`,
            `baseline=old_frame`.

    Returns:
        The view. Its `threshold` is where the dial stands, and `review_threshold` where a second thumb does.
        `headline` and `results` have the sentence and the command's JSON results there, and `notices` and `plan` say
        how the data was read. `save(path)` writes it as .html or .md, or as
        a chart for print as .png, .svg or .pdf, where `figure=2` picks another chart.

    Raises:
        ChoiceError: the data can be read in more than one way. Its `readings` have the keywords to call again with.
        InputError: the data or an option cannot be used.

    Example:
        >>> import evaldial
        >>> rows = {"confidence": [0.9, 0.8, 0.7, 0.6], "correct": [1, 0, 1, 1]}
        >>> dial = evaldial.show(rows, threshold=0.75, display=False)
        >>> print(dial.headline)
        At 0.75 the model answers 50.0% of cases and is right on 50.0% of them.
    """
    return drawing("show")(data, view, display, options)
