"""`evaldial probe`, which tests a fuzzy matcher on damaged copies of a list of names."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

import evaldial
from evaldial.readers import read_names
from evaldial.selective import Scorer
from evaldial_app.core import escape
from evaldial_app.shells.cli.output import progress
from evaldial_app.shells.cli.terminal import print_notices
from evaldial_app.shells.saving import Output, check_name, save


def probe(
    reference: Annotated[Path, typer.Argument(help="The names: one on each line, or a column of a table.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The CSV file to write.")] = Path("probe.csv"),
    real: Annotated[int, typer.Option(min=1, help="How many names to damage, at most.")] = 500,
    traps: Annotated[int, typer.Option(min=0, help="How many random strings to add.")] = 150,
    seed: Annotated[int, typer.Option(help="Fixes the sample, the damage and the order.")] = 5,
    scorer: Annotated[Scorer, typer.Option(help="How rapidfuzz scores a match.")] = "ratio",
    column: Annotated[str | None, typer.Option(help="The table's column of names.")] = None,
) -> None:
    """Test a fuzzy matcher on a list of names, with no labelled data, and write its predictions."""
    if output.exists() and reference.exists() and output.samefile(reference):
        raise evaldial.InputError(f"{output} is the reference list. Name another file with -o.")
    check_name(output, "CSV")
    names, notices = read_names(reference, column=column)
    with progress("Matching"):
        result = evaldial.probe(names, evaldial.fuzzy_matcher(names, scorer=scorer), real=real, traps=traps, seed=seed)
    save([Output(output, "CSV", escape.csv_bytes(result.to_frame()))], inputs=[reference.expanduser()])
    print_notices(notices)
    damaged = [row for row in result.rows if row.kind == "real"]
    typer.echo(
        escape.terminal(
            f"Wrote {len(damaged):,} damaged names, {sum(row.correct for row in damaged):,} of them matched "
            f"rightly, and {traps:,} traps to {output}. Open it with: evaldial serve {shlex.quote(str(output))}"
        )
    )
