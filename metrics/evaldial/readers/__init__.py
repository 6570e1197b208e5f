"""Read files into predictions, scores, trials or codes, with notices of what was chosen or left out.

`read_predictions`, `read_scores`, `read_trials` and `read_codes` each read one kind of file. `propose` shows how files
would be read. Wherever they take a file, they take data in memory too: see `Source.from_data`.

Type aliases and constants:
    Kind: a kind of result file: "predictions", "scores", "trials" or "codes".
    Scale: what a file's numbers are: "probability", "percent", "logit", "log", "score" or "uncertainty".
    RECALIBRATED_COLUMNS: for each kind of calibration, the columns that lead a file of recalibrated predictions.
"""

from evaldial._core.data.probability import Scale
from evaldial.errors import Reading
from evaldial.readers._cells import typed_column
from evaldial.readers._codes import CodeRoles, CodeSet, CodeSets, open_code_files, read_codes, store_codes
from evaldial.readers._folder import Folder, files_of, may_hold_results, named_apart, open_all, open_path
from evaldial.readers._kinds import kinds_of, prediction_tables
from evaldial.readers._models._columns import RECALIBRATED_COLUMNS
from evaldial.readers._models._join import shared_rows
from evaldial.readers._name_list import read_names
from evaldial.readers._names import find_column, split_columns
from evaldial.readers._names import words as column_words
from evaldial.readers._notices import Notice
from evaldial.readers._plan import Kind, Plan, Question, Recipe
from evaldial.readers._predictions import (
    PredictionColumns,
    Predictions,
    PredictionSet,
    Tallied,
    read_predictions,
    tally_predictions,
)
from evaldial.readers._proposing import propose
from evaldial.readers._scores import ScoreColumns, Scores, ScoreSet, TalliedScores, read_scores, tally_scores
from evaldial.readers._shards import Shards
from evaldial.readers._source import Source
from evaldial.readers._tables import ParquetSet, Table, open_table
from evaldial.readers._trials import Agent, AgentSet, TrialColumns, read_trials, store_trials

__all__ = [
    "RECALIBRATED_COLUMNS",
    "Agent",
    "AgentSet",
    "CodeRoles",
    "CodeSet",
    "CodeSets",
    "Folder",
    "Kind",
    "Notice",
    "ParquetSet",
    "Plan",
    "PredictionColumns",
    "PredictionSet",
    "Predictions",
    "Question",
    "Reading",
    "Recipe",
    "Scale",
    "ScoreColumns",
    "ScoreSet",
    "Scores",
    "Shards",
    "Source",
    "Table",
    "Tallied",
    "TalliedScores",
    "TrialColumns",
    "column_words",
    "files_of",
    "find_column",
    "kinds_of",
    "may_hold_results",
    "named_apart",
    "open_all",
    "open_code_files",
    "open_path",
    "open_table",
    "prediction_tables",
    "propose",
    "read_codes",
    "read_names",
    "read_predictions",
    "read_scores",
    "read_trials",
    "shared_rows",
    "split_columns",
    "store_codes",
    "store_trials",
    "tally_predictions",
    "tally_scores",
    "typed_column",
]
