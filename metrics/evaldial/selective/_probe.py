"""Labelled test data for a name matcher, made from its reference list alone."""

import math
import random
import string
import unicodedata
from collections.abc import Callable, Container, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypeAlias

from evaldial._core.compute.extras import import_extra
from evaldial._core.data.arrays import check_count
from evaldial._core.display import Summarised
from evaldial.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

Matcher: TypeAlias = Callable[[str], tuple[str, float] | None]
"""Maps a messy string to its best name and a confidence, or to None."""

Scorer: TypeAlias = Literal["ratio", "weighted", "jaro-winkler"]

_SHORT_NAME = 4


class ProbeRow(NamedTuple):
    """One string that `probe` gave to a matcher, and the matcher's answer.

    Attributes:
        probe: the string.
        kind: "real" for a damaged name, and "trap" for random letters.
        original: the name before it was damaged. None for a trap.
        answer: the name that the matcher returned, or None.
        confidence: the matcher's confidence. It is 0 without an answer.
        correct: whether the answer is the original, but for case, accents and spaces. Never true of a trap.

    Example:
        >>> from evaldial import probe
        >>> (row,) = probe(["Lisbon"], lambda text: ("Lisbon", 0.8), traps=0).rows
        >>> row.kind, row.original, row.correct
        ('real', 'Lisbon', True)
    """

    probe: str
    kind: Literal["real", "trap"]
    original: str | None
    answer: str | None
    confidence: float
    correct: bool


@dataclass(frozen=True, repr=False)
class Probe(Summarised):
    """A matcher's answers to damaged names and to traps. `probe` makes one.

    Attributes:
        rows: a `ProbeRow` for each string, in shuffled order.

    Example:
        >>> from evaldial import probe, risk_coverage
        >>> answers = probe(["Lisbon", "Madrid"], lambda text: ("Lisbon", 0.8), traps=2)
        >>> risk_coverage(answers.confidence, answers.correct).accuracy
        0.25
    """

    rows: tuple[ProbeRow, ...]

    @property
    def confidence(self) -> list[float]:
        """The matcher's confidence in each row, ready for `risk_coverage`."""
        return [row.confidence for row in self.rows]

    @property
    def correct(self) -> list[bool]:
        """Whether the matcher was right in each row, ready for `risk_coverage`."""
        return [row.correct for row in self.rows]

    def to_frame(self) -> "pd.DataFrame":
        """A table of the rows, with a column for each field of `ProbeRow`."""
        import pandas as pd

        return pd.DataFrame(self.rows)

    def _summary(self) -> dict[str, Any]:
        return {"n": len(self.rows), "n_correct": sum(row.correct for row in self.rows)}


def probe(reference: Iterable[str], matcher: Matcher, *, real: int = 500, traps: int = 150, seed: int = 5) -> Probe:
    """Test `matcher` on names of `reference` with one typo each, and on random strings.

    A name is damaged by replacing one interior letter with another of the same case, or, under four
    characters, by appending a letter. The answer is right when it equals the original but for case,
    accents and spaces. A trap has 5 to 9 lower-case letters, and any answer to it is wrong. No probe is
    itself a name of the list. The same names and seed give the same probes, in whatever order they come.

    Args:
        reference: the names that the matcher knows.
        matcher: returns (name, confidence), or None, which is a wrong row of confidence 0.
        real: how many names to damage, at most. Names that cannot be damaged so are passed over.
        traps: how many random strings to add.
        seed: fixes the sample, the damage and the order.

    Returns:
        The strings with the matcher's answers, as a `Probe`.

    Raises:
        InputError: if no name can be damaged, or the matcher returns anything else.

    Example:
        >>> from evaldial import probe
        >>> def by_initial(text):
        ...     return {"L": ("Lisbon", 0.9), "M": ("Madrid", 0.8)}.get(text[0])
        >>> answers = probe(["Lisbon", "Madrid"], by_initial, traps=3)
        >>> len(answers.rows), sum(answers.correct)
        (5, 2)
    """
    check_count(real, "real")
    check_count(traps, "traps", least=0)
    known = {_normalised(name): name for name in _names(reference)}
    rng = random.Random(seed)
    cases: list[tuple[str, str | None]] = list(islice(_damaged(known, rng), real))
    if not cases:
        raise InputError("No name of the reference list has a letter that could be damaged.")
    cases += [(trap, None) for trap in islice(_traps(known, rng), traps)]
    rng.shuffle(cases)
    return Probe(tuple(_ask(matcher, text, original) for text, original in cases))


def fuzzy_matcher(reference: Iterable[str], *, scorer: Scorer = "ratio") -> Matcher:
    """Build a rapidfuzz matcher over `reference` that is blind to case and accents.

    Args:
        reference: the names to match against.
        scorer: rapidfuzz's `ratio` ("ratio"), its `WRatio` ("weighted"), or "jaro-winkler".

    Returns:
        A function from a string to (the closest name, a confidence from 0 to 1), or to None if every name scores 0.

    Raises:
        UnavailableError: if rapidfuzz is not installed. The `probe` extra has it.

    Example:
        >>> from evaldial import fuzzy_matcher
        >>> fuzzy_matcher(["Paris", "Porto"])("pariz")
        ('Paris', 0.8)
    """
    rapidfuzz = import_extra("rapidfuzz", extra="probe", purpose="The built-in matcher")
    scorers = {
        "ratio": (rapidfuzz.fuzz.ratio, 100),
        "weighted": (rapidfuzz.fuzz.WRatio, 100),
        "jaro-winkler": (rapidfuzz.distance.JaroWinkler.similarity, 1),
    }
    if scorer not in scorers:
        raise InputError(f"There is no scorer '{scorer}'. Choose from {', '.join(scorers)}.")
    function, full_marks = scorers[scorer]
    names = _names(reference)
    choices = [_normalised(name) for name in names]

    def match(text: str) -> tuple[str, float] | None:
        _, score, index = rapidfuzz.process.extractOne(_normalised(text), choices, scorer=function)
        # Rounded, so that scores that are equal on paper tie, and 0.9 on paper passes 0.9.
        return (names[index], round(score / full_marks, 12)) if score else None

    return match


def _names(reference: Iterable[str]) -> list[str]:
    """The distinct names of `reference`, checked, stripped and sorted."""
    names = list(reference)
    if isinstance(reference, str) or not all(isinstance(name, str) for name in names):
        raise InputError("The reference must be a list of names, each of them text.")
    if not any(name.strip() for name in names):
        raise InputError("The reference list has no names.")
    return sorted({unicodedata.normalize("NFC", name.strip()) for name in names} - {""})


def _normalised(name: str) -> str:
    """`name` without case, accents or repeated spaces."""
    letters = (char for char in unicodedata.normalize("NFKD", name) if not unicodedata.combining(char))
    return " ".join("".join(letters).casefold().split())


def _damaged(known: dict[str, str], rng: random.Random) -> Iterator[tuple[str, str]]:
    """Yield (typo, name) for the names in random order, passing over those whose every typo is a known name."""
    alphabets: dict[tuple[str, str], list[str]] = {}
    for letter in sorted({char for name in known.values() for char in name if char.isalpha()}):
        alphabets.setdefault(_alphabet(letter), []).append(letter)
    alphabets |= {_alphabet("a"): list(string.ascii_lowercase), _alphabet("A"): list(string.ascii_uppercase)}

    for name in rng.sample(list(known.values()), len(known)):
        if len(name) < _SHORT_NAME:
            edits = [(name, "a", "")]
        else:
            interior = [place for place in range(1, len(name) - 1) if name[place].isalpha()]
            edits = [(name[:place], name[place], name[place + 1 :]) for place in interior]
        typos = (
            before + letter + after
            for before, replaced, after in rng.sample(edits, len(edits))
            for letter in rng.sample(alphabets[_alphabet(replaced)], len(alphabets[_alphabet(replaced)]))
        )
        if typo := next((typo for typo in typos if _normalised(typo) not in known), None):
            yield typo, name


def _alphabet(letter: str) -> tuple[str, str]:
    """A letter's script and case, so that a Cyrillic name gets a Cyrillic typo."""
    return unicodedata.name(letter, "").partition(" ")[0], unicodedata.category(letter)


def _traps(known: Container[str], rng: random.Random) -> Iterator[str]:
    while True:
        trap = "".join(rng.choices(string.ascii_lowercase, k=rng.randint(5, 9)))
        if trap not in known:
            yield trap


def _ask(matcher: Matcher, text: str, original: str | None) -> ProbeRow:
    match reply := matcher(text):
        case None | (None, _):
            answer, confidence = None, 0.0
        case (str() as name, score) if hasattr(score, "__float__") and math.isfinite(score):
            answer, confidence = name, float(score)
        case _:
            raise InputError(f"The matcher must return (name, confidence) or None, but gave {reply!r} for {text!r}.")
    correct = answer is not None and original is not None and _normalised(answer) == _normalised(original)
    return ProbeRow(text, "trap" if original is None else "real", original, answer, confidence, correct)
