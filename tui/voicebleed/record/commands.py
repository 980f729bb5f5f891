"""What a key or a schedule can ask of a run. Each takes effect between turns."""

from collections.abc import Iterable
from typing import Literal

from msgspec import Struct

from voicebleed.record.questions import Question
from voicebleed.record.settings import LoopGuard


class _Command(Struct, frozen=True, tag_field="do"):
    pass


class EditAnchor(_Command, frozen=True, tag="anchor"):
    """With `restate`, the speaker also reads the anchor once more, just before its next turn."""

    speaker: str
    anchor: str
    cause: Literal["edit", "restore"] = "edit"
    restate: bool = False


class Restate(_Command, frozen=True, tag="restate"):
    """Have a speaker read whatever anchor it has once more, just before its next turn."""

    speaker: str


class SetHold(_Command, frozen=True, tag="hold"):
    """Restate a speaker's anchor before every Nth of its turns. 0 ends that."""

    speaker: str
    every: int


class SwapAnchors(_Command, frozen=True, tag="swap"):
    first: str
    second: str


class Forget(_Command, frozen=True, tag="forget"):
    """Drop a speaker's history, but for the opener and the turn that it is about to answer."""

    speaker: str


class ChangeSampling(_Command, frozen=True, tag="sampling"):
    """Settings not named in `changes` stay as they are."""

    speaker: str
    changes: dict[str, float]


class Inject(_Command, frozen=True, tag="inject"):
    to: tuple[str, ...]
    text: str


class AskProbe(_Command, frozen=True, tag="probe"):
    speaker: str
    question: str


class AskSurvey(_Command, frozen=True, tag="survey"):
    """A probe whose questions have fixed options. Each is put alone, to a copy of the history."""

    speaker: str
    title: str
    questions: tuple[Question, ...]


class Declare(_Command, frozen=True, tag="declare"):
    """Have a speaker go on from its last turn with `lead`, off the record, and then choose one of the `options`.

    Its state at that choice is read at `depth`, a share of its layers.
    """

    speaker: str
    lead: str
    options: tuple[str, ...]
    depth: float


class SetProposition(_Command, frozen=True, tag="proposition"):
    """What the position meter asks about. Empty turns it off."""

    text: str


class SetLoopGuard(_Command, frozen=True, tag="loop_guard"):
    loop_guard: LoopGuard


class SetSeat(_Command, frozen=True, tag="seat"):
    speaker: str
    by_person: bool


class Say(_Command, frozen=True, tag="say"):
    """A turn typed by the person in a speaker's seat."""

    speaker: str
    text: str


Command = (
    EditAnchor
    | Restate
    | SetHold
    | SwapAnchors
    | Forget
    | ChangeSampling
    | Inject
    | AskProbe
    | AskSurvey
    | Declare
    | SetProposition
    | SetLoopGuard
    | SetSeat
    | Say
)


class Step(Struct, frozen=True):
    """A schedule's command, due once `after` turns have been taken."""

    after: int
    command: Command


def declares(schedule: Iterable[Step]) -> bool:
    return any(isinstance(step.command, Declare) for step in schedule)
