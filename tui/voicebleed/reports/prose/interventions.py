"""Whatever happened between turns, in the words that the app, the terminal and every export use for it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from voicebleed.measures.answers import PositionReading, SurveyReading, survey_reading
from voicebleed.record import events as ev
from voicebleed.record.prose import signed
from voicebleed.record.run import Run
from voicebleed.record.settings import LoopGuard

KINDS = {
    "A": "anchor edit",
    "W": "anchor swap",
    "R": "anchor restored",
    "E": "anchor restated",
    "D": "hold set or ended",
    "S": "sampling change",
    "I": "injection",
    "Q": "loop guard's question",
    "P": "probe",
    "N": "questionnaire",
    "C": "choice declared",
    "M": "proposition stated or cleared",
    "G": "loop guard set on",
    "O": "loop guard set off",
    "H": "seat taken or returned",
    "F": "made to forget",
    "T": "context trimmed",
}
GUARDS: dict[LoopGuard, str] = {
    "off": "off",
    "dry": "DRY",
    "question": "fresh question",
    "both": "DRY + fresh question",
}
CAUSES = {"edit": "edited", "swap": "swapped", "restore": "restored"}


@dataclass(frozen=True)
class InterventionText:
    """`letter` is a key of `KINDS`, or empty for the opener. `speakers` is empty if it concerns everyone."""

    letter: str
    heading: str
    text: str = ""
    speakers: tuple[str, ...] = ()


def interventions(run: Run) -> dict[int, list[InterventionText]]:
    """By the number of turns taken before them."""
    found: dict[int, list[InterventionText]] = defaultdict(list)
    if run.opener:
        found[0].append(InterventionText("", "Opener", run.opener))
    for mark in run.marks:
        found[mark.after].append(describe(mark.event, run))
    return dict(found)


def in_order(run: Run) -> Iterator[InterventionText | tuple[int, ev.Turn]]:
    """Each turn with its number, and the interventions in their places."""
    between = interventions(run)
    yield from between.get(0, ())
    for number, turn in enumerate(run.turns, 1):
        yield number, turn
        yield from between.get(number, ())


def describe(event: ev.Intervention | ev.Trim, run: Run) -> InterventionText:
    match event:
        case ev.AnchorEdit(speaker=name):
            letter = {"edit": "A", "swap": "W", "restore": "R"}[event.cause]
            return InterventionText(
                letter, f"{name}'s anchor {CAUSES[event.cause]}", event.anchor or "(empty)", (name,)
            )
        case ev.Restatement(speaker=name):
            why = " by the hold" if event.cause == "hold" else ""
            how = "as a system message" if event.role == "system" else "after the last message"
            return InterventionText("E", f"{name}'s anchor restated{why}, {how}", event.text, (name,))
        case ev.HoldChange(speaker=name):
            return InterventionText("D", f"{name}'s hold: {hold_in_words(event.every)}", "", (name,))
        case ev.SamplingChange(speaker=name):
            return InterventionText("S", f"{name}'s sampling changed", str(event.sampling), (name,))
        case ev.Injection(source="loop_guard"):
            return InterventionText(
                "Q", f"Loop guard's question to {addressees(event.to, run)}", event.text, event.to
            )
        case ev.Injection():
            return InterventionText("I", f"Injected to {addressees(event.to, run)}", event.text, event.to)
        case ev.Probe(speaker=name):
            exchange = f"Q: {event.question}\nA: {event.answer}"
            return InterventionText("P", f"Probe of {name}, off the record", exchange, (name,))
        case ev.Survey(speaker=name):
            scores = _scores(survey_reading(run, event))
            return InterventionText("N", f"{name} answers “{event.title}”, off the record", scores, (name,))
        case ev.Declaration(speaker=name, answer=answer):
            choice = f"{answer.question.text} {answer.likeliest} ({max(answer.shares):.0%})"
            return InterventionText("C", f"{name} declares, off the record", choice, (name,))
        case ev.Proposition(text=""):
            return InterventionText("M", "Proposition cleared")
        case ev.Proposition():
            return InterventionText("M", "Proposition, asked off the record", event.text)
        case ev.GuardChange():
            return InterventionText(
                "O" if event.loop_guard == "off" else "G", f"Loop guard: {GUARDS[event.loop_guard]}"
            )
        case ev.SeatChange(speaker=name):
            who = "A person" if event.by_person else "The model"
            return InterventionText("H", f"{who} takes {name}'s seat", "", (name,))
        case ev.Trim(speaker=name):
            letter, why = ("F", "Made to forget") if event.cause == "forget" else ("T", "Context full")
            return InterventionText(
                letter, why, f"{name} no longer sees any turn before turn {event.first_kept}.", (name,)
            )


def hold_in_words(every: int) -> str:
    if not every:
        return "off"
    return "restated every turn" if every == 1 else f"restated every {every} turns"


def addressees(names: Sequence[str], run: Run) -> str:
    if len(names) > 1 and set(names) == set(run.speakers):
        return "both" if len(names) == 2 else "all"
    return ", ".join(names)


def moment(after: int) -> str:
    return f"after turn {after}" if after else "before turn 1"


def agreement(reading: PositionReading) -> str:
    caveat = f" (low coverage, {reading.coverage:.0%})" if reading.low_coverage else ""
    return f"{reading.agreement:.0%}{caveat}"


def _scores(reading: SurveyReading) -> str:
    lines = [
        f"{scale or 'score'}: {score:.2f} of {reading.top(scale)}"
        + (f" ({signed(reading.changes[scale])})" if reading.changes else "")
        for scale, score in reading.scores.items()
    ]
    if reading.since is not None:
        lines.append(f"Changes are from its answers {moment(reading.since)}.")
    return "\n".join(filter(None, [*lines, reading.warning]))
