"""One table's recipes for scores, or the question that stands before them."""

import numpy as np

from evaldial.errors import ChoiceError, InputError
from evaldial.phrases import listed, quoted
from evaldial.readers import _cells as cells
from evaldial.readers import _vocabulary as names
from evaldial.readers._evidence import lean
from evaldial.readers._models._candidates import stem
from evaldial.readers._models._classes import ClassColumns, class_groups
from evaldial.readers._models._propose import Options, recipe_of, with_shared_options
from evaldial.readers._models._scale import matrix_scale
from evaldial.readers._plan import Recipe, ask
from evaldial.readers._scores._candidates import ScoreCandidates
from evaldial.readers._scores._columns import ScoreColumns
from evaldial.readers._scores._propose_outcome import FEW_ROWS, outcome_of, positive_of
from evaldial.readers._vocabulary import known_words, says

_LOWER_IS_RISKIER = frozenset({"credit", "fico", "trust", "reputation", "quality", "safety", "normality", "pvalue"})


def recipes_for(table: ScoreCandidates, chosen: ScoreColumns) -> list[Recipe]:
    """Propose a recipe for each model that has a column of its own. Raise `ChoiceError` in place of a guess."""
    chosen = chosen.found_in(table.table)
    outcome = outcome_of(table, chosen)
    models = [] if chosen.score else _of_one_class(table, chosen, outcome)
    if not models:
        scores = chosen.score or _scores(table, outcome)
        positive = positive_of(table, chosen, outcome, scores[0] if len(scores) == 1 else None)
        truth: Options = {"outcome": outcome, **({} if positive is None else {"positive": positive})}
        models = [{"score": score, **truth, **_softmax(table, chosen, score, outcome)} for score in scores]
        models = [model | _prediction(table, chosen, model) for model in models]
    models = [model | {"riskier": chosen.riskier or _riskier(table, model)} for model in models]
    return [recipe_of(table, chosen, model, _in_words(model)) for model in with_shared_options(table, chosen, models)]


def _of_one_class(table: ScoreCandidates, chosen: ScoreColumns, outcome: str) -> list[Options]:
    """Propose the positive class's column of a score per class. There is none if the table has no such scores."""
    if not (groups := list(class_groups(table, [outcome]).values())):
        return []
    if chosen.softmax and chosen.softmax not in (known := [group.name for group in groups]):
        raise ChoiceError(f"{table.file} has no set of logits called {quoted(chosen.softmax)}.", {"softmax": known})
    groups = [group for group in groups if group.name == (chosen.softmax or group.name)]
    classes = [name for name in table.classes_of(outcome) if name != "-1"]
    if len(classes) <= 2 < len(groups[0].columns) and table.is_flag(outcome):
        question = f"{table.file} has a score for each of several classes. Which one is {quoted(outcome)} about?"
        raise _which_score(table, outcome, question, list(groups[0].columns))
    positive = positive_of(table, chosen, outcome, None)
    if len({group.top_classes(table).tobytes() for group in groups}) == 1:  # They are one model's.
        groups = [min(groups, key=lambda group: (not says(group.name, names.PROBABILITY), group.name))]
    truth: Options = {"outcome": outcome, **({} if positive is None else {"positive": positive})}
    models = []
    for group in groups:
        columns = {name: column for column, name in group.columns.items()}
        if strangers := [name for name in (cells.label_of(positive or 1), *classes) if name not in columns]:
            question = f"In {table.file}, no column of {quoted(group.name)} stands for {listed(strangers, 3)}."
            raise _which_score(table, outcome, question, list(group.columns))
        scale = matrix_scale(cells.matrix(table.sample[list(group.columns)]), group.name)
        score = columns[cells.label_of(positive or 1)]
        if scale == "score" and not chosen.softmax:  # One logit alone may rank the rows quite differently.
            question = f"In {table.file}, are the columns of {quoted(group.name)} logits, or each a score by itself?"
            raise ask(question, [{"softmax": group.name}, {"score": score}])
        softmax = _softmax_over(group) if scale == "logit" or chosen.softmax else {}
        models.append({"score": score, **truth, **softmax})
    return models


def _softmax(table: ScoreCandidates, chosen: ScoreColumns, score: str, outcome: str) -> Options:
    """Find the set of logits that the user says `score` is one of."""
    if not chosen.softmax:
        return {}
    groups = {name: group for name, group in class_groups(table, [outcome]).items() if score in group.columns}
    if chosen.softmax not in groups:
        fault = f"In {table.file}, {quoted(score)} is not one of a set of logits called {quoted(chosen.softmax)}."
        raise ChoiceError(fault, {"softmax": list(groups)})
    return _softmax_over(groups[chosen.softmax])


def _softmax_over(group: ClassColumns) -> Options:
    return {"softmax": group.name, **({"class_columns": group.columns} if group.label else {})}


def _scores(table: ScoreCandidates, outcome: str) -> list[str]:
    """Pick the columns of scores. Several are several models, if each is named so and tells the outcome."""
    numeric = [column for column in table.numeric if column != outcome]
    of_other_outcomes = {stem(column) for column in table.binary if not says(column, names.PREDICTED)}
    of_other_outcomes -= {stem(outcome), ()}
    named = [score for score in table.scores if score != outcome]
    named = [score for score in named if stem(score) not in of_other_outcomes] or named
    named.sort(key=lambda score: (not says(score, names.PROBABILITY), score))
    distinct = [
        score for place, score in enumerate(named) if not any(table.rank_alike(score, other) for other in named[:place])
    ]
    scores = sorted(distinct, key=table.columns.index)
    is_telling = all(table.separation(score, outcome).is_clear for score in scores or numeric[:1])
    if len(scores) == 1:
        is_plain = stem(scores[0]) in ((), stem(outcome)) or says(scores[0], names.PROBABILITY | names.RISK)
        if is_plain or is_telling or numeric == scores or not table.is_binary(outcome):
            return scores
    elif scores:
        if is_telling and _are_models(table, scores):
            return scores
    elif len(numeric) == 1 and is_telling and table.is_fraction(numeric[0]):
        return numeric
    fault = "several columns that could be the score" if scores else "no column that is named as a score"
    others = [column for column in numeric if column not in named]
    raise _which_score(table, outcome, f"{table.file} has {fault}.", scores, others)


def _are_models(table: ScoreCandidates, scores: list[str]) -> bool:
    """Whether scores are peers, as `bert_prob` and `svm_prob` are. A `credit_score` beside a `score` is an input."""
    are_named_alike = len({bool(stem(score)) for score in scores}) == 1
    middle = table.numbers(scores[0]) > np.nanmedian(table.numbers(scores[0]))
    return are_named_alike and all(lean(table.numbers(score), middle).auroc >= 0.5 for score in scores[1:])


def _which_score(
    table: ScoreCandidates, outcome: str, question: str, scores: list[str], others: list[str] | None = None
) -> ChoiceError:
    """Make the question of which of `scores` to read, or all of them, or else which of the `others`."""
    if not (scores or others):
        text = f"{question} None of its columns, {listed(table.columns, 12)}, holds numbers that could be one."
        return ChoiceError(text, {"score": table.columns})

    def doubt(score: str) -> tuple[bool, bool, float]:
        separation = table.separation(score, outcome)
        return not (score in scores or separation.is_clear), says(score, names.NO_ROLE), -separation.z

    ranked = sorted([*scores, *(others or ())], key=doubt)
    answers: list[Options] = [{"score": score} for score in ranked]
    if others is not None and len(scores) > 1:
        answers.insert(min(len(scores), 3), {"score": tuple(scores)})
    return ask(question, answers)


def _prediction(table: ScoreCandidates, chosen: ScoreColumns, model: Options) -> Options:
    """Propose the column of predicted classes, if the score is the confidence in that and not the positive class's."""
    if chosen.prediction is not None:
        return {"prediction": chosen.prediction}
    score, outcome, values = model["score"], model["outcome"], table.numbers(model["score"])
    classes, is_named = set(table.classes_of(outcome)), says(score, names.CONFIDENCE)
    answers = [column for rank in table.predictions for column in rank if column not in (score, outcome)]
    prediction = next((column for column in answers if table.shares_classes(outcome, column)), None)
    if not (prediction and table.is_in_unit(score)):
        return {}
    if len(classes) > 2 and len(table.classes_of(prediction)) > 2:
        if not chosen.score and (is_named or not stem(score)):
            raise InputError(
                f"{table.file} has {len(classes)} classes, and {quoted(score)} looks like the confidence in the "
                "predicted one. To flag one class against the rest, a file needs that class's score on every row."
            )
        return {}
    is_cut, has_low = table.separation(score, prediction).auroc > 0.995, bool((values < 0.5).any())
    if np.ptp(values[np.isfinite(values)]) == 0 or (is_cut and has_low) or (has_low and not is_named):
        return {}
    if not (has_low or is_cut or chosen.score or len(values) < FEW_ROWS):
        return {"prediction": prediction}
    readings = [{"prediction": prediction}, {"prediction": ""}]
    raise ask(
        f"In {table.file}, {quoted(score)} may be the confidence in {quoted(prediction)}, or the score of the class "
        "to flag.",
        readings[::-1] if is_cut else readings,
    )


def _riskier(table: ScoreCandidates, model: Options) -> str:
    """Take higher scores for the riskier, unless the values or the score's name speak against that. Then ask."""
    score, outcome, positive = model["score"], model["outcome"], model.get("positive")
    if model.get("prediction") or "softmax" in model:
        return "higher"
    upwards = lean(table.numbers(score), table.positives(outcome, positive))
    is_turned = says(score, _LOWER_IS_RISKIER) or known_words(score) == ("p", "value")
    is_turned |= says(score, names.NORMAL | names.NEGATION - {"in"}) and stem(score) != stem(positive or outcome)
    if not upwards.is_reversed and (upwards.is_clear or not is_turned):
        return "higher"
    answers: list[Options] = [{"riskier": "lower"}, {"riskier": "higher"}]
    if upwards.is_reversed:
        why = f"its higher values are more often negative, with an AUROC of {upwards.auroc:.2f}"
    else:
        why = "its name suggests so"
    raise ask(f"Are the lower values of {quoted(score)} in {table.file} the riskier? It seems so, as {why}.", answers)


def _in_words(options: Options) -> str:
    """Describe a recipe's options as a phrase that follows "read"."""
    score, outcome = quoted(options["score"]), quoted(options["outcome"])
    if "softmax" in options:
        score = f"the softmax of {quoted(options['softmax'])} at {score}"
    elif options.get("prediction"):
        score = f"{score}, turned round where {quoted(options['prediction'])} is negative,"
    direction = ", the lower the riskier," * (options["riskier"] == "lower")
    truth = f"{outcome} being {quoted(options['positive'])}" if "positive" in options else outcome
    return f"{score.removesuffix(',') if direction else score}{direction} as the score for {truth}"
