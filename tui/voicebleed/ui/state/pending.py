"""Commands that were sent, until the log shows that they took effect."""

from voicebleed.record import commands as cmd
from voicebleed.record import events as ev
from voicebleed.record.settings import Speaker


class Pending:
    """`early` are turns that a person entered before they were due. They have not been sent yet."""

    def __init__(self) -> None:
        self.commands: list[cmd.Command] = []
        self.early: list[str] = []

    def add(self, command: cmd.Command) -> None:
        self.commands.append(command)

    def confirm(self, event: ev.Event) -> None:
        if command := next((each for each in self.commands if _answers(event, each)), None):
            self.commands.remove(command)

    def refuse(self) -> cmd.Command | None:
        """Commands are carried out in order, so a refusal is of the oldest."""
        return self.commands.pop(0) if self.commands else None

    def drop_needless(self, speakers: dict[str, Speaker]) -> None:
        """An edit that would change nothing is never logged, so no event will confirm it."""
        while self.commands and isinstance(edit := self.commands[0], cmd.EditAnchor):
            if edit.anchor != speakers[edit.speaker].anchor:
                return
            self.commands.pop(0)

    def anchor(self, speaker: str) -> str | None:
        edits = (each for each in reversed(self.commands) if isinstance(each, cmd.EditAnchor))
        return next((edit.anchor for edit in edits if edit.speaker == speaker), None)


def _answers(event: ev.Event, command: cmd.Command) -> bool:
    match command, event:
        case cmd.SwapAnchors(), ev.AnchorEdit(cause="swap"):
            return event.speaker == command.second
        case cmd.EditAnchor(), ev.AnchorEdit(cause="edit" | "restore"):
            return (command.speaker, command.anchor) == (event.speaker, event.anchor)
        case cmd.Inject(), ev.Injection(source="researcher"):
            return set(command.to) == set(event.to)
        case cmd.Forget(name), ev.Trim(speaker=logged, cause="forget"):
            return name == logged
        case cmd.AskSurvey(name, title), ev.Survey(speaker=logged):
            return (name, title) == (logged, event.title)
        case cmd.SetProposition(text), ev.Proposition():
            return text == event.text
        case cmd.SetLoopGuard(), ev.GuardChange():
            return True
        case cmd.ChangeSampling(name), ev.SamplingChange(speaker=logged):
            return name == logged
        case cmd.AskProbe(name), ev.Probe(speaker=logged):
            return name == logged
        case cmd.SetSeat(name), ev.SeatChange(speaker=logged):
            return name == logged
        case cmd.Say(name), ev.Turn(speaker=logged, by_person=True):
            return name == logged
    return False
