"""Users' text stays text. One function for each kind of output that would interpret it."""

import csv
import html as _html
import io
import re
import shlex

import pandas as pd

_JOINER = "\N{WORD JOINER}"

# Streamlit rewrites these after it has parsed the Markdown, so a backslash does not protect them:
# links and addresses, :emoji: and :material/icons:, and arrows and dashes such as -> and --.
_REWRITTEN = re.compile(r"(?<=:)(?=\S)|(?<=@)(?=\S)|(?<=www)(?=\.)|(?<=[-<>~])(?=[->=])", re.IGNORECASE)
# A backslash does not protect these either: @names, #issues, !requests, addresses, web links and :emoji:.
_NOTICED = re.compile(r"(?<=[@#!])(?=\S)|(?<=:)(?=[\w/+-])|(?<=www)(?=\.)|(?<=gh-)(?=\d)", re.IGNORECASE)
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def markdown(text: str) -> str:
    """Escape text for Streamlit's alerts, captions, labels and tabs."""
    return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", _REWRITTEN.sub(_JOINER, " ".join(text.split())))


def comment(text: str) -> str:
    """Escape text for the Markdown of GitHub or GitLab, where it must notify nobody, link nowhere and draw nothing."""
    plain = _NOTICED.sub(_JOINER, terminal(" ".join(text.split())))
    escaped = re.sub(r"[\\`*_\[\]|~$]|^[-+#=/]|(?<=\d)[.)](?= )", lambda match: f"\\{match[0]}", plain)
    return _html.escape(escaped, quote=False)


def html(text: str) -> str:
    """Escape text for an element's content or a quoted attribute."""
    return _html.escape(text)


def plotly(text: str) -> str:
    """Escape text for names, titles, ticks and hover text, where Plotly reads tags, entities, %{fields} and $TeX$."""
    return _html.escape(text, quote=False).replace("%{", "&#37;{").replace("$", "&#36;")


def terminal(text: str) -> str:
    """Spell out control characters, so that a name cannot move the cursor or recolour the screen."""
    return _CONTROL.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def shell(text: str) -> str:
    """Quote one word for bash or zsh. A control character is spelled out, so that a paste cannot run early."""
    if not _CONTROL.search(text):
        return shlex.quote(text)
    quoted = text.replace("\\", "\\\\").replace("'", "\\'")
    return "$'" + _CONTROL.sub(lambda match: "".join(f"\\x{byte:02x}" for byte in match[0].encode()), quoted) + "'"


def spreadsheet(text: str) -> str:
    """Escape a cell of a CSV download, which a spreadsheet would run if it began like a formula."""
    is_formula = text.lstrip().startswith(("=", "+", "-", "@")) and not re.fullmatch(r"[+-][\d.]+", text)
    return f"'{text}" if is_formula or text.startswith(("\t", "\r")) else text


def csv_bytes(frame: pd.DataFrame) -> bytes:
    """`frame` as a CSV file that is safe to open in a spreadsheet. A missing value is an empty cell."""
    text = io.StringIO()
    csv.writer(text).writerows(
        [spreadsheet(cell) if isinstance(cell, str) else None if pd.isna(cell) else cell for cell in row]
        for row in [tuple(frame.columns), *frame.itertuples(index=False)]
    )
    content = text.getvalue()
    return content.encode("ascii" if content.isascii() else "utf-8-sig")  # Excel knows UTF-8 by its mark.
