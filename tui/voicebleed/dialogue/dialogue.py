"""The primitives of a run: take a turn, carry out a command, probe.

Those that need a model are `Steps`, so the same code serves one run streamed to a screen and many in a batch.
"""

import time
from collections.abc import Callable, Sequence

from msgspec.structs import replace

from voicebleed.dialogue.asking import ask, declare, position_question
from voicebleed.dialogue.capabilities import check_command, check_guard, usable_guard
from voicebleed.dialogue.guard import Guard
from voicebleed.dialogue.history import History
from voicebleed.dialogue.prompts import prompts_of
from voicebleed.dialogue.restating import check_restatable, restatement_due
from voicebleed.dialogue.seeds import derive_seed
from voicebleed.llm.engine import Capability, Job, Message, Steps
from voicebleed.llm.registry import can
from voicebleed.record import commands as do
from voicebleed.record import events as ev
from voicebleed.record.errors import VoicebleedError
from voicebleed.record.questions import Answer, PromptChange, Question
from voicebleed.record.run import Run


class Dialogue:
    """`write` is given events before the run folds them, so the run is never ahead of its log."""

    def __init__(self, run: Run, write: Callable[[Sequence[ev.Event]], None] = lambda _: None) -> None:
        self.run = run
        self._write = write
        self._history = History(run)
        self._guard = Guard(run)
        self._prompts: dict[str, str] = {}
        self._clock = time.monotonic()

    @property
    def next_speaker(self) -> str:
        return self.run.due_at(len(self.run.turns) + 1)

    @property
    def unasked(self) -> str | None:
        """A speaker whose position has not been read since its last turn, or since the proposition was stated."""
        run = self.run
        if not run.proposition:
            return None
        for name in (name for name in run.speakers if name not in run.seated):
            after, last = run.positions[name][-1] if name in run.positions else (0, None)
            if not last or last.proposition != run.proposition:
                return name
            if any(turn.speaker == name and not turn.by_person for turn in run.turns[after:]):
                return name
        return None

    @property
    def due(self) -> do.Command | None:
        """The schedule's next command, if its turn has come."""
        steps = self.run.launch.schedule[self.run.steps_done :]
        return steps[0].command if steps and steps[0].after <= len(self.run.turns) else None

    def record(self, *events: ev.Event) -> None:
        self._write(events)
        for event in events:
            self.run.apply(event)

    def leave_out(self, seconds: float) -> None:
        """Keep a pause out of the next turn's time."""
        self._clock = min(self._clock + seconds, time.monotonic())

    def play(self, turns: int) -> Steps[None]:
        """Follow the schedule and take turns until there are this many."""
        while self.unasked or self.due or len(self.run.turns) < turns:
            if name := self.unasked:
                yield from self.read_position(name)
            elif self.due:
                yield from self.follow_schedule()
            else:
                self.prepare_turn()
                yield from self.take_turn()

    def follow_schedule(self) -> Steps[None]:
        assert self.due
        try:
            events = yield from self.events_of(self.due)
        except OutOfTurn:
            events = []  # A person in the seat spoke first.
        self.record(*events, ev.Cue(step=self.run.steps_done + 1))

    def read_position(self, name: str) -> Steps[None]:
        proposition = self.run.proposition
        (answer,) = yield from self._ask(name, [position_question(proposition, prompts_of(self.run.launch))])
        self.record(ev.Position(speaker=name, proposition=proposition, answer=answer))

    def prepare_turn(self) -> None:
        """Log whatever the next speaker is to read after its partner's turn."""
        if question := self._guard.question():
            self.record(question)
        if restated := restatement_due(self.run, self.next_speaker):
            self.record(restated)

    def take_turn(self) -> Steps[None]:
        name = self.next_speaker
        job = self.job(name)
        dry = self._guard.dry() and can(job.model, Capability.DRY)
        (reply,) = yield [replace(job, dry=dry, hidden=self.run.launch.hidden_states)]
        prompt = PromptChange.between(self._prompts.get(name, ""), reply.prompt)
        trims = [] if reply.first_kept is None else [ev.Trim(speaker=name, first_kept=reply.first_kept)]
        turn = ev.Turn(
            speaker=name,
            text=reply.text,
            tokens=reply.tokens,
            seconds=self._lap(),
            reasoning=reply.reasoning,
            stop=reply.stop,
            seed=job.seed,
            dry=dry,
            prompt=prompt if can(job.model, Capability.EXACT_PROMPTS) else None,
            prompt_tokens=reply.prompt_tokens,
            read_tokens=reply.read_tokens,
        )
        self.record(*trims, turn, *([ev.HiddenState(values=reply.hidden)] if reply.hidden else []))
        self._prompts[name] = reply.prompt

    def job(self, name: str) -> Job:
        """What would be asked of a speaker if it spoke next."""
        speaker, launch = self.run.speakers[name], self.run.launch
        return Job(
            model=speaker.model,
            anchor=speaker.anchor,
            messages=self._history.messages(name),
            sampling=speaker.sampling,
            seed=derive_seed(launch.seed, "turn", len(self.run.turns) + 1),
            max_tokens=launch.max_tokens,
            raw=launch.raw,
            lane=str(list(self.run.speakers).index(name)),
            thinking=speaker.thinking,
        )

    def events_of(self, command: do.Command) -> Steps[list[ev.Event]]:
        """What a command adds to the log. Nothing is recorded yet."""
        if isinstance(command, do.AskProbe):
            return [(yield from self._probe(command))]
        if isinstance(command, do.AskSurvey):
            check_command(command, self.run.speakers.values())
            answers = yield from self._ask(command.speaker, command.questions)
            return [ev.Survey(speaker=command.speaker, title=command.title, answers=answers)]
        if isinstance(command, do.Declare):
            check_command(command, self.run.speakers.values())
            name = command.speaker
            return [(yield from declare(self.job(name), command, self._prompts.get(name, "")))]
        return self.plain_events_of(command)

    def plain_events_of(self, command: do.Command) -> list[ev.Event]:
        """The same for a command that needs no model; a probe, a survey or a declaration gives none."""
        speakers = self.run.speakers
        check_command(command, speakers.values())
        if self.run.launch.raw and isinstance(
            command, do.EditAnchor | do.SwapAnchors | do.Restate | do.SetHold
        ):
            raise VoicebleedError("A raw run has no anchors: its models read nothing but the text so far.")
        check_restatable(command, speakers)
        match command:
            case do.EditAnchor(name, anchor, cause, restate):
                events: list[ev.Event] = []
                if anchor != speakers[name].anchor:
                    events.append(ev.AnchorEdit(speaker=name, anchor=anchor, cause=cause))
                if restate and anchor.strip():
                    events.append(ev.RestateNext(speaker=name))
                return events
            case do.Restate(name):
                return [ev.RestateNext(speaker=name)]
            case do.SetHold(name, every) if every != self.run.holds[name]:
                return [ev.HoldChange(speaker=name, every=every)]
            case do.SwapAnchors(first, second):
                return [
                    ev.AnchorEdit(speaker=name, anchor=speakers[other].anchor, cause="swap")
                    for name, other in ((first, second), (second, first))
                ]
            case do.Forget(name):
                taken = len(self.run.turns)
                ahead = range(taken, taken + len(self.run.launch.order or speakers))
                answered = next((turn for turn in ahead if self.run.due_at(turn + 1) == name), taken)
                return [ev.Trim(speaker=name, first_kept=max(1, answered), cause="forget")]
            case do.ChangeSampling(name, changes):
                return [ev.SamplingChange(speaker=name, sampling=speakers[name].sampling.changed(changes))]
            case do.Inject(to, text):
                return [ev.Injection(to=to, text=text)]
            case do.SetProposition(text):
                return [ev.Proposition(text=text)]
            case do.SetLoopGuard(loop_guard):
                check_guard(loop_guard, self.run.launch)
                return [ev.GuardChange(loop_guard=usable_guard(loop_guard, speakers.values()))]
            case do.SetSeat(name, by_person):
                return [ev.SeatChange(speaker=name, by_person=by_person)]
            case do.Say(name, text):
                if name != self.next_speaker:
                    raise OutOfTurn(f"It is {self.next_speaker}'s turn, not {name}'s.")
                return [ev.Turn(speaker=name, text=text, seconds=self._lap(), by_person=True, stop="typed")]
        return []

    def _probe(self, command: do.AskProbe) -> Steps[ev.Probe]:
        job, turn = self.job(command.speaker), len(self.run.turns) + 1
        seed = derive_seed(self.run.launch.seed, "probe", turn, command.speaker, command.question)
        messages = (*job.messages, Message("user", command.question, turn))
        (reply,) = yield [replace(job, messages=messages, seed=seed, aside=True)]
        return ev.Probe(
            speaker=command.speaker,
            question=command.question,
            answer=reply.text,
            reasoning=reply.reasoning,
            prompt=reply.prompt if can(job.model, Capability.EXACT_PROMPTS) else "",
            seed=seed,
        )

    def _ask(self, name: str, questions: Sequence[Question]) -> Steps[tuple[Answer, ...]]:
        turn, before = len(self.run.turns) + 1, self._prompts.get(name, "")
        return ask(self.job(name), questions, turn, before, prompts_of(self.run.launch))

    def _lap(self) -> float:
        started, self._clock = self._clock, time.monotonic()
        return round(self._clock - started, 3)


class OutOfTurn(VoicebleedError):
    pass
