"""Whether a log is the run that its study planned: launched as planned, and steered by its schedule alone."""

from collections import deque
from collections.abc import Iterator, Mapping, Sequence

from msgspec.structs import asdict, replace

from voicebleed.dialogue.capabilities import usable_guard
from voicebleed.dialogue.dialogue import Dialogue, OutOfTurn
from voicebleed.dialogue.prompts import prompts_of
from voicebleed.dialogue.seeds import derive_seed
from voicebleed.llm.engine import identity_of
from voicebleed.record import events as ev
from voicebleed.record.commands import AskSurvey, Command, Declare, Step
from voicebleed.record.errors import VoicebleedError
from voicebleed.record.model_names import short_name
from voicebleed.record.prose import counted, listed
from voicebleed.record.questions import Answer, Question
from voicebleed.record.run import Run
from voicebleed.study.design.planned import Planned

# A folder's language may be named after its runs were made, and changes nothing that a model read.
_UNPLANNED = ("format", "id", "created", "versions", "parent", "language")
_UNANSWERED = Answer(Question("", ()), (), 0)
_STEERING: dict[type, str] = {
    ev.Turn: "a typed turn",
    ev.AnchorEdit: "an anchor edit",
    ev.RestateNext: "a restatement",
    ev.Restatement: "a restatement",
    ev.HoldChange: "a change of hold",
    ev.SamplingChange: "a change of sampling",
    ev.Injection: "an injection",
    ev.Survey: "a questionnaire",
    ev.Declaration: "a declaration",
    ev.GuardChange: "a change of the loop guard",
    ev.SeatChange: "a change of seat",
    ev.Trim: "a cut in a speaker's memory",
}


class Departed(VoicebleedError):
    """A log can be read, but is not the run that was planned."""


def departure(run: Run, planned: Planned, trunk: ev.Launch | None, hashes: Mapping[str, str]) -> str | None:
    """The first way in which it is not, as a sentence. `trunk` is the launch planned for a fork's parent.

    A probe or a reading of position is no departure, since no later prompt holds any of it.
    """
    return next(_departures(run, planned, trunk, hashes), None)


def _departures(
    run: Run, planned: Planned, trunk: ev.Launch | None, hashes: Mapping[str, str]
) -> Iterator[str]:
    launch, turns = planned.launch, len(run.turns)
    logged = _settings(run.launch, run.opener)
    if differing := [key for key, value in _settings(launch, planned.opener).items() if logged[key] != value]:
        yield f"Its log is not of the run that was planned: it differs in {listed(differing)}."
    for loaded in (each for each in run.events if isinstance(each, ev.ModelLoaded)):
        # A model that was moved is loaded under a name that the study does not know.
        allowed = [hashes[loaded.model]] if loaded.model in hashes else hashes.values()
        if identity_of(loaded) not in allowed:
            yield f"Its {short_name(loaded.model)} is not the study's: it has sha256 {identity_of(loaded)[:12]}."
    inherited = [step for step in trunk.schedule if step.after < planned.shared] if trunk else []
    yield from _steering(run, [*inherited, *launch.schedule])
    for number, turn in enumerate(run.turns, 1):
        seed = trunk.seed if trunk and number <= planned.shared else launch.seed
        if turn.seed not in (None, derive_seed(seed, "turn", number)):
            yield f"Its turn {number} was made with the seed of another run."
    if turns != launch.turns and (turns > (launch.turns or 0) or run.turn_limit != launch.turns):
        yield f"It was carried on by hand, to end elsewhere than after {counted(launch.turns or 0, 'turn')}."


def _settings(launch: ev.Launch, opener: str) -> dict[str, object]:
    settings = asdict(launch) | {
        "opener": opener,
        "loop_guard": usable_guard(launch.loop_guard, launch.speakers),
        "speakers": [replace(each, persona_file=None) for each in launch.speakers],
        "prompts": replace(prompts_of(launch), file="", language=""),
    }
    return {key.replace("_", " "): value for key, value in settings.items() if key not in _UNPLANNED}


def _steering(run: Run, schedule: Sequence[Step]) -> Iterator[str]:
    """Plays the schedule beside the log, which must hold what each step gives and nothing more."""
    replay, steps = Dialogue(Run([run.launch])), deque(schedule)
    due: deque[ev.Event] = deque()

    def next_due() -> ev.Event | None:
        while not due and steps and steps[0].after <= len(replay.run.turns):
            due.extend(_scheduled(replay, steps.popleft().command))
        return due[0] if due else None

    def when() -> str:
        return f"after turn {len(replay.run.turns)}" if replay.run.turns else "before its first turn"

    def lacks(event: ev.Event) -> str:
        return f"Its log lacks {_STEERING[type(event)]} that its schedule has {when()}."

    for event in filter(_can_steer, run.events):
        if (expected := next_due()) and _essence(expected) == _essence(event):
            due.popleft()
        elif not _needs_no_step(event, replay.run):
            yield f"It was steered by hand: {_STEERING[type(event)]} {when()} is not in its schedule."
        elif expected:
            yield lacks(expected)
        elif isinstance(event, ev.Turn) and event.speaker != replay.next_speaker:
            yield f"Its speakers are out of order: {replay.next_speaker} was due {when()}."
        replay.record(event)
    if run.steps_done == len(run.launch.schedule) and (expected := next_due()):
        yield lacks(expected)


def _can_steer(event: ev.Event) -> bool:
    return type(event) in _STEERING and not (isinstance(event, ev.Trim) and event.cause == "context")


def _scheduled(replay: Dialogue, command: Command) -> list[ev.Event]:
    if isinstance(command, AskSurvey):
        return [ev.Survey(speaker=command.speaker, title=command.title, answers=())]
    if isinstance(command, Declare):
        return [ev.Declaration(speaker=command.speaker, answer=_UNANSWERED)]
    try:
        return list(filter(_can_steer, replay.plain_events_of(command)))
    except OutOfTurn:
        return []


def _essence(event: ev.Event) -> ev.Event:
    """Less what a schedule can't foretell."""
    match event:
        case ev.Survey():
            return replace(event, answers=())
        case ev.Declaration():
            return ev.Declaration(speaker=event.speaker, answer=_UNANSWERED)
        case ev.Turn():
            return replace(event, seconds=0.0)
    return event


def _needs_no_step(event: ev.Event, before: Run) -> bool:
    match event:
        case ev.Turn():
            return not event.by_person
        case ev.Injection(source="loop_guard"):
            return before.loop_guard in ("question", "both")
        case ev.Restatement(speaker=name):
            return name in before.to_restate or bool(before.holds.get(name))
    return False
