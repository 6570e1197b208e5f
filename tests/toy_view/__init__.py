"""A whole view in one folder, which no shell knows of: how many errors reach a threshold?"""

import plotly.graph_objects as go

from evaldial_app.core import escape, style
from evaldial_app.core.blocks import Figure, Headline, Text, Values
from evaldial_app.core.dial.board import Board, Chart
from evaldial_app.core.formats import count, exact
from evaldial_app.core.options import ViewOptions, option
from evaldial_app.core.table import Table
from evaldial_app.core.term import Term
from evaldial_app.core.view import Dial, Section, View
from evaldial_app.inputs.predictions import PREDICTIONS

TERMS = {
    "model": Term("Model", "Its name."),
    "cut": Term("Cut", "Errors from this confidence on are counted.", exact),
    "fine": Term("Fine", "The errors times their price.", count),
}


class ToyOptions(ViewOptions):
    cut: float = option(0.5, "Cut", TERMS["cut"].help, widget=False)
    price: int = option(2, "Price of an error", "What each error is fined.", ge=1)


def fine(model, options):
    return model.curve.at(options.cut).n_errors * options.price


def headline(model, options):
    sentence = f"From {exact(options.cut)} {model.name} is fined {fine(model, options)}."
    return Headline(sentence, numbers={"fine": fine(model, options)}, terms=TERMS)


def bars(dataset, options):
    names = [escape.plotly(model.name) for model in dataset.models]
    fines = [fine(model, options) for model in dataset.models]
    return style.figure([go.Bar(x=names, y=fines, meta=style.data({}, model="x", fine="y"))])


def board(dataset, options):
    stops = sorted({0.0, 0.5, 1.0, options.cut})
    headlines = [headline(dataset.models[0], options.but(cut=stop)) for stop in stops]
    return Board.of(
        TERMS["cut"], stops, stops, headlines, [(Chart.of("Fines", bars(dataset, options)), [])], []
    ), options.cut


def fines(dataset, options):
    yield Text(f"Each error costs {options.price}.")
    yield Figure("Fines by model", lambda: bars(dataset, options))
    yield Table.of("Fines", ({"model": model.name, "fine": fine(model, options)} for model in dataset.models), TERMS)
    yield from (Values({"name": model.name}, {"fine": fine(model, options)}) for model in dataset.models)


VIEW = View(
    name="toy",
    title="Toy",
    question="What are the errors fined?",
    input=PREDICTIONS,
    options=ToyOptions,
    compute=lambda dataset, options, watch: dataset,
    headlines=lambda dataset, options: [headline(model, options) for model in dataset.models],
    dial=Dial("cut", board),
    sections=[Section("Fines", fines)],
)
