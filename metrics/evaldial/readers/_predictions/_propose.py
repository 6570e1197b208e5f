"""One table's recipes for predictions, or the question that stands before them."""

from evaldial._core.data.probability import Scale
from evaldial.phrases import listed, quoted
from evaldial.readers import _cells as cells
from evaldial.readers import _vocabulary as names
from evaldial.readers._models._candidates import Candidates
from evaldial.readers._models._classes import columns_of
from evaldial.readers._models._propose import Options, recipe_of, with_shared_options
from evaldial.readers._models._read import score_of
from evaldial.readers._models._scale import column_scale, could_be, matrix_scale
from evaldial.readers._plan import Recipe, ask
from evaldial.readers._predictions._columns import PredictionColumns
from evaldial.readers._predictions._propose_scores import shapes
from evaldial.readers._predictions._read import judged_rows
from evaldial.readers._vocabulary import says

_SCALES = {
    "percent": " in percent",
    "logit": " in logits",
    "log": " in logarithms",
    "uncertainty": ", the lower the surer,",
}


def recipes_for(table: Candidates, chosen: PredictionColumns) -> list[Recipe]:
    """Propose a recipe for each model that has columns of its own. Raise `ChoiceError` in place of a guess."""
    chosen = chosen.found_in(table.table)
    recipes = []
    for model in with_shared_options(table, chosen, shapes(table, chosen)):
        options = model | _abstaining(table, chosen, model)
        options |= _scales(table, chosen, options)
        recipes.append(recipe_of(table, chosen, options, _in_words(options)))
    return recipes


def _abstaining(table: Candidates, chosen: PredictionColumns, model: Options) -> Options:
    """Propose the options that say which rows have no answer."""
    flags = [column for column in table.abstained if column not in model.values()]
    flag = chosen.abstained if chosen.abstained is not None else flags[0] if len(flags) == 1 else None
    options: Options = {"abstained": flag} if flag else {}
    if chosen.abstain:
        named = [column for ranks in (table.predictions, table.labels) for column in next(filter(None, ranks), [])]
        if not (column := chosen.prediction or model.get("prediction") or next(iter(named), None)):
            question = f"{table.file}: which column holds the predictions that abstain?"
            raise ask(question, [{"prediction": column} for column in table.columns])
        options |= {"abstain": chosen.abstain, "prediction": column}
    return options


def _scales(table: Candidates, chosen: PredictionColumns, options: Options) -> Options:
    """Propose the `scale`; and `model_scales` too, where the models of one column differ in it."""
    score = score_of(options)
    if scale := chosen.scale or options.get("scale"):
        scales: dict[str, Scale] = {"": scale}
    elif "classes" in options:
        scales = {"": matrix_scale(cells.matrix(table.sample[list(columns_of(table.table, options))]), score)}
    elif column_scale(numbers := table.whole_numbers(score), score) == "probability":
        scales = {"": "probability"}
    else:  # A sentinel in a row that is left out must not decide.
        scales = {group: column_scale(numbers.at(rows), score) for group, rows in judged_rows(table, options)}
    if "probability" in options and {*scales.values()} & {"score", "uncertainty"}:
        likely: list[Scale] = (
            ["logit", "percent"] if says(score, names.LOGIT) else ["percent", "log", "probability", "logit"]
        )
        likely = [scale for scale in likely if could_be(table.whole_numbers(score).values, scale)]
        question = ask(
            f"{table.file}: {quoted(score)} is not a probability from 0 to 1, so it does not say which class is "
            "predicted. Give its scale, or read it as a confidence with a right-or-wrong column.",
            [*({"scale": scale} for scale in likely), {"correct": options.get("outcome"), "confidence": score}],
        )
        question.choices["scale"] = ("probability", "percent", "logit", "log")
        raise question
    usual = next(iter(scales.values()), "probability")
    others = {group: scale for group, scale in scales.items() if scale != usual}
    return {"scale": usual, **({"model_scales": others} if others else {})}


def _in_words(options: Options) -> str:
    """Describe a recipe's options as a phrase that follows "read"."""
    score, scale = quoted(score_of(options)), _SCALES.get(options["scale"], "")
    if "classes" in options:
        are_bare = options["classes"] == "class" and "class_columns" in options  # They share no part of their names.
        among = listed(options["class_columns"], 3) if are_bare else f"class of {score}"
        text = f"the highest {'of ' * are_bare}{among}{scale} as the prediction of the label {quoted(options['label'])}"
    elif "outcome" in options:
        outcome = quoted(options["outcome"])
        event = (
            f"that {outcome} is {quoted(options['positive'])}" if "positive" in options else f"of the outcome {outcome}"
        )
        text = f"{score}{scale} as the probability {event}"
    elif "label" in options:
        prediction, label = quoted(options["prediction"]), quoted(options["label"])
        text = f"{score}{scale} as the confidence, right where {prediction} equals {label}"
    else:
        part = "confidence" if "confidence" in options else "probability of one class"
        marks = (
            f"{quoted(options['correct'])} as right or wrong"
            if "correct" in options
            else f"{quoted(options['wrong'])} as marking the wrong rows"
        )
        text = f"{score}{scale} as the {part} and {marks}"
    return text
