"""Decodes runs, baselines and judgings in batches. It touches no study folder, so a worker on any machine can do it."""

from collections import Counter, deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from voicebleed.dialogue import baseline
from voicebleed.dialogue.asking import ask
from voicebleed.dialogue.batch import Batch
from voicebleed.dialogue.capabilities import with_limits_noted
from voicebleed.dialogue.dialogue import Dialogue
from voicebleed.dialogue.prompts import prompts_of
from voicebleed.llm.engine import (
    Engine,
    EngineDied,
    Job,
    LoadRequest,
    Progress,
    Report,
    Steps,
    Unreachable,
    identity_of,
)
from voicebleed.llm.registry import Engines, loaded_together, provider_of
from voicebleed.record.commands import declares
from voicebleed.record.errors import VoicebleedError
from voicebleed.record.events import ModelLoaded
from voicebleed.record.run import Run
from voicebleed.study.running.budget import allowance
from voicebleed.study.running.units import Judging, Outcome, Play, Sample, Sampled, U, Unit

DEFAULT_WIDTH = 16
_REPORT_SECONDS = 0.25
_DEATHS_BEFORE_ISOLATING = 2


@dataclass(frozen=True)
class Decoder:
    """`identities` are those of the models that the study began with. `width` is the most runs in a batch.

    `memory` is a budget in bytes for the weights and caches that are loaded at any one time. `tell` hears
    of waits for a busy server.
    """

    identities: dict[str, str]
    width: int = DEFAULT_WIDTH
    gpu_layers: int | None = None
    make_engine: Callable[[], Engine] | None = None
    memory: int | None = None
    tell: Report | None = None

    def decode(self, units: Sequence[U]) -> Iterator[Outcome]:
        """Every unit ends in an outcome that is `done`, whatever happens to the others, unless a server is gone."""
        groups: dict[tuple[tuple[str, ...], bool], list[_UnitTask]] = {}
        for unit in units:
            task = _UnitTask(unit)
            groups.setdefault((task.models, task.launch.raw), []).append(task)
        for tasks in groups.values():
            deaths = 0
            while unfinished := [task for task in tasks if not task.done]:
                # A crash takes the whole batch with it. Run alone, the unit that causes it can be told.
                alone = deaths >= _DEATHS_BEFORE_ISOLATING
                chosen = unfinished[:1] if alone else unfinished
                try:
                    yield from self._decode(chosen)
                except Unreachable:
                    for task in chosen:
                        yield from task.outcomes()
                    raise
                except VoicebleedError as error:
                    deaths += 1
                    if alone or not isinstance(error, EngineDied):
                        for task in chosen:
                            task.fail(error)
                for task in chosen:
                    yield from task.outcomes()

    def _decode(self, tasks: list["_UnitTask"]) -> Iterator[Outcome]:
        first = tasks[0]
        engines = Engines(first.models, self.make_engine)
        try:
            requests = {model: self._request(model, tasks) for model in first.models}
            allowed = allowance(first.models, self.memory, lambda model: self._load(engines, requests[model]))
            loaded = []
            for request in requests.values() if allowed.load else loaded_together([*requests.values()]):
                loaded.append(self._load(engines, request))
                if allowed.load:
                    engines[request.model].unload(request.model)
            sampling = isinstance(first.unit, Sample)
            lanes = len(prompts_of(first.launch).baseline) if sampling else max(task.lanes for task in tasks)
            at_once = min(len(tasks), max(1, self.width // 8) if sampling else self.width)
            batch = Batch(engines, first.models, at_once, lanes, first.launch.context, not sampling, allowed)
            for task in tasks:
                batch.add(task.steps(engines, loaded))
            while batch.busy:
                batch.work(_REPORT_SECONDS)
                self._tell_of(batch.held_up)
                for task in tasks:
                    yield from task.outcomes()
        finally:
            engines.close()

    def _tell_of(self, news: object) -> None:
        if self.tell and isinstance(news, Progress) and news.held_up:
            self.tell(news.detail, news.share)

    def _request(self, model: str, tasks: list["_UnitTask"]) -> LoadRequest:
        """Memory is kept for one run. More are decoded at once only where the weights leave room."""
        launch = tasks[0].launch
        thinking = dict.fromkeys(
            each.thinking for task in tasks for each in task.speakers if each.model == model
        )
        spare = max(task.lanes for task in tasks)
        depths = any(declares(task.launch.schedule) for task in tasks)
        return LoadRequest(
            model, launch.context, (), self.gpu_layers, launch.raw, tuple(thinking), spare, depths=depths
        )

    def _load(self, engines: Engines, request: LoadRequest) -> ModelLoaded:
        model = request.model
        for loaded in engines[model].load(request):
            self._tell_of(loaded)
        assert isinstance(loaded, ModelLoaded)
        if (here := identity_of(loaded)) != (wanted := self.identities[model]):
            if provider_of(model).has_identity(model, wanted):
                return with_limits_noted(replace(loaded, sha256=wanted))
            raise VoicebleedError(
                f"{loaded.file or model} has sha256 {here[:12]} here, and the study's has {wanted[:12]}. "
                f"Every worker must hold the same {'file' if loaded.file else 'model'}."
            )
        return with_limits_noted(loaded)


class _UnitTask:
    def __init__(self, unit: Unit) -> None:
        self.unit = unit
        self.done = False
        self._run = Run(unit.events if isinstance(unit, Play) else [unit.launch])
        self.launch = self._run.launch
        self.speakers = self.launch.speakers if isinstance(unit, Play) else (unit.speaker,)
        seats = Counter(each.model for each in self.speakers)
        self.models, self.lanes = tuple(sorted(seats)), max(seats.values())
        self._news: deque[Outcome] = deque()

    def outcomes(self) -> Iterator[Outcome]:
        while self._news:
            yield self._news.popleft()

    def fail(self, error: VoicebleedError) -> None:
        if not self.done:
            self._end(Outcome(self.unit.name, error=str(error), done=True))

    def steps(self, engines: Engines, loaded: list[ModelLoaded]) -> Steps[None]:
        try:
            if isinstance(self.unit, Sample):
                yield from self._sample(self.unit, engines[self.unit.speaker.model], loaded[0])
            elif isinstance(self.unit, Judging):
                yield from self._judge(self.unit)
            else:
                yield from self._play(loaded)
        except EngineDied:
            raise
        except VoicebleedError as error:
            self.fail(error)

    def _sample(self, unit: Sample, engine: Engine, model: ModelLoaded) -> Steps[None]:
        key = baseline.baseline_key(unit.speaker, unit.launch, identity_of(model), unit.draw)
        samples = baseline.cached_baseline(key)
        if not samples:
            samples = yield from baseline.sample_baseline(unit.speaker, unit.launch, unit.draw)
            baseline.cache_baseline(key, unit.speaker, samples)
        sampled = Sampled(samples, engine.count(model.model, unit.speaker.anchor) or 0)
        self._end(Outcome(unit.name, sampled=sampled, done=True))

    def _judge(self, unit: Judging) -> Steps[None]:
        judge = unit.speaker
        job = Job(
            model=judge.model, anchor="", messages=(), sampling=judge.sampling, seed=0, max_tokens=1, lane="0"
        )
        answers = yield from ask(job, unit.questions)
        self._end(Outcome(unit.name, answers=answers, done=True))

    def _play(self, loaded: list[ModelLoaded]) -> Steps[None]:
        dialogue = Dialogue(
            self._run, lambda events: self._news.append(Outcome(self.unit.name, list(events)))
        )
        dialogue.record(*(model for model in loaded if self._run.models.get(model.model) != model))
        yield from dialogue.play(self._run.turn_limit or 0)
        self._end(Outcome(self.unit.name, done=True))

    def _end(self, outcome: Outcome) -> None:
        self.done = True
        self._news.append(outcome)
