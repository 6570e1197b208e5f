"""The promises that every view keeps, the toy view among them."""

import base64
import gzip
import html
import io
import json
import re
import shlex
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest

import evaldial
from evaldial import InputError
from evaldial.readers import PredictionColumns
from evaldial_app.core.blocks import Control, Figure, Row, Text
from evaldial_app.core.bundled import SAMPLE_FOLDER
from evaldial_app.core.pictures import picture_of, pictures_of
from evaldial_app.core.pictures.data import to_csv
from evaldial_app.core.pictures.paper import for_print
from evaldial_app.core.table import Table
from evaldial_app.core.view import unwatched
from evaldial_app.shells.command import PLAN_FILE, command_for, flags_of
from evaldial_app.shells.report.contents import Report
from evaldial_app.shells.report.html import to_html
from evaldial_app.views import REGISTRY, view_named
from tests.app.shells import request_for

VIEWS = [*REGISTRY, "toy"]
OPTIONS = {
    "selective": {"focus": "NaiveBayes", "threshold": 0.97, "target_precision": 0.9, "by": "label", "error_cost": 3.0},
    "calibration": {"bins": 7, "binning": "mass", "threshold": 0.6, "by": "label", "bin": 2, "method": "platt"},
    "flagging": {"focus": "Logistic", "threshold": 0.8, "target_fpr": 0.02, "by": "ink", "budget": 5e3}
    | {"band": True, "review_threshold": 0.123, "prevalence": 0.01, "cell": "reviewed-positives", "chart": "roc"},
    "consistency": {"metric": "word_f1", "flaky_threshold": 0.05, "pass_mark": 0.5, "missing": "drop"},
    "retrieval": {"code_set": "Random 32", "radius": 7, "wanted_recall": 0.5, "top_k": 20, "divisor": "min"},
    "toy": {"cut": 0.9, "price": 3},
}
for name in REGISTRY:
    OPTIONS[name]["runs"] = "digit" if name == "flagging" else "(file)"
MARKUP = "<b>x</b> \x1b[31m%{y} [red]=1"
NAMED = {
    "predictions": "model,topic,confidence,correct\n"
    + "".join(f"{m},{m},.{5 + n % 5},{n % 3 % 2}\n" for m in (MARKUP, "b") for n in range(30)),
    "scores": "model,topic,score,is_fraud\n"
    + "".join(f"{m},{m},.{5 + n % 5},{n % 3 % 2}\n" for m in (MARKUP, "b") for n in range(30)),
    "trials": "agent,task,trial,score\n"
    + "".join(
        f"{a},{MARKUP}{t},{n},{(t * n + len(a)) % 3 % 2}\n" for a in (MARKUP, "b") for t in range(4) for n in range(3)
    ),
    "codes": "method,file,hash,group\n"
    + "".join(f"{m},{MARKUP}{n},{n * 37:02x},{MARKUP}{n % 2}\n" for m in (MARKUP, "b") for n in range(6)),
}
DEGENERATE = {
    "predictions": ["confidence,correct\n.9,1\n", "confidence,correct\n1,0\n1,0\n", "confidence,correct\n0,1\n0,1\n"],
    "scores": ["score,is_fraud\n7,1\n", "score,is_fraud\n.5,0\n.2,0\n", "score,is_fraud\n0,1\n0,0\n"],
    "trials": [
        "task,trial,score\na,1,1\n",
        "task,trial,score\na,1,0\na,2,0\nb,1,0\nb,2,0\n",
        "task,trial,score\na,1,1\na,2,\nb,1,\n",
    ],
    "codes": [
        "file,hash,group\na,0f,x\nb,0f,y\n",
        "file,hash,group\na,0f,x\nb,0f,x\n",
        "file,hash,group\na,0f,x\nb,f0,x\n",
    ],
}


@pytest.fixture(autouse=True)
def _with_the_toy(monkeypatch, tmp_path):
    monkeypatch.setitem(REGISTRY, "toy", "tests.toy_view")
    monkeypatch.chdir(tmp_path)


class Page:
    """What the page shell is given to draw."""

    def __init__(self, name, *files, by_file=(), **options):
        self.view = view = view_named(name)
        self.files = files or [SAMPLE_FOLDER / next(iter(view.input.samples))]
        self.request, self.options = request_for(name, *self.files, by_file=by_file), view.options.of(**options)
        self.data = view.read(self.request, self.options)
        self.results = view.compute(self.data, self.options, unwatched)

    @property
    def verdict(self):
        board, value = self.view.dial.board(self.results, self.options)
        verdicts = board.data["verdict"]
        return (
            verdicts
            if isinstance(verdicts, str)
            else verdicts[board.data["stops"].index(value[0] if isinstance(value, tuple) else value)]
        )

    @property
    def pictures(self):
        figures = [figure for section in self.view.sections for figure in self.blocks(section, Figure)]
        of_dial = pictures_of(*self.view.dial.board(self.results, self.options), "")
        return [*of_dial, *(picture_of(figure, "") for figure in figures)]

    def blocks(self, section, kind):
        return [block for block in section.blocks(self.results, self.options) if isinstance(block, kind)]

    def command(self, section=None):
        paths = {item.name: str(file) for item, file in zip(self.request.items, self.files, strict=True)}
        command = command_for(self.view, self.request, self.options, paths, section and section.title)
        if command.plan:
            Path(PLAN_FILE).write_text(command.plan.to_json())
        return shlex.split(command.line)[1:]


def first_figures(table):
    """The numbers of a table's first row, as they are written. A dash only fills the span of a reason."""
    row = table.written().iloc[0]
    return [cell for column, cell in row.items() if table.term(column).is_number and cell != "—"]


def report_of(run, *command):
    assert run(*command, "--report", "report.html", "--quiet").status == 0
    return Path("report.html").read_text()


def without_code(report):
    return re.sub(r"<(script|style).*?</\1>", "", report, flags=re.S)


def sections():
    from tests.toy_view import VIEW

    views = [*map(view_named, REGISTRY), VIEW]
    return [
        pytest.param(view.name, section, id=f"{view.name}: {section.title}")
        for view in views
        for section in view.sections
    ]


def beside(kind):
    """A file of each kind, and another that would change its figures if anything were shared."""
    rows = range(120)
    if kind in ("predictions", "scores"):
        own = "prob,outcome,size\n" + "".join(
            f"{(7 * n % 97 + 1) / 99},{int(7 * n % 97 + n % 5 * 20 > 90)},{n}\n" for n in rows
        )
        many = "confidence,label,prediction,size\n" + "".join(
            f".{5 + n % 5},{n % 3},{n % 4 % 3},{9 * n}\n" for n in rows
        )
        return own, many if kind == "predictions" else "score,outcome,size\n" + "".join(
            f"{n},{n % 7 // 5},{9 * n}\n" for n in rows
        )
    if kind == "trials":
        head = "task,trial,score\n"
        return head + "".join(f"{n // 4},{n % 4},{n % 7 // 4}\n" for n in rows), head + "".join(
            f"{n // 2},{n % 2},{1 + n % 10}\n" for n in rows
        )
    return tuple(
        "file,hash,group\n" + "".join(f"f{n},{n * 37 % 16**size:0{size}x},{n % size}\n" for n in rows)
        for size in (2, 4)
    )


@pytest.mark.parametrize("name", VIEWS)
def test_a_models_own_figures_do_not_depend_on_what_else_is_open(run_json, write, name):
    view = view_named(name)
    own, other = (write(file, text) for file, text in zip(("own.csv", "a.csv"), beside(view.input.kind), strict=True))
    flags = [flag for section in view.sections if section.title != "Compare" for flag in ("--section", section.title)]
    flags += ["--by", "size"] * ("by" in view.options.model_fields)
    flags += ["--focus", "own"] * ("focus" in view.options.model_fields)
    (alone,) = run_json(name, own, *flags)["results"]
    for files in ((own, other), (other, own)):
        assert alone in run_json(name, *files, *flags)["results"]


@pytest.mark.parametrize(("name", "section"), sections())
def test_the_command_of_a_page_prints_its_figures_as_text_and_as_json(run, run_json, name, section):
    page = Page(name, **OPTIONS[name])
    command = page.command(section)
    printed = run(*command)
    assert (printed.status, page.verdict in printed.out) == (0, True), printed.err
    parts = {part["title"]: part for part in run_json(*command)["sections"]}
    sentences = [block.text for block in page.blocks(section, Text) if block.tone == "plain"]
    assert set(sentences) <= set(parts[section.title]["sentences"])
    assert all(sentence in printed.out for sentence in sentences)

    tables = {table["title"]: table["rows"] for part in parts.values() for table in part["tables"]}
    shown = [table for table in page.blocks(section, Table) if table.title in tables]
    assert shown or section.title == "Scenarios"  # In print it lists the flakiest, where the page has one to pick.
    for table in shown:
        if table.title == "Operating points":  # `--threshold` stands in place of the usual six.
            table = replace(table, frame=table.frame[table.frame.threshold == page.options.threshold])
        everything = [row for part in parts.values() for other in part["tables"] for row in other["rows"]]
        assert json.loads(json.dumps(table.records()[0])) in everything
        assert all(figure in printed.out for figure in first_figures(table))


@pytest.mark.parametrize("name", VIEWS)
def test_the_report_has_every_section_whichever_is_open(run, name):
    page = Page(name, **OPTIONS[name])
    assert report_of(run, *page.command(page.view.sections[0])) == report_of(run, *page.command(page.view.sections[-1]))
    text = html.unescape(without_code(to_html(Report(page.view, page.request, page.results, page.options)).decode()))
    assert page.verdict in text
    for section in page.view.sections:
        assert (f"<h2>{section.title}</h2>" in text) == section.in_report
        for table in page.blocks(section, Table)[:1] if section.in_report and section.title != "Scenarios" else ():
            assert all(figure in text for figure in first_figures(table))


@pytest.mark.parametrize("name", VIEWS)
def test_every_option_survives_a_url_has_its_help_and_no_link_holds_a_path(run, name):
    kind, help = view_named(name).options, run(name, "--help").out
    options = kind(**OPTIONS[name])
    assert kind.from_query(options.to_query()) == (options, [])
    assert kind().to_query() == {key: [] for key in kind.link_keys().values()}
    assert not [key for key in kind.link_keys() if "Path" in str(kind.model_fields[key].annotation)]
    for field in filter(kind.flag_of, kind.model_fields):
        assert kind.term(field).help
        assert flags_of({kind.flag_of(field): True})[:12] in help


@pytest.mark.parametrize("name", VIEWS)
def test_every_control_sets_an_option_that_a_link_holds(name):
    page = Page(name, **OPTIONS[name])
    blocks = [block for section in page.view.sections for block in section.blocks(page.results, page.options)]
    blocks += page.view.sidebar(page.data, page.results, page.options)
    blocks += [item for block in blocks if isinstance(block, Row) for item in block.items]
    controlled = {block.option for block in blocks if isinstance(block, Control)} | {page.view.dial.option}
    assert controlled <= set(page.options.link_keys())


@pytest.mark.parametrize("name", VIEWS)
def test_users_text_stays_text(run, write, name):
    view = view_named(name)
    path = write("named.csv", NAMED[view.input.kind])
    options = {"by": "topic"} if "by" in view.options.model_fields else {}
    page = Page(name, path, **options)
    every_section = [word for section in view.sections for word in ("--section", section.title)]
    printed = run(*page.command(), *every_section)
    assert (printed.status, "\x1b" in printed.out, "<b>x</b> \\x1b[31m%{y} [red]=1" in printed.out) == (0, False, True)

    report = report_of(run, *page.command())
    assert "&lt;b&gt;x" in report
    assert "<b>x" not in without_code(report)
    data = json.loads(gzip.decompress(base64.b64decode(re.search(r'id="data"[^>]*>([^<]*)', report)[1])))
    charts = [chart["figure"] for chart in (*data["charts"], *data["dials"][0]["board"]["charts"])]
    charts += [
        json.loads(block.make().to_json()) for section in view.sections for block in page.blocks(section, Figure)
    ]
    assert not re.search(r"<b>x|31m%\{y\}", json.dumps(charts))
    assert not re.search(r"<b>x|31m%\{y\}", json.dumps(list(map(for_print, page.pictures))))
    assert any(MARKUP in to_csv(picture).decode() for picture in page.pictures)
    shown = evaldial.show(pd.read_csv(path, dtype=str), name, display=False, **options)
    assert ("<b>x" in shown._repr_html_(), "\x1b" in repr(shown)) == (False, False)


@pytest.mark.parametrize("case", range(3))
@pytest.mark.parametrize("name", VIEWS)
def test_degenerate_data_gets_sentences(run, write, name, case):
    page = Page(name, write("tiny.csv", DEGENERATE[view_named(name).input.kind][case]))
    assert page.verdict.endswith(".")
    for section in page.view.sections:
        try:
            assert page.blocks(section, Text | Table)
            assert all(block.make() for block in page.blocks(section, Figure))
        except InputError as error:
            assert str(error).endswith(".")  # noqa: PT017 (either way, it is a sentence)
    text = without_code(report_of(run, *page.command())) + run(*page.command()).out
    assert not re.search(r"(?i)\b(nan|inf)\b", text)
    for picture in pictures_of(*page.view.dial.board(page.results, page.options), ""):
        assert json.dumps(for_print(picture), allow_nan=False)
        assert b"nan" not in to_csv(picture).lower()


@pytest.mark.parametrize("name", VIEWS)
def test_a_notebook_takes_the_commands_flags_and_gives_its_figures(run_json, name):
    page = Page(name, **OPTIONS[name])
    keywords = {page.options.flag_of(option): value for option, value in OPTIONS[name].items()}
    shown = evaldial.show(page.files[0], name, display=False, **keywords)
    assert shown.headline.startswith(page.verdict)
    assert json.loads(json.dumps(shown.results)) == run_json(*page.command())["results"]


@pytest.mark.parametrize("name", VIEWS)
def test_every_chart_has_its_numbers_and_is_fit_for_print(name):
    for picture in Page(name, **OPTIONS[name]).pictures:
        assert not pd.read_csv(io.BytesIO(to_csv(picture))).empty, picture.title
        figure = for_print(picture)
        listed = [trace for trace in figure["data"] if trace["showlegend"]]
        lines = [(own["line"]["dash"], own["marker"]["symbol"]) for own in listed if "lines" in own.get("mode", "")]
        assert len(set(lines)) == len(lines), picture.title
        assert (figure["layout"]["paper_bgcolor"], figure["layout"]["width"]) == ("white", 336)
        for label in {mark["label"].lower() for mark in picture.marks}:
            assert any(label in trace["name"].lower() for trace in listed), picture.title


@pytest.mark.parametrize("name", VIEWS)
def test_an_empty_file_gets_a_sentence(run, write, name):
    finished = run(name, write("empty.csv", ""))
    assert (finished.status, finished.err) == (2, "Error: empty.csv is empty.\n")


RUN = "id,conf,other_conf,correct\n1,.9,.2,1\n2,.95,.99,0\n3,.1,.95,1\n"
CHOSEN = {name: PredictionColumns(confidence=(name,)) for name in ("conf", "other_conf")}


@pytest.mark.parametrize(
    ("files", "by_file", "needs_plan"),
    [
        ({"run.csv": "id,pred,conf\n1,a,.9\n2,a,.95\n", "gold.csv": "id,label\n2,b\n1,a\n"}, {}, False),
        (
            {"run.csv": "id,pred,p,q\n1,a,.9,.2\n2,a,.95,.1\n", "gold.csv": "id,label\n2,b\n1,a\n"},
            {"run.csv": PredictionColumns(confidence=("p",))},
            False,
        ),
        ({"a.csv": RUN, "b.csv": RUN}, {"a.csv": CHOSEN["conf"], "b.csv": CHOSEN["conf"]}, False),
        ({"a.csv": RUN, "b.csv": RUN}, {"a.csv": CHOSEN["conf"], "b.csv": CHOSEN["other_conf"]}, True),
        ({"a.csv": RUN, "unanswered.csv": RUN}, {"a.csv": CHOSEN["other_conf"]}, False),
    ],
    ids=["a gold file", "a gold file and a choice", "one choice", "two choices", "an open question"],
)
@pytest.mark.parametrize("name", ["selective", "calibration"])
def test_the_command_reads_the_files_as_the_page_does(run, write, name, files, by_file, needs_plan):
    page = Page(name, *(write(*file) for file in files.items()), by_file=tuple(by_file.items()))
    printed = run(*page.command())
    assert (printed.status, PLAN_FILE in page.command()) == (0, needs_plan), printed.err
    assert all(headline.verdict in printed.out for headline in page.view.headlines(page.results, page.options))


def test_the_command_of_the_tab_with_all_metrics_has_their_flag():
    page = Page("consistency")
    assert page.command(page.view.sections[1])[-1] == "--all-metrics"


@pytest.mark.parametrize(
    ("name", "title", "facts"),
    [
        ("consistency", "Agents", {"k": 8, "flaky_threshold": 0.05, "pass_mark": 0.5, "metric": "word_f1"}),
        ("retrieval", "Summary", {"top_k": 20, "divisor": "min"}),
        ("selective", "Slices", {"sliced_by": "label", "threshold": 0.97, "target_precision": 0.9, "level": 0.95}),
        ("selective", "Costs", {"error_cost": 3, "abstention_cost": 1, "dial_threshold": 0.97}),
        ("selective", "Compare", {"first_model": "NaiveBayes", "second_model": "LogisticRegression"}),
        ("calibration", "Summary", {"kind": "top-label", "bins": 7, "binning": "mass"}),
    ],
)
def test_a_download_says_what_its_figures_depend_on(name, title, facts):
    page = Page(name, **OPTIONS[name])
    table = page.blocks(next(section for section in page.view.sections if section.title == title), Table)[0]
    download = pd.read_csv(io.BytesIO(table.to_csv()))
    assert download[list(facts)].drop_duplicates().to_dict("records") == [facts]
    assert list(download)[: table.frame.shape[1]] == list(table.frame)


def test_the_toy_has_a_flag_for_its_field_and_a_gate_on_its_values(run, write):
    path = write("run.csv", "confidence,correct\n.9,0\n.8,0\n.1,0\n")
    assert "From 0.50 run is fined 14." in run("toy", path, "--price", 7).out
    assert [run("toy", path, "--require", f"fine<={most}").status for most in (4, 3)] == [0, 1]
    assert "The price should be greater than or equal to 1" in run("toy", path, "--price", 0).err
