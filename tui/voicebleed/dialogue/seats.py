"""The models behind one live run, with a queue for each speaker."""

import time
from collections.abc import Generator, Iterator, Mapping
from typing import TypeVar

from msgspec.structs import replace

from voicebleed.dialogue.asking import worded
from voicebleed.dialogue.capabilities import check_sampling, check_settings, with_limits_noted
from voicebleed.dialogue.dialogue import Dialogue
from voicebleed.dialogue.prompts import prompts_of
from voicebleed.dialogue.restating import restatement
from voicebleed.dialogue.servers import HeldUp
from voicebleed.dialogue.updates import Draft, Status
from voicebleed.llm.engine import Job, LoadRequest, Message, PartialReply, Progress, Reply, Steps, hard_limit
from voicebleed.llm.registry import Engines, loaded_together
from voicebleed.record import commands as do
from voicebleed.record.errors import VoicebleedError
from voicebleed.record.events import ModelLoaded
from voicebleed.record.settings import Speaker

T = TypeVar("T")


def new_anchors(command: do.Command, speakers: Mapping[str, Speaker]) -> dict[str, str]:
    match command:
        case do.EditAnchor(name, anchor):
            return {name: anchor}
        case do.SwapAnchors(first, second):
            return {first: speakers[second].anchor, second: speakers[first].anchor}
    return {}


class Seats:
    def __init__(self, engines: Engines, dialogue: Dialogue) -> None:
        self._engines, self._dialogue, self._run = engines, dialogue, dialogue.run

    def load(self, gpu_layers: int | None) -> Iterator[Status | ModelLoaded]:
        models = dict.fromkeys(speaker.model for speaker in self._run.launch.speakers)
        for request in loaded_together([self._request(model, gpu_layers) for model in models]):
            yield Status("loading", f"Loading {request.model}")
            for answer in self._engines[request.model].load(request):
                if isinstance(answer, ModelLoaded):
                    check_sampling(self._run.launch, answer)
                    yield with_limits_noted(answer)
                else:
                    yield (HeldUp if answer.held_up else Status)("loading", answer.detail, None, answer.share)

    def drive(self, steps: Steps[T]) -> Generator[Status | Draft, None, T]:
        """Decode each job in its speaker's own queue, telling how it goes."""
        try:
            jobs = next(steps)
            while True:
                replies = []
                for job in jobs:
                    replies.append((yield from self._decode(job)))
                jobs = steps.send(replies)
        except StopIteration as stop:
            return stop.value  # type: ignore[no-any-return]

    def check(self, command: do.Command) -> None:
        """Refuse a command after which a speaker's context could not hold what it has to, or that it can't follow."""
        speakers = self._run.speakers
        for name, anchor in new_anchors(command, speakers).items():
            self.check_room(name, anchor)
            if self._run.holds[name]:
                self.check_restated(name, anchor)
        match command:
            case do.ChangeSampling(name, changes):
                check_settings(name, changes, self._run.models[speakers[name].model])
            case do.EditAnchor(name, anchor, restate=True):
                self.check_restated(name, anchor)
            case do.Restate(name) | do.SetHold(name) if command != do.SetHold(name, 0):
                self.check_restated(name, speakers[name].anchor)
            case do.Inject(names, text):
                for name in names:
                    self.check_room(name, speakers[name].anchor, text)
            case do.AskProbe(name, text):
                self.check_room(name, speakers[name].anchor, text)
            case do.AskSurvey(name, _, questions):
                wording = prompts_of(self._run.launch)
                longest = max(
                    (worded(each, each.options, wording) for each in questions), key=len, default=""
                )
                self.check_room(name, speakers[name].anchor, longest)
            case do.Say(_, text) | do.SetProposition(text):
                for name, speaker in speakers.items():
                    self.check_room(name, speaker.anchor, text)

    def check_restated(self, name: str, anchor: str) -> None:
        """A restatement that did not fit would be trimmed away before it was read."""
        if anchor.strip():
            self.check_room(
                name, anchor, restatement(self._run, name, anchor, "edit").text, "restated anchor"
            )

    def check_room(self, name: str, anchor: str, text: str = "", what: str = "") -> None:
        needed, context = self._needed(name, anchor, text), self._context(name)
        if needed > context:
            what = what or ("message" if text else "anchor")
            raise VoicebleedError(
                f"The {what} is too long for {name}'s context: with the opener, a turn and a reply it needs "
                f"{needed:,} tokens, and the context holds {context:,}. Shorten it, or start with a larger "
                "--context or a smaller --max-tokens."
            )

    def room_for_anchor(self, name: str) -> int:
        """In tokens. It is measured with a word in the anchor, since an empty one may get no message."""
        return self._context(name) - self._needed(name, "You")

    def _context(self, name: str) -> int:
        return self._run.models[self._run.speakers[name].model].context

    def _needed(self, name: str, anchor: str, text: str = "") -> int:
        messages = (Message("user", self._run.opener), Message("user", text))
        job = replace(self._dialogue.job(name), anchor=anchor, messages=messages)
        return self._engines[job.model].context_needed(job) + hard_limit(job.max_tokens)

    def _request(self, model: str, gpu_layers: int | None) -> LoadRequest:
        launch = self._run.launch
        seated = {str(seat): each for seat, each in enumerate(launch.speakers) if each.model == model}
        return LoadRequest(
            model,
            launch.context,
            tuple(seated),
            gpu_layers,
            launch.raw,
            thinking=tuple(dict.fromkeys(each.thinking for each in seated.values())),
            # A baseline's short samples fill about one context, and a control takes one for each seat.
            spare=1 + (len(launch.speakers) if launch.controls else 0),
            moved_to=self._run.moved.get(model),
            depths=do.declares(launch.schedule),
        )

    def _decode(self, job: Job) -> Generator[Status | Draft, None, Reply]:
        assert job.lane
        name = list(self._run.speakers)[int(job.lane)]
        yield Status("probing" if job.aside else "reading", speaker=name)
        engine = self._engines[job.model]
        engine.submit(job.lane, 0, job)
        first: tuple[float, int] | None = None
        for answer in engine.work(job.lane, None, not job.aside):
            match answer:
                case Progress(detail, share, held_up):
                    first = None
                    yield (HeldUp if held_up else Status)("reading", detail, name, share)
                case PartialReply(text, tokens):
                    now = time.monotonic()
                    if first is None:
                        first = (now, tokens)
                        yield Status("speaking", speaker=name)
                    yield Draft(name, text, (tokens - first[1]) / max(now - first[0], 1e-3))
                case Reply():
                    reply = answer
        return reply
