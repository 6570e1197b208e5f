"""The command of any view: its flags, and how its findings are printed, gated and written."""

import importlib
import threading
from collections.abc import Sequence
from dataclasses import replace
from inspect import Parameter
from pathlib import Path
from typing import Any, NamedTuple

import typer

from evaldial import ChoiceError, InputError
from evaldial.hardware import resolve_device
from evaldial.phrases import listed, quoted
from evaldial_app.core import escape
from evaldial_app.core.hardware import Hardware
from evaldial_app.core.options import CHANGING, ViewOptions
from evaldial_app.core.reading import read
from evaldial_app.core.view import AnyView, Section
from evaldial_app.settings import Settings
from evaldial_app.shells.checks import check_read, uncovered_files, with_baseline, with_plan
from evaldial_app.shells.cli import RequirementFailed
from evaldial_app.shells.cli.flags import READING, given, option_flags, paths_argument, reading_flags, taking_several
from evaldial_app.shells.cli.gate import Requirement
from evaldial_app.shells.cli.output import print_json, progress
from evaldial_app.shells.cli.signature import declare, flag
from evaldial_app.shells.command import flag_named
from evaldial_app.shells.findings import findings_of
from evaldial_app.shells.report import IMAGES, format_of, output_of
from evaldial_app.shells.report.contents import Report
from evaldial_app.shells.report.markdown import summary
from evaldial_app.shells.saving import Output, paths_of, save


class _Run(NamedTuple):
    """The flags that every view's command has."""

    as_json: bool = False
    markdown: bool = False
    baseline: Sequence[Path] = ()
    section: Sequence[str] = ()
    require: Sequence[str] = ()
    report: Path | None = None
    figure: str | None = None
    plan: Path | None = None
    quiet: bool = False
    device: str = "auto"
    scheduler: str | None = None


def add_command(app: typer.Typer, view: AnyView) -> None:
    of_options, of_reading, of_run = option_flags(view.options), reading_flags(view.input), _run_flags(view)

    def command(*, paths: list[Path] | None, **values: Any) -> None:
        paths, options = view.from_command(paths or [], view.options.of(**given(values, of_options)))
        _run(view, paths, given(values, of_reading), options, _Run(**given(values, of_run)))

    declare(command, [paths_argument(view.input.paths_help), *of_options, *of_reading, *of_run])
    several = [
        flag_named(view.options.flag_of(name) or name)
        for name in view.options.model_fields
        if view.options.use(name).takes_several
    ]
    app.command(view.name, help=view.question, cls=taking_several(several))(command)


def _run_flags(view: AnyView) -> list[Parameter]:
    titles, settings = listed([section.title for section in view.sections], 20), Settings.model_fields
    return [
        flag("as_json", bool, "Print one JSON object instead of tables.", written="json"),
        flag("markdown", bool, "Print a short summary in Markdown, for a pull request or a CI job's page."),
        flag(
            "baseline",
            list[Path],
            "An earlier run's file or folder, to compare with. Repeats.",
            rich_help_panel=CHANGING,
        ),
        flag("section", list[str], f"Also print this section, of {titles}. Repeats."),
        flag("require", list[str], "Exit with 1 unless this holds, as 'aurc<=0.1'. Repeats."),
        flag("report", Path, "Also write the view as .html or .md, or a chart as .png, .svg or .pdf."),
        flag(
            "figure", str, "The chart that --report draws: its title, or its number from 1. By default, the main one."
        ),
        flag("plan", Path, "Read by this plan, from `evaldial inspect --json`.", rich_help_panel=READING),
        flag("quiet", bool, "Print no figures and no warnings, but only errors and failed requirements."),
        flag("device", str, settings["device"].description),
        *[flag("scheduler", str, settings["scheduler"].description)] * view.input.takes_scheduler,
    ]


def _check_flags(run: _Run, options: ViewOptions, requirements: Sequence[Requirement]) -> None:
    """Refuse what can be refused before any file is read."""
    if run.as_json and run.markdown:
        raise InputError("Give --json or --markdown, not both.")
    if not run.baseline and (options.margin or any(own.key[0] == "change" for own in requirements)):
        raise InputError("A margin and a change are against a baseline. Name one with --baseline.")
    if run.report:
        format_of(run.report, run.figure)
    elif run.figure is not None:
        raise InputError("--figure picks the chart that --report draws. Name that file too.")
    if run.scheduler is None:  # Else the device is the workers'.
        resolve_device(run.device)


def _run(view: AnyView, paths: list[Path], choices: dict[str, Any], options: ViewOptions, run: _Run) -> None:
    _check_flags(run, options, requirements := list(map(Requirement.of, run.require)))
    with progress("Reading"):
        # Arrow reads without Python's lock, so this loads meanwhile.
        threading.Thread(target=importlib.import_module, args=("scipy.special",)).start()
        request = replace(view.input.open(paths, choices), hardware=Hardware(run.device, run.scheduler))
        request = with_plan(request, run.plan, view) if run.plan else request
        request = with_baseline(request, run.baseline, view) if run.baseline else request
        view, data = check_read(read(view, request, options))
        uncovered = uncovered_files(request, data)
    with progress("Computing") as watch:
        results = view.compute(data, options, watch)
        findings = findings_of(view, results, options, _sections(view, options, run.section), watch=watch)
        findings.notices.extend(uncovered)
        failures = [line for requirement in requirements for line in requirement.failures(findings.results)]
        outputs = [
            Output(path, export.format, export.make(results, options, findings.results), export.is_earlier_one)
            for export in view.exports
            if (path := getattr(options, export.option))
        ]
        outputs += [output_of(Report(view, request, results, options), run.report, run.figure)] if run.report else []

    written = {export.option for export in view.exports}
    also_read = [
        value for name, value in (*options, ("plan", run.plan)) if isinstance(value, Path) and name not in written
    ]
    save(outputs, inputs=[*paths_of(request.all_items), *(path.expanduser() for path in also_read)])
    if run.report:
        typer.echo(escape.terminal(f"Wrote {run.report}"), err=run.as_json or run.markdown)
    if run.report and run.quiet and format_of(run.report, run.figure) in IMAGES:  # A chart has no room for them.
        from evaldial_app.shells.cli.terminal import print_warnings

        print_warnings(findings)
    for name, path in () if run.quiet else options:
        if name in written and path:
            typer.echo(escape.terminal(f"Wrote {path}"), err=True)
    if run.as_json:
        print_json(findings, data.plan)
    elif run.markdown:
        typer.echo(summary(view.title, findings, failures))
    elif not run.quiet:
        from evaldial_app.shells.cli.terminal import print_findings

        print_findings(findings)
    for line in failures:
        typer.echo(escape.terminal(f"Failed: {line}"), err=True)
    if failures:
        raise RequirementFailed


def _sections(view: AnyView, options: ViewOptions, asked: Sequence[str]) -> list[Section[Any, Any]]:
    titles, wanted = [section.title for section in view.sections], {title.casefold() for title in asked}
    if unknown := [title for title in asked if title.casefold() not in map(str.casefold, titles)]:
        raise ChoiceError(f"There is no section {quoted(unknown[0])}.", {"section": titles})
    return [section for section in view.sections if section.is_printed(options) or section.title.casefold() in wanted]
