"""Finding the files of trials in a folder, and saying why each other file is passed over."""

from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from evaldial.errors import ChoiceError, InputError
from evaldial.phrases import counted, listed
from evaldial.readers._folder import Folder
from evaldial.readers._notices import Notice
from evaldial.readers._source import Source
from evaldial.readers._trials._formats import TABLE, Instructions, NotPlainlyTrials, TrialFile, read_file
from evaldial.readers._trials._neighbours import Neighbours
from evaldial.readers._trials._runs import NotTrials, SideFile

SUFFIXES = (".json", ".jsonl", ".ndjson", ".eval", ".xml", ".csv", ".tsv", ".parquet", ".xlsx", ".xls", ".ods")


@dataclass
class _Sorted:
    """A folder's files, by what they turned out to be.

    Attributes:
        passed: the names of those without trials.
        files: those that were read.
        unplain: the tables that have scores, but no column that is named as the scenario.
        other_data: those of `passed` that could have held trials.
        attached: the names of those in a run's own subfolders.
        side_files: the errors of a harness's configurations and summaries.
        damaged: the errors of those that could not be read.
    """

    passed: list[str]
    files: list[TrialFile] = field(default_factory=list)
    unplain: list[Source] = field(default_factory=list)
    other_data: set[str] = field(default_factory=set)
    attached: list[str] = field(default_factory=list)
    side_files: list[SideFile] = field(default_factory=list)
    damaged: list[InputError] = field(default_factory=list)

    def add(
        self, source: Source, instructions: Instructions, neighbours: Neighbours, *, must_be_plain: bool
    ) -> TrialFile | None:
        """Read a file and put it in its list. Return it if it is one of trials."""
        try:
            if source.suffix not in SUFFIXES:
                self.passed.append(source.name)
                return None
            self.files.append(read_file(source, instructions, must_be_plain=must_be_plain, neighbours=neighbours))
            return self.files[-1]
        except NotPlainlyTrials:
            self.unplain.append(source)
        except NotTrials:
            self.passed.append(source.name)
            self.other_data.update([source.name] if source.suffix != ".xml" else [])  # Such as a build's pom.xml.
        except SideFile as side_file:
            self.passed.append(source.name)
            self.side_files.append(side_file)
        except InputError as error:
            self.damaged.append(error)
        return None


def search_folder(
    folder: Folder, instructions: Instructions, neighbours: Neighbours, notices: list[Notice]
) -> list[TrialFile]:
    """Read the files that are plainly of trials; or, if there are none, all the tables that have scores."""
    sorted_files, claimed = _Sorted(list(folder.others)), set[PurePosixPath]()
    for source in sorted(folder.files, key=lambda source: source.name.count("/")):
        if not claimed.isdisjoint((path := PurePosixPath(source.name)).parents):
            sorted_files.attached.append(source.name)
        elif file := sorted_files.add(source, instructions, neighbours, must_be_plain=True):
            claimed.update(path.parent / name for runs in file.runs for name in runs.subfolders)
    if any(file.format != TABLE for file in sorted_files.files):
        # A harness's other JSON is its configuration and summaries.
        sorted_files.passed += [file.source.name for file in sorted_files.files if _is_lone_record(file)]
        sorted_files.files = [file for file in sorted_files.files if not _is_lone_record(file)]
    elif not (sorted_files.files or sorted_files.side_files):
        while sorted_files.unplain:
            sorted_files.add(sorted_files.unplain.pop(), instructions, neighbours, must_be_plain=False)
    if not sorted_files.files:
        if causes := sorted_files.damaged or sorted_files.side_files:
            raise min(causes, key=lambda error: not isinstance(error, ChoiceError))
        contents = f"It holds {listed(sorted(sorted_files.passed), 6)}." if sorted_files.passed else "It is empty."
        if sorted_files.other_data:
            fault = f"The folder {folder.name} has no file with a known name for both its scenario and its score."
            remedy = "If those are trials, name the scenario's column."
            raise ChoiceError(f"{fault} {contents} {remedy}", {"scenario_column": ()})
        raise InputError(f"The folder {folder.name} has no file of trials. {contents}")
    notices += _passed_over(folder.name, sorted_files, neighbours.consulted)
    return sorted_files.files


def _passed_over(folder: str, sorted_files: _Sorted, consulted: Container[str]) -> Iterator[Notice]:
    """Say which of a folder's files were not read, and why. Those that a harness's reader `consulted` were used."""

    def within(names: Iterable[str], most: int = 5) -> str:
        return listed(sorted(name.removeprefix(f"{folder}/") for name in names), most)

    formats = {file.format for file in sorted_files.files}
    yield from (Notice(f"Left out: {error}", warning=True) for error in sorted_files.damaged)
    yield from (
        Notice(str(side), warning=True)
        for side in sorted_files.side_files
        if side.warning or side.harness not in formats
    )
    if names := [source.name for source in sorted_files.unplain]:
        reason = "for having scores but no column that is named as the scenario. Open such a file by its own name"
        yield Notice(f"{folder}: passed over {within(names)}, {reason}.", warning=True)
    if names := [name for name in sorted_files.passed if name not in consulted]:
        text = f"{folder}: passed over {counted(len(names), 'file')} without trials: {within(names)}."
        yield Notice(text, warning=not sorted_files.other_data.isdisjoint(names))
    if sorted_files.attached:
        files = f"{counted(len(sorted_files.attached), 'file')} for parts of the runs beside them"
        yield Notice(f"{folder}: took {files}: {within(sorted_files.attached, 3)}.")


def _is_lone_record(file: TrialFile) -> bool:
    """Whether a file is JSON that was read as a table, and has no scenario twice."""
    is_json_table = file.format == TABLE and file.source.suffix == ".json"
    return is_json_table and all(runs.trials["scenario"].is_unique for runs in file.runs)
