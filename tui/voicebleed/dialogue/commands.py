"""What a key or a schedule can ask of a run. Each takes effect between turns."""

from dataclasses import dataclass
from typing import Literal

from voicebleed.record.settings import LoopGuard


@dataclass(frozen=True)
class EditAnchor:
    speaker: str
    anchor: str
    cause: Literal["edit", "restore"] = "edit"


@dataclass(frozen=True)
class SwapAnchors:
    first: str
    second: str


@dataclass(frozen=True)
class ChangeSampling:
    """Settings not named in `changes` stay as they are."""

    speaker: str
    changes: dict[str, float]


@dataclass(frozen=True)
class Inject:
    to: tuple[str, ...]
    text: str


@dataclass(frozen=True)
class AskProbe:
    speaker: str
    question: str


@dataclass(frozen=True)
class SetLoopGuard:
    loop_guard: LoopGuard


@dataclass(frozen=True)
class SetSeat:
    speaker: str
    by_person: bool


@dataclass(frozen=True)
class Say:
    """A turn typed by the person in a speaker's seat."""

    speaker: str
    text: str


Command = EditAnchor | SwapAnchors | ChangeSampling | Inject | AskProbe | SetLoopGuard | SetSeat | Say
