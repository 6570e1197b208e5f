"""Data in memory reads as a file of it would."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import torch
from scipy import sparse

from evaldial import ChoiceError, InputError, hamming_retrieval
from evaldial.readers import Source, propose, read_codes, read_predictions, read_scores, read_trials

CONFIDENCE, CORRECT = [0.875, 0.5, 0.75, 0.625], [True, False, True, True]
FRAME = pd.DataFrame({"confidence": CONFIDENCE, "correct": CORRECT})
MATRIX = np.array([[0.875, 0.125, 0], [0.25, 0.5, 0.25], [0, 0.25, 0.75], [0.625, 0.25, 0.125]])
LABELS = np.array([0, 2, 2, 0])
NAMES = np.array(["cat", "dog", "fox"])
ODD = {
    "band": pd.cut(FRAME.confidence, 2),
    "mixed": [1, "a", None, 2.5],
    "when": pd.Timestamp(0),
    "nothing": [{}] * 4,
    "thing": object(),
    "rare": pd.arrays.SparseArray([0, 0, 7, 0]),
}


@pytest.mark.parametrize(
    "arguments",
    [
        pytest.param(arguments, id=name)
        for name, *arguments in [
            ("pandas", FRAME),
            ("columns of odd types", FRAME.assign(**ODD)),
            ("a shuffled index", FRAME.set_axis([7, 3, 9, 1])),
            ("nullable types", FRAME.convert_dtypes(dtype_backend="pyarrow")),
            ("polars", pl.from_pandas(FRAME.assign(topic=pd.Categorical(list("abcd")), note="x"))),
            ("Arrow", pa.table(FRAME)),
            ("a record batch", pa.record_batch(FRAME)),
            ("lists", FRAME.to_dict("list")),
            ("records", FRAME.to_dict("records")),
            ("series", dict(FRAME)),
            ("two named series", FRAME.confidence, FRAME.correct),
            ("series of polars", {name: pl.Series(column) for name, column in FRAME.items()}),
            ("a structured array", FRAME.to_records(index=False)),
            ("tensors", {"confidence": torch.tensor(CONFIDENCE, requires_grad=True).bfloat16(), "correct": CORRECT}),
            ("a list of tensors", {"confidence": list(torch.tensor(CONFIDENCE)), "correct": torch.tensor(CORRECT)}),
            ("a matrix and labels", MATRIX, LABELS),
            ("a pair", (LABELS.tolist(), MATRIX.tolist())),
            ("a pair of tensors", (torch.tensor(MATRIX), torch.tensor(LABELS))),
            ("named classes", pd.DataFrame(MATRIX, columns=NAMES), pd.Series(NAMES[LABELS], index=[9, 8, 7, 6])),
            ("a named matrix", {"probs": MATRIX, "y_true": pd.Series(LABELS)}),
            ("a column of rows", pd.DataFrame({"probs": list(MATRIX), "label": LABELS})),
        ]
    ],
)
def test_every_form_gives_the_same_rows(arguments):
    read = read_predictions(*arguments)
    (model,) = read.models
    assert (model.name, model.confidence.tolist(), model.correct.tolist()) == ("data", CONFIDENCE, CORRECT)
    assert not [notice for notice in read.notices if notice.warning]


def test_labels_may_come_apart_and_a_named_index_is_joined_on():
    assert read_predictions(MATRIX, labels_file=LABELS).models[0].correct.tolist() == CORRECT
    ids = pd.Index(list("abcd"), name="id")
    predicted = pd.DataFrame({"prediction": [0, 1, 2, 0], "confidence": CONFIDENCE}, ids)
    labels = pd.Series(LABELS, ids, name="label")[::-1]
    assert read_predictions(predicted, labels_file=labels).models[0].correct.tolist() == CORRECT


def test_a_dict_names_the_models_and_a_float_type_is_kept():
    models = read_predictions({"gpt-4.1.mini": FRAME.astype({"confidence": "float32"}), 7: (MATRIX, LABELS)}).models
    assert [(model.name, model.confidence.dtype.name) for model in models] == [
        ("gpt-4.1.mini", "float32"),
        ("7", "float64"),
    ]


def test_minus_one_is_a_class_beside_one():
    model = read_predictions(np.array([[0.9, 0.1], [0.2, 0.8], [0.3, 0.7]]), [-1, 1, -1]).models[0]
    assert model.correct.tolist() == [True, True, False]


def test_a_gap_is_left_out_with_a_warning_that_the_repr_shows():
    read = read_predictions({"<b>": FRAME.assign(confidence=[0.9, None, 0.7, 0.6])})
    assert "<b>: 1 row left out" in repr(read)
    assert "&lt;b&gt;: 1 row left out" in read._repr_html_()


def test_a_source_is_a_copy_whose_digest_follows_its_content():
    frame = FRAME.copy()
    source = Source.from_data(frame)
    frame.loc[0, "correct"] = False
    assert Source.from_data(FRAME) == source != Source.from_data(frame)
    assert read_predictions(source).models[0].correct.tolist() == CORRECT


def test_a_frame_gets_the_questions_and_the_plan_of_its_file(write):
    frame = FRAME.rename(columns={"correct": "a"}).assign(b=[0, 0, 1, 1])
    of_file, of_frame = (propose(data).questions[0] for data in (write("data.csv", frame.to_csv(index=False)), frame))
    assert of_file.readings == of_frame.readings
    with pytest.raises(ChoiceError, match=r"Call again with one of these.*(\n.*)+correct='a'") as asked:
        read_predictions(frame)
    plan = propose(frame, **asked.value.readings[0].options)
    assert read_predictions(frame[::-1], plan=plan).models[0].confidence.tolist() == CONFIDENCE[::-1]


def test_a_number_names_a_column_or_a_class():
    frame = pd.DataFrame({0: CONFIDENCE, 1: [3, 4, 3, 3]})
    assert read_scores(frame, score=0, outcome=1, positive=3).models[0].outcome.tolist() == CORRECT


TRIALS = pd.DataFrame({"task": list("aabbcc"), "trial": [1, 2] * 3, "reward": [1, 0, 1, 1, 0, 0]})
WIDE = TRIALS.pivot(index="task", columns="trial", values="reward")


@pytest.mark.parametrize("data", [TRIALS, TRIALS.set_index(["task", "trial"]), WIDE, WIDE.to_numpy(), pa.table(TRIALS)])
def test_trials(data):
    agent = read_trials(data).agents[0]
    assert agent.to_frame(next(iter(agent.scores))).groupby("scenario").score.mean().tolist() == [0.5, 1, 0]


def test_codes_as_a_dict_or_as_roles():
    bits, labels = np.random.default_rng(0).integers(0, 2, (25, 16)), np.arange(25) % 3
    arrays = {"documents": bits[5:], "queries": bits[:5], "document_labels": labels[5:], "query_labels": labels[:5]}
    others = {"documents": sparse.csr_array(bits[5:]), "queries": torch.tensor(bits[:5])}
    for codes in (read_codes(arrays), read_codes(**arrays | others)):
        assert hamming_retrieval(**codes.sets[0].arguments).map == hamming_retrieval(**arrays).map


@pytest.mark.parametrize(
    ("arguments", "keywords", "cause"),
    [
        ([None], {}, "of the type NoneType"),
        ([pl.from_pandas(FRAME).lazy()], {}, r"Call its `collect\(\)`"),
        ([FRAME[:0]], {}, "has no rows"),
        ([pd.concat([FRAME, FRAME.correct], axis=1)], {}, "several columns that are called 'correct'"),
        ([MATRIX, LABELS[1:]], {}, "4 rows, but 3 labels"),
        ([MATRIX, NAMES[LABELS]], {}, "name the columns after the classes"),
        ([MATRIX], {"label": LABELS}, r"as `\(matrix, labels\)`"),
        ([MATRIX], {"labels": LABELS}, r"as `\(matrix, labels\)`"),
        ([FRAME], {"confidnce": "p"}, "The choices are 'confidence'"),
        ([np.array(CONFIDENCE), np.array(CORRECT)], {}, "could mean several things"),
        ([{"confidence": FRAME.confidence, "correct": FRAME.correct[1:]}], {}, r"and not correct \(3,\)"),
        ([{"confidence": FRAME.confidence, "correct": FRAME.correct[::-1]}], {}, "different orders"),
        ([pd.DataFrame(MATRIX)], {"labels_file": pd.Series(LABELS)[::-1]}, "different orders"),
        ([{"probs": [MATRIX[0], MATRIX[1, :2]], "label": LABELS[:2]}], {}, "differ in their lengths"),
    ],
)
def test_bad_input_names_its_cause(arguments, keywords, cause):
    with pytest.raises(InputError, match=cause):
        read_predictions(*arguments, **keywords)


def test_an_unnamed_matrix_is_not_ranked_by_one_logit_unasked():
    logits, labels = np.array([[0, 2], [5, 3], [-4, -1], [4, 3], [1, 4], [2, 1]] * 25, float), np.array([1, 0] * 75)
    with pytest.raises(ChoiceError, match="logits, or each a score by itself") as asked:
        read_scores((logits, labels))
    assert asked.value.readings[0].options == {"softmax": "output"}
    (model,) = read_scores((logits, labels), softmax="output").models
    assert model.score == pytest.approx(1 / (1 + np.exp(logits[:, 0] - logits[:, 1])))
    with pytest.raises(ChoiceError, match="no set of logits called 'other'"):
        read_scores((logits, labels), softmax="other")


def test_the_keys_of_a_concat_are_not_pooled_unasked():
    frame = pd.concat({"bert": FRAME, "svm": FRAME.assign(correct=False)})
    with pytest.raises(ChoiceError, match="'bert' and 'svm'"):
        read_predictions(frame)
    assert [model.name for model in read_predictions(frame, model_column="(group)").models] == ["bert", "svm"]


def test_classes_that_are_floats_name_their_columns():
    (model,) = read_predictions((pd.DataFrame(MATRIX, columns=[0.0, 1.0, 2.0]), LABELS * 1.0)).models
    assert model.correct.tolist() == CORRECT


def test_the_dicts_that_only_trials_come_as():
    (agent,) = read_trials({"a": [1, 1, 1], "b": np.zeros(3), "c": [1, 0], "d": [0, None]}).agents
    assert agent.to_frame("score").groupby("scenario", observed=True).size().tolist() == [3, 3, 2, 2]
    agents = read_trials({"old": np.zeros((5, 3)), "new": np.ones((5, 3))}).agents
    assert {own.name: own.scores["score"].sum() for own in agents} == {"new": 15, "old": 0}
    with pytest.raises(ChoiceError, match="scenarios, trials or metrics"):
        read_trials(dict.fromkeys("abcdefg", np.array([0, 1, 1])))


def test_relevances_are_not_dropped_in_silence():
    codes = {"documents": np.eye(8), "queries": np.eye(8)[:2]}
    with pytest.raises(InputError, match="qrels="):
        read_codes(codes | {"relevances": [[0], [1]]})
    (code_set,) = read_codes(codes, qrels=pd.DataFrame({"query": [0, 1], "document": [0, 1]})).sets
    assert hamming_retrieval(**code_set.arguments).map == 1
