"""One run as it stands on screen. Live view and replay differ only in what moves it."""

from bisect import bisect_left, bisect_right
from itertools import zip_longest
from operator import attrgetter
from pathlib import Path
from typing import Literal, TypeVar

from voicebleed.dialogue.updates import Draft, Status
from voicebleed.files.coding.coding import Coding
from voicebleed.files.coding.sidecar import Annotation
from voicebleed.files.transcripts.options import AS_FOUND
from voicebleed.measures.readings import Edit
from voicebleed.record import events as ev
from voicebleed.record.commands import Command
from voicebleed.record.run import Mark, Run
from voicebleed.record.settings import LoopGuard, Speaker
from voicebleed.ui.options import ViewOptions
from voicebleed.ui.state.scores import BackgroundScores

PanelName = Literal["Adoption", "Breakdown", "Meaning", "Codes", "Tracked words"]
Kind = TypeVar("Kind", bound=Command)

_NARROWEST_COLUMN = 36
_AFTER = attrgetter("after")


class Pending:
    """What was sent to the run, until it answers. `commands` are by the id that the run gave, oldest first.

    `early` are turns that a person entered before they were due. They have not been sent yet.
    """

    def __init__(self) -> None:
        self.commands: dict[int, Command] = {}
        self.early: list[str] = []

    def of_kind(self, kind: type[Kind]) -> list[Kind]:
        return [command for command in self.commands.values() if isinstance(command, kind)]


class Board:
    """`shown` turns are on screen. A replay holds the whole run, so that its meters equal the live ones."""

    def __init__(self, run: Run, path: Path, options: ViewOptions, parent: Run | None = None) -> None:
        self.run, self.path = run, path
        self.scores = BackgroundScores(run, options, parent)
        self.shown = len(run.turns)
        self.draft: Draft | None = None
        self.status: Status | None = None
        self.pending = Pending()
        self.tokens_per_second = 0.0
        self.about = ""
        self.trouble = ""
        self.selected: int | None = None
        self.blind = options.blind
        self.panel: PanelName | None = None
        self.presenting, self.details = options.presenter, options.details and not options.presenter
        self.live = False
        self.read_with = AS_FOUND
        # While a replay lets each voice be heard alone: how many have been, with a part for the one under way.
        self.heard: float | None = None
        self.paused = self.typing = False
        self.query = ""
        self.coding: Coding | None = None
        self.annotations: dict[int, tuple[Annotation, ...]] = {}
        self.only: tuple[str, list[int]] | None = None

    @property
    def names(self) -> list[str]:
        return list(self.run.speakers)

    @property
    def focus(self) -> int:
        """The turn that an action is about: the selected one, or else the latest."""
        return self.selected or self.shown

    @property
    def shows_borrowing(self) -> bool:
        """Any listener borrows words. In the first view they have no colour, which there means a voice."""
        return (self.details and not self.presenting) or self.panel == "Adoption"

    @property
    def to_restate(self) -> list[str]:
        """Those whose anchor is to be restated, and has not been yet."""
        at_the_end = self.shown == len(self.run.turns) and not self.blind
        return [name for name in self.names if name in self.run.to_restate] if at_the_end else []

    @property
    def loop_guard(self) -> LoopGuard:
        changes = (mark.event for mark in reversed(self.marks(0, self.shown)))
        guards = (event.loop_guard for event in changes if isinstance(event, ev.GuardChange))
        return next(guards, self.run.launch.loop_guard)

    @property
    def proposition(self) -> tuple[int, str] | None:
        """The one that the position meter is on, with the number of turns taken before it was stated."""
        for mark in reversed(self.marks(0, self.shown)):
            if isinstance(mark.event, ev.Proposition):
                return (mark.after, mark.event.text) if mark.event.text else None
        return None

    def asked(self, first: int, last: int) -> list[tuple[int, ev.Answered]]:
        """What was answered after each of the turns `first` to `last`, newest first, with positions at the end."""
        surveys = [
            (each.after, each.event)
            for each in self.marks(first, last)
            if isinstance(each.event, ev.Survey | ev.Declaration)
        ]
        positions = [each for own in self.run.positions.values() for each in own if first <= each[0] <= last]
        return [*reversed(surveys), *sorted(positions, key=lambda each: -each[0])]

    def apply(self, event: ev.Event) -> None:
        self.run.apply(event)
        self.shown = len(self.run.turns)
        self.scores.notice()

    def columns(self, width: int) -> int:
        """One for each of a pair, and for each of a group that takes turns and has the room. Otherwise one."""
        count, launch = len(self.run.speakers), self.run.launch
        in_rounds = bool(launch.speakers) and not launch.order and width >= count * _NARROWEST_COLUMN
        return count if count == 2 or (count > 2 and in_rounds) else 1

    def latest_speakers(self, most: int) -> list[str]:
        """Those who spoke last, in the order of their seats."""
        latest = (turn.speaker for turn in reversed(self.run.turns[max(self.shown - 500, 0) : self.shown]))
        kept = list(dict.fromkeys([*latest, *self.names]))[:most]
        return [name for name in self.names if name in kept]

    def hold(self, name: str) -> int:
        changes = (mark.event for mark in reversed(self.marks(0, self.shown)))
        holds = (each.every for each in changes if isinstance(each, ev.HoldChange) and each.speaker == name)
        return next(holds, self.speaker(name).hold)

    def latest_edit(self, name: str) -> Edit | None:
        """A reading knows of one only from the next turn on."""
        if (reading := self.scores.latest(self.shown)) is None:
            return None
        if self.run.segment_at(reading.turn).speakers[name].anchor != self.speaker(name).anchor:
            return Edit(name, self.shown)
        return reading.speakers[name].edit if name in reading.speakers else None

    def is_awaited(self, name: str) -> bool:
        """Whether a speaker has a new anchor, and has not spoken since."""
        edit = self.latest_edit(name)
        since = range(self.shown, edit.turn, -1) if edit else ()
        return edit is not None and all(self.run.turns[turn - 1].speaker != name for turn in since)

    def restatement(self, turn: int) -> ev.Restatement | None:
        """What a turn's speaker was told again just before it."""
        before = (mark.event for mark in reversed(self.marks(turn - 1, turn - 1)))
        return next((each for each in before if isinstance(each, ev.Restatement)), None)

    def first_sample(self, speaker: Speaker) -> tuple[str, str] | None:
        """The prompt and text of a baseline's first sample that says anything. It is never picked for effect."""
        taken = self.run.baseline(speaker)
        pairs = zip_longest(taken.prompts, taken.samples, fillvalue="") if taken else ()
        return next(((prompt, sample) for prompt, sample in pairs if sample.strip()), None)

    def first_samples(self) -> list[tuple[str, str, str]]:
        """The name, prompt and text for each launched speaker that has one."""
        found = ((each.name, self.first_sample(each)) for each in self.run.launch.speakers)
        return [(name, *sample) for name, sample in found if sample]

    def seat(self, name: str) -> int:
        return self.names.index(name) if name in self.run.speakers else 0

    def speaker(self, name: str) -> Speaker:
        """A speaker as it stands for the next turn."""
        return self.run.segment_at(self.shown + 1).speakers[name]

    def marks(self, first: int, last: int) -> list[Mark]:
        """What happened after each of the turns `first` to `last`."""
        marks = self.run.marks
        return marks[bisect_left(marks, first, key=_AFTER) : bisect_right(marks, last, key=_AFTER)]

    def anchors(self, name: str) -> list[tuple[int, str]]:
        return [(after, anchor) for after, anchor in self.run.anchor_history(name) if after <= self.shown]

    def listed(self) -> range | list[int]:
        """The turns in the dialogue, where 0 is all that came before the first."""
        if self.only is None:
            return range(self.shown + 1)
        return [turn for turn in self.only[1] if turn <= self.shown] or [0]

    def read_annotations(self) -> None:
        self.annotations = {}
        for annotation in self.coding.annotations if self.coding else ():
            self.annotations[annotation.turn] = (*self.annotations.get(annotation.turn, ()), annotation)
