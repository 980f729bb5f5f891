"""The state that events fold into. The live view, replay, resume, fork and analysis all read this."""

from collections.abc import Iterable
from dataclasses import dataclass

from msgspec.structs import replace

from voicebleed.record import events as ev
from voicebleed.record.questions import prompts_of
from voicebleed.record.settings import Sampling, Speaker
from voicebleed.record.source import Source


@dataclass(frozen=True)
class Mark:
    """Something that happened once `after` turns had been taken."""

    after: int
    event: ev.Intervention | ev.Trim


@dataclass(frozen=True)
class Segment:
    """A stretch of turns in which nobody's anchor or sampling changed."""

    first_turn: int
    speakers: dict[str, Speaker]


class Run:
    """A log or a transcript. It only grows, so anything computed from its first turns stays true."""

    def __init__(self, events: Iterable[ev.Event] = ()) -> None:
        self.events: list[ev.Event] = []
        self.launch = ev.Launch()
        self.opener = ""
        self.speakers: dict[str, Speaker] = {}
        self.models: dict[str, ev.ModelLoaded] = {}
        self.moved: dict[str, str] = {}
        self.turns: list[ev.Turn] = []
        self.marks: list[Mark] = []
        self.segments = [Segment(1, {})]
        self.baselines: dict[tuple[str, str, Sampling], ev.Baseline] = {}
        self.controls: list[ev.Control] = []
        self.turn_limit: int | None = None
        self.loop_guard = self.launch.loop_guard
        self.seated: set[str] = set()
        self.holds: dict[str, int] = {}
        self.to_restate: set[str] = set()
        self.steps_done = 0
        self.proposition = ""
        # Each speaker's readings, with the number of turns taken before each.
        self.positions: dict[str, list[tuple[int, ev.Position]]] = {}
        self.hidden_states: dict[int, bytes] = {}
        self.source: Source | None = None
        for event in events:
            self.apply(event)

    def __repr__(self) -> str:
        return f"<Run of {len(self.turns)} turns: {', '.join(self.speakers)}>"

    def apply(self, event: ev.Event) -> None:
        self.events.append(event)
        if (name := getattr(event, "speaker", None)) is not None and name not in self.speakers:
            self._join(Speaker(name=name))
        match event:
            case ev.Launch():
                self.launch, self.turn_limit, self.loop_guard = event, event.turns, event.loop_guard
                for speaker in event.speakers:
                    self._join(speaker)
            case ev.Opener():
                self.opener = event.text
            case ev.ModelLoaded():
                self.models[event.model] = event
            case ev.Turn():
                self.turns.append(event)
            case ev.RestateNext():
                self.to_restate.add(event.speaker)
            case ev.Baseline():
                self._keep(event)
            case ev.Control():
                self.controls.append(event)
            case ev.Position():
                self.positions.setdefault(event.speaker, []).append((len(self.turns), event))
            case ev.HiddenState():
                self.hidden_states[len(self.turns)] = event.values
            case ev.Cue():
                self.steps_done = event.step
            case ev.Resumed():
                self.turn_limit = event.turns
                self.moved |= event.moved
            case _:
                self._mark(event)

    @property
    def without_baselines(self) -> bool:
        """A study writes each log whole, so baselines that it lacks are not on their way."""
        return bool(self.launch.labels) and not self.baselines

    def due_at(self, turn: int) -> str:
        """Whose turn that is, or will be."""
        order = self.launch.order or tuple(self.speakers)
        return order[(turn - 1) % len(order)]

    def baseline(self, speaker: Speaker) -> ev.Baseline | None:
        """The samples for a speaker as it stood in some segment, once any have been taken."""
        return self.baselines.get((speaker.name, speaker.anchor, speaker.sampling))

    def lacking_baselines(self) -> list[Speaker]:
        """Each speaker, as it stood in some segment, whose baseline is missing or only partly in."""
        speakers = dict.fromkeys(
            speaker for segment in self.segments for speaker in segment.speakers.values()
        )
        return [speaker for speaker in speakers if not (taken := self.baseline(speaker)) or taken.partial]

    def segment_at(self, turn: int) -> Segment:
        return next((each for each in reversed(self.segments) if each.first_turn <= turn), self.segments[0])

    def changes_to(self, name: str, segment: Segment) -> list[tuple[int, Speaker]]:
        """Each anchor and sampling that a speaker has spoken under up to a segment, with its first turn."""
        changes = [(1, self.segments[0].speakers[name])]
        for each in self.segments:
            if each.first_turn <= segment.first_turn and each.speakers[name] != changes[-1][1]:
                changes.append((each.first_turn, each.speakers[name]))
        return changes

    def anchor_history(self, name: str) -> list[tuple[int, str]]:
        """Each anchor that a speaker has had, with the number of turns taken before it was set."""
        launched = next((each.anchor for each in self.launch.speakers if each.name == name), "")
        return [(0, launched)] + [
            (mark.after, mark.event.anchor)
            for mark in self.marks
            if isinstance(mark.event, ev.AnchorEdit) and mark.event.speaker == name
        ]

    def prompt(self, turn: int) -> str | None:
        """The exact text that the model read before a turn, or None where no model spoke it."""
        spoken = self.turns[turn - 1]
        return None if spoken.prompt is None else self._last_prompt(spoken.speaker, turn)

    def prompts_asked(self, after: int, event: ev.Answered) -> list[str]:
        """The exact texts that the model read for some answers, logged after so many turns."""
        answers = event.answers if isinstance(event, ev.Survey) else (event.answer,)
        return list(prompts_of(answers, self._last_prompt(event.speaker, after)))

    def _last_prompt(self, speaker: str, turn: int) -> str:
        text = ""
        for earlier in self.turns[:turn]:
            if earlier.speaker == speaker and earlier.prompt:
                text = earlier.prompt.applied_to(text)
        return text

    def _keep(self, baseline: ev.Baseline) -> None:
        voice = (baseline.speaker, baseline.anchor, baseline.sampling)
        known = self.baselines.get(voice)
        if (
            not known
            or not baseline.partial
            or (known.partial and len(baseline.samples) > len(known.samples))
        ):
            self.baselines[voice] = baseline

    def _join(self, speaker: Speaker) -> None:
        self.speakers[speaker.name] = speaker
        self.holds[speaker.name] = speaker.hold
        for segment in self.segments:
            segment.speakers[speaker.name] = speaker

    def _mark(self, event: ev.Intervention | ev.Trim) -> None:
        self.marks.append(Mark(len(self.turns), event))
        match event:
            case ev.AnchorEdit():
                self._change(replace(self.speakers[event.speaker], anchor=event.anchor))
                # What was asked for was the restatement of the anchor that this replaces.
                self.to_restate.discard(event.speaker)
            case ev.Restatement():
                self.to_restate.discard(event.speaker)
            case ev.HoldChange():
                self.holds[event.speaker] = event.every
            case ev.SamplingChange():
                self._change(replace(self.speakers[event.speaker], sampling=event.sampling))
            case ev.GuardChange():
                self.loop_guard = event.loop_guard
            case ev.Proposition():
                self.proposition = event.text
            case ev.SeatChange(by_person=True):
                self.seated.add(event.speaker)
            case ev.SeatChange():
                self.seated.discard(event.speaker)

    def _change(self, speaker: Speaker) -> None:
        self.speakers[speaker.name] = speaker
        first_turn = len(self.turns) + 1
        # Changes with no turn between them are one change, and none at all if they cancel out.
        if self.segments[-1].first_turn == first_turn:
            self.segments.pop()
        if not self.segments or self.segments[-1].speakers != self.speakers:
            self.segments.append(Segment(first_turn, dict(self.speakers)))
