"""Which columns are found, what is asked, and what is said."""

import numpy as np
import pytest
import torch
from pytest import approx

from evaldial import ChoiceError, InputError
from evaldial.readers import PredictionColumns, Source, read_predictions

PROBS = np.array([[0.7, 0.2, 0.1], [0.1, 0.6, 0.3], [0.2, 0.3, 0.5]])
LABELS = np.array([0, 2, 2])


def read(*texts, **options):
    """Files given as text, with ' / ' for a line end."""
    sources = (
        Source.from_bytes(f"{name}.csv", text.replace(" / ", "\n").encode())
        for name, text in zip("abc", texts, strict=False)
    )
    return read_predictions(*sources, **options)


def rows(found):
    return {
        model.name: (approx(model.confidence.tolist()), model.correct.astype(int).tolist()) for model in found.models
    }


def said(found):
    return " ".join(map(str, found.notices))


@pytest.mark.parametrize(
    "text",
    [
        "conf,hit / .7,1 / .6,0",
        "score,result / .7,correct / .6,Wrong",
        "sureness,correct / .7,1 / .6,-1",
        "trueLabel,predLabel,confidence / 3, 3.0 ,.7 / 007,7,.6",
        "gold,answer,confidence / NA,NA,.7 / None,NA,.6",
        "answer,prediction,confidence,correct_answer_source / TRUE,1,.7, / false,true,.6,",
        "label,prediction,probability / a,a,.7 / b,a,.6 / c,a,",
        "label,prediction,probability / 1,1,.7 / 1,0,.6",
        "label,prediction,probability / 1,1,.7 / 1,0,.4",
        "y_true,y_pred / 1,.7 / 1,.4",
        "p,outcome / .3,no / .6,no",
        "prob_spam,label / .7,spam / .6,ham",
        "prob_cat,prob_dog,label / .7,.3,Cat / .4,.6,Cat",
        "cat,dog,label / .7,.3,cat / .4,.6,cat",
        "p1,p2,p3,target / .7,.2,.1,1 / .1,.6,.3,3",
        "0,1,2,label / .7,.2,.1,0 / .1,.6,.3,2",
        '{"probs": [0.7, 0.3], "label": 0} / {"probs": [0.4, 0.6], "label": 0}',
        '{"probs": {"a": 0.7, "b": 0.3}, "label": "a"} / {"probs": {"a": 0.4, "b": 0.6}, "label": "a"}',
    ],
)
def test_shapes_that_need_no_options(text):
    found = read(text)
    assert rows(found) == {"a": ([0.7, 0.6], [1, 0])}
    assert "a.csv: read " in said(found)


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("model,confidence,correct / y,.6,0 / x,.7,1", ["x", "y"]),
        ("x_conf,x_correct,y_conf,y_correct / .7,1,.6,0", ["x_conf", "y_conf"]),
        ("label,y2_pred,x_pred,x_conf,y2_conf / a,b,a,.7,.6", ["x_conf", "y2_conf"]),
        ("day,x,z,obs / mon,.7,.4,1", ["x", "z"]),
    ],
)
def test_several_models_in_one_file(text, names):
    assert rows(read(text)) == dict(zip(names, [([0.7], [1]), ([0.6], [0])], strict=True))


def test_models_of_one_name_in_two_files_stay_apart():
    found = read("model,confidence,correct / m,.7,1", "model,confidence,correct / m,.6,0")
    assert rows(found) == {"m (a.csv)": ([0.7], [1]), "m (b.csv)": ([0.6], [0])}


@pytest.mark.parametrize(
    ("text", "option", "candidates", "answer"),
    [
        ("a_conf,b_conf,correct / .7,NA,1 / .6,.1,0", "confidence", ("a_conf", "b_conf"), "A conf"),
        ("confidence,label / .7,1 / .6,0", "correct", ("label",), "label"),
        ("prob_pos,prob_neg,label / .7,.3,1 / .6,.4,0", "probability", ("prob_pos", "prob_neg"), "prob_pos"),
        ("prob,label / .7,spam / .6,ham", "positive", ("ham", "spam"), "spam"),
        ("label,prediction,score / 1,1,.7 / 0,1,.6", "confidence", ("score",), "score"),
        ("logit,outcome / 0.8472979,1 / 0.4054651,0", "scale", ("probability", "percent", "logit", "log"), "logit"),
    ],
)
def test_what_is_ambiguous_is_asked(text, option, candidates, answer):
    with pytest.raises(ChoiceError) as question:
        read(text)
    assert question.value.choices[option] == candidates
    assert rows(read(text, **{option: answer})) == {"a": ([0.7, 0.6], [1, 0])}


@pytest.mark.parametrize(
    ("column", "cells", "scale", "confidence", "is_probability", "notice"),
    [
        ("confidence", "95 80 57.7", None, [0.95, 0.8, 0.577], True, "read as percent"),
        ("confidence", "9% 0.5", None, [0.09, 0.5], True, "read as fractions"),
        ("confidence", "1.00001 -0.0005", None, [1, 0], True, "moved 2 values"),
        ("confidence", "5 3 1", None, [5, 3, 1], False, "only ranks"),
        ("score", "95 80", None, [95, 80], False, "only ranks"),
        ("logprob", "0 -1", None, [0, -1], False, "only ranks"),
        ("confidence", ".9 -0.01 .8", None, [0.9, -0.01, 0.8], False, "outside 0 to 1 in row 2"),
        ("confidence", ".9 -0.01 .8", "probability", [0.9, 0.8], True, "1 row left out"),
        ("confidence", "NA .9 high inf", None, [0.9], True, "2 rows left out"),
        ("confidence", "5 3", "percent", [0.05, 0.03], True, ""),
        ("logprob", "0 -inf", "log", [1, 0], True, ""),
        ("confidence", "0 800 -800", "logit", [0.5, 1, 0], True, ""),
        ("confidence", ".5", "score", [0.5], False, ""),
    ],
)
def test_scales(column, cells, scale, confidence, is_probability, notice):
    found = read(f"{column},correct / " + " / ".join(f"{cell},1" for cell in cells.split()), scale=scale)
    assert (found.models[0].confidence.tolist(), found.models[0].is_probability) == (confidence, is_probability)
    assert notice in said(found)


def test_draws_are_left_out_by_name_and_the_probabilities_are_kept():
    found = read("prob,outcome / .2,1 / .5,0.5 / .8,1")
    assert (found.models[0].probability.tolist(), found.models[0].outcome.tolist()) == ([0.2, 0.8], [True, True])
    assert "1 row left out, because 'outcome' is 0.5, a draw (row 2)" in said(found)


@pytest.mark.parametrize(
    ("text", "options", "correct", "warning"),
    [
        (
            "label,pred,conf / 1,1,.9 / NA,NA,.8 / NA,2,.7",
            {},
            [1, 1, 0],
            "'NA' counts as a class in 2 rows (rows 2 and 3)",
        ),
        ("label,pred,conf / cat,cat,.9 / n/a,cat,.8", {}, [1, 0], "'n/a' counts as a class in 1 row (row 2)"),
        ("label,pred,conf / cat,cat,.9 / cat,NA,.8", {}, [1, 0], "'NA' is never a label, and counts as wrong"),
        ("prob,outcome / .9,a / .8,b / .1,NA", {"positive": "a"}, [1, 0, 1], "'NA' counts as a class in 1 row (row 3)"),
        ("label,pred,conf / EU,EU,.9 / NA,NA,.8", {}, [1, 1], None),
        ("prob,outcome / .9,Some / .8,None", {"positive": "Some"}, [1, 0], None),
        ("label,pred,conf / 3,\N{FULLWIDTH DIGIT THREE},.9 / 2,\N{SUPERSCRIPT TWO},.8", {}, [1, 0], None),
    ],
)
def test_a_word_for_a_gap_is_a_class_with_a_warning_where_it_was_hardly_meant_so(text, options, correct, warning):
    found = read(text, **options)
    assert found.models[0].correct.tolist() == correct
    assert [warning in notice.text for notice in found.notices if notice.warning] == ([True] if warning else [])


def test_abstentions_need_no_confidence():
    text = "label,prediction,confidence / a,a,.9 / a,UNSURE,.1 / b,UNSURE, / b,,"
    assert "counts as wrong, not as abstaining" in said(read(text))
    assert read(text, abstain=["UNSURE", ""]).models[0].abstained.tolist() == [False, True, True, True]
    assert read("confidence,correct,abstained / .9,1,no / ,,yes").models[0].abstained.tolist() == [False, True]


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("confidence,correct / .5,1 / .5,2", {}, "holds '2' in row 2"),
        ("confidence,correct / .5,maybe", {}, "holds 'maybe' in row 1"),
        ("confidence,correct / high,1 / low,0", {}, "no usable rows.*not a number"),
        ("confidence,correct / 95,1 / 80,0", {"scale": "probability"}, "not on the scale"),
        ("confidence,correct / .5,1", {"confidence": "conf2"}, "no column 'conf2'"),
        ("confidence,correct / .5,1", {"correct": "correct", "outcome": "correct"}, "different shapes"),
        ("city,people / Bern,3", {}, "Its columns are 'city' and 'people'"),
        ('{"probs": [0.7, 0.3], "label": 1} / {"probs": [0.4, 0.6], "label": 2}', {}, "one of the 2 classes"),
    ],
)
def test_bad_input_is_named(text, options, message):
    with pytest.raises(InputError, match=message):
        read(text, **options)


def test_labels_are_joined_by_id_and_the_unmatched_are_counted():
    found = read("id,label,confidence / 007,a,.7 / 7,a,.6 / 9,a,.5", "ID,label / 7,b / 007,a / 8,a")
    assert rows(found) == {"a": ([0.7, 0.6], [1, 0])}
    assert "a.csv: 1 row left out, because the id is not in b.csv (row 3)" in said(found)
    assert "b.csv: 1 row left out" in said(found)


def test_an_id_may_span_columns():
    found = read("set,qid,pred,conf / x,1,a,.7 / y,1,a,.6", "set,qid,gold / y,1,b / x,1,a")
    assert rows(found) == {"a": ([0.7, 0.6], [1, 0])}


@pytest.mark.parametrize(
    ("gold", "message"),
    [
        ("id,label / 1,a / 1,b", "more than one label"),
        ("id,label / 8,a / 9,b", "No 'id' of a.csv is in b.csv"),
        ("key,label / 2,a / 1,b", "Give the two columns one name"),
        ("label / a / b / a", "2 rows and b.csv has 3"),
    ],
)
def test_a_join_that_would_mislead_is_refused(gold, message):
    with pytest.raises(InputError, match=message):
        read("id,pred,conf / 1,a,.7 / 2,a,.6", gold)


@pytest.mark.parametrize("labels", [LABELS, LABELS[:, None].astype(float), np.eye(3)[LABELS]])
@pytest.mark.parametrize(
    ("name", "matrix"),
    [("probs", PROBS), ("logits", np.log(PROBS) + 900), ("out", np.log(PROBS)), ("out", PROBS * 100)],
)
def test_a_matrix_with_its_labels_in_one_file_or_two(tmp_path, name, matrix, labels):
    np.savez(tmp_path / "run.npz", **{name: matrix, "labels": labels})
    torch.save({name: torch.tensor(matrix), "targets": torch.tensor(labels)}, tmp_path / "run.pt")
    np.save(tmp_path / f"{name}.npy", matrix)
    np.save(tmp_path / "labels.npy", labels)
    for found in (
        read_predictions(tmp_path / "run.npz"),
        read_predictions(tmp_path / "run.pt"),
        read_predictions(tmp_path / f"{name}.npy", labels_file=tmp_path / "labels.npy"),
        read_predictions(tmp_path / "labels.npy", tmp_path / f"{name}.npy"),
    ):
        assert list(rows(found).values()) == [([0.7, 0.6, 0.5], [1, 0, 1])]


def test_an_unnamed_matrix_gets_no_softmax_unless_told(tmp_path):
    np.savez(tmp_path / "run.npz", np.log(PROBS) + 5, LABELS)
    assert not read_predictions(tmp_path / "run.npz").models[0].is_probability
    assert rows(read_predictions(tmp_path / "run.npz", scale="logit")) == {"run": ([0.7, 0.6, 0.5], [1, 0, 1])}


def test_each_matrix_finds_the_labels_named_like_it(tmp_path):
    arrays = {"val_probs": PROBS, "test_probs": PROBS, "test_labels": [1, 1, 1], "val_labels": LABELS}
    for name, array in arrays.items():
        np.save(tmp_path / name, array)
    found = read_predictions(*(tmp_path / f"{name}.npy" for name in arrays))
    assert [model.correct.tolist() for model in found.models] == [[True, False, True], [False, True, False]]


def test_float32_stays_float32(tmp_path):
    np.savez(tmp_path / "run.npz", confidence=np.float32([0.9]), correct=[1])
    assert read_predictions(tmp_path / "run.npz").models[0].confidence.dtype == np.float32


def test_a_choice_drops_those_that_it_rules_out():
    chosen = PredictionColumns(confidence=("c",), correct="y", scale="percent")
    assert chosen.choosing("outcome", "y") == PredictionColumns(outcome="y", scale="percent")
    assert chosen.choosing("confidence", None) == PredictionColumns(correct="y", scale="percent")
