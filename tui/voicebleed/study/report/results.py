"""What a study found, as `results.json` holds it."""

from enum import StrEnum
from itertools import zip_longest

from msgspec import Struct

ALL_TURNS, BEFORE_COLLAPSE = "all", "before_collapse"
VIEWS = (ALL_TURNS, BEFORE_COLLAPSE)
DEFAULT_MARGIN = 0.1

Row = dict[str, str | int | float | None]
"""A line of the tidy CSV."""


class Effect(Struct, frozen=True, kw_only=True):
    """`runs_needed` would find an effect of the margin's size four times in five. None: no number would."""

    estimate: float
    low: float | None = None
    high: float | None = None
    p: float | None = None
    adjusted_p: float | None = None
    runs: int
    runs_needed: int | None = None


def interval(effect: Effect | None, fine: bool = False) -> str:
    """`fine` gives a third decimal to small numbers, for a measure in which they matter."""
    if effect is None:
        return "not measured"
    small = max(abs(each or 0) for each in (effect.estimate, effect.low, effect.high)) < 0.1
    form = "+z.3f" if fine and small else "+.2f"
    bounds = "no interval" if effect.low is None else f"{effect.low:{form}} to {effect.high:{form}}"
    return f"{effect.estimate:{form}} ({bounds})"


class Claim(StrEnum):
    ABOVE = "above zero"
    BELOW = "below zero"
    NONE = "none, within the margin"
    UNCLEAR = "can't tell"
    UNMEASURED = "not measured"


class Finding(Struct, frozen=True):
    """One effect under each view, and what the first view supports."""

    label: str
    effects: dict[str, Effect | None]
    claim: Claim


class Section(Struct, frozen=True):
    """One family of comparisons, corrected together. Without `has_margin`, it is not in the margin's units."""

    title: str
    text: str
    findings: list[Finding]
    has_margin: bool = True

    @property
    def measured(self) -> bool:
        return any(effect for each in self.findings for effect in each.effects.values())


class Survival(Struct, frozen=True, kw_only=True):
    """`low` and `high` bound the share that collapsed. `curve[t]` is the share not yet collapsed at turn t."""

    label: str
    runs: int
    collapsed: int
    low: float
    high: float
    onsets: list[int]
    curve: list[tuple[float, float, float]]


class Measured(Struct, frozen=True):
    """A number with its 95% interval, from `n` independent units. `value` is None where it is undefined."""

    value: float | None = None
    low: float | None = None
    high: float | None = None
    n: int = 0

    def __str__(self) -> str:
        if self.value is None:
            return "undefined"
        sizes = [abs(each or 0) for each in (self.value, self.low, self.high)]
        # An interval that leaves out zero must not seem to end there.
        digits = 3 if max(sizes) < 0.1 else 2
        while self.sign and digits < 4 and not round(min(sizes), digits):
            digits += 1
        bounds = "" if self.low is None else f" ({self.low:z.{digits}f} to {self.high:z.{digits}f})"
        return f"{self.value:z.{digits}f}{bounds}"

    @property
    def sign(self) -> int:
        """Which side of zero its whole interval is on, if either."""
        return 0 if self.low is None or self.high is None else (self.low > 0) - (self.high < 0)


Cell = str | int | Measured


class Table(Struct, frozen=True):
    title: str
    text: str
    columns: list[str]
    rows: list[list[Cell]]

    @property
    def numeric(self) -> list[bool]:
        """For each column, whether any row has a number there."""
        return [
            not all(isinstance(each, str) for each in cells)
            for cells in zip_longest(*self.rows, fillvalue="")
        ]

    @property
    def intervals_across(self) -> int:
        """The most that one row has."""
        counts = (
            sum(isinstance(each, Measured) and each.low is not None for each in row) for row in self.rows
        )
        return max(counts, default=0)


class Plot(Struct, frozen=True, kw_only=True):
    """Each series has a number for each label. As `curves`, the labels run along the bottom and are joined.

    `marks` are values to rule a named line at, such as zero or a paper's figure. `span` is the whole of
    a bounded scale, so that a small change looks small.
    """

    name: str
    title: str
    caption: str
    axis: str
    labels: list[str]
    series: dict[str, list[Measured]]
    curves: str = ""
    marks: dict[str, float] = {}
    span: tuple[float, float] | None = None


class Drawing(Struct, frozen=True):
    name: str
    title: str
    caption: str
    svg: str


class Check(Struct, frozen=True):
    """Whether one of a study's instruments works. `passed` is None if that could not be tried."""

    instrument: str
    passed: bool | None
    text: str

    def __str__(self) -> str:
        outcome = {True: "passed", False: "FAILED", None: "not made"}[self.passed]
        return f"Check of {self.instrument}: {outcome}. {self.text}"


class Findings(Struct, frozen=True, kw_only=True):
    """`examples` name runs worth reading; `left_out` counts what no effect rests on.

    `caveats` stand under the answer. They say what could not be measured, why, and what to change.
    Nothing here rests on an instrument that failed one of the `checks`.
    """

    answer: str
    sections: list[Section] = []
    collapse: list[Survival] = []
    anchors: list[Row] = []
    examples: dict[str, str] = {}
    left_out: dict[str, int] = {}
    notes: list[str] = []
    tables: list[Table] = []
    plots: list[Plot] = []
    caveats: list[str] = []
    checks: list[Check] = []


class StudyLanguage(Struct, frozen=True):
    """Unless `read`, the texts had too few of its words for their vocabulary to count."""

    code: str | None
    name: str
    read: bool


class Results(Struct, frozen=True, kw_only=True):
    format: int
    study: str
    description: str
    analysis: str
    pilot: bool
    method: str
    margin: float
    planned: int
    finished: int
    failures: dict[str, str]
    models: dict[str, str]
    findings: Findings
    language: StudyLanguage | None = None

    @property
    def failures_by_cause(self) -> dict[str, list[str]]:
        names: dict[str, list[str]] = {}
        for name, cause in self.failures.items():
            names.setdefault(cause, []).append(name)
        return names
