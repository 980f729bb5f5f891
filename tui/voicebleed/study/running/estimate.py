"""Whether a study can run here, and how long it will take, before it is begun or carried on."""

import itertools
import time
from collections.abc import Sequence

from msgspec.structs import replace

from voicebleed.dialogue.baseline import baseline_key, cached_baseline
from voicebleed.dialogue.capabilities import check_launch, require
from voicebleed.dialogue.prompts import ENGLISH
from voicebleed.llm.engine import Capability, Report
from voicebleed.llm.registry import is_served, provider_of
from voicebleed.record.errors import VoicebleedError
from voicebleed.record.events import Launch, Opener, Turn
from voicebleed.record.model_names import short_name
from voicebleed.record.settings import Speaker
from voicebleed.study.design.design import Design
from voicebleed.study.design.planned import Planned
from voicebleed.study.running.baselines import needed_samples
from voicebleed.study.running.decoding import DEFAULT_WIDTH, Decoder
from voicebleed.study.running.folder import StudyFolder
from voicebleed.study.running.pace import Pace
from voicebleed.study.running.units import Play, Sample
from voicebleed.study.running.work import LETTERS_A_TOKEN, runs_work, samples_work, turn_tokens

# SmolLM2-1.7B's seconds a token on two x86 cores, for a model that is not here to be tried.
_UNTRIED_PACE = 1 / 60
_TRIAL_TURNS, _TRIAL_TOKENS = 8, 60


def estimate_seconds(
    design: Design,
    runs: Sequence[Planned],
    gpu_layers: int | None,
    *,
    folder: StudyFolder | None = None,
    width: int = DEFAULT_WIDTH,
    memory: int | None = None,
    report: Report = lambda *_: None,
) -> tuple[float, list[str]]:
    """The time to finish `runs`, and the models for which it is only a guess.

    What their engines can't do is refused first. A model that has never been timed here is given a trial.
    """
    for run in runs:
        check_launch(run.launch)
    judges = design.protocol.judges
    require(Capability.OPTIONS, (Speaker(name="the judge", model=judge) for judge in judges), "Judging")
    if not runs:
        return 0.0, []
    # A server is not timed, since a dry run must send nothing.
    models = [model for model in design.models if not is_served(model)]
    here = (model for model in models if provider_of(model).is_ready(model))
    ready = {model: provider_of(model).identity(model, report) for model in here}
    judged = not folder or design.protocol.trusts_judges(folder)
    work = runs_work(design, runs, folder.begun()[0] if folder else {}, judged)
    work += samples_work(each for each in needed_samples(design, runs) if not _is_taken(each, folder, ready))
    pace = Pace(design, width, gpu_layers)
    for model in (model for model in ready if work[model] and model not in pace.known):
        report(f"Timing a few turns of {short_name(model)}", None)
        decoder = Decoder(ready, width, gpu_layers, memory=memory)
        pace.keep(model, _trial(decoder, _trial_launch(design, runs, model), min(pace.width, _TRIAL_TURNS)))
    seconds = sum(work[model] * pace.known.get(model, _UNTRIED_PACE) for model in models)
    return seconds, [model for model in models if work[model] and model not in pace.known]


def in_words(seconds: float) -> str:
    if seconds < 90:
        return "a minute"
    return f"{seconds / 60:.0f} minutes" if seconds < 5400 else f"{seconds / 3600:.1f} hours"


def _is_taken(sample: Sample, folder: StudyFolder | None, identities: dict[str, str]) -> bool:
    if folder and folder.sampled(sample.name):
        return True
    identity = identities.get(sample.speaker.model)
    return bool(
        identity and cached_baseline(baseline_key(sample.speaker, sample.launch, identity, sample.draw))
    )


def _trial_launch(design: Design, runs: Sequence[Planned], model: str) -> Launch:
    """It has no anchor, so that it reads as much as it writes, as a turn in mid-dialogue does."""
    seats = [(each, run.launch.raw) for run in runs for each in run.launch.speakers if each.model == model]
    speaker, raw = seats[0] if seats else (Speaker(name="judge", model=model, thinking=False), False)
    speaker = replace(
        speaker, anchor="", hold=0, thinking=any(each.thinking for each, _ in seats) or speaker.thinking
    )
    return Launch(
        speakers=tuple(replace(speaker, name=name) for name in "ab"),
        turns=1,
        max_tokens=min(design.max_tokens, _TRIAL_TOKENS),
        context=design.context,
        raw=raw,
        prompts=design.prompts,
    )


def _trial(decoder: Decoder, launch: Launch, turns: int) -> float:
    """Seconds a token, from one batch of turns that are decoded as a study's are."""
    prompts, turn = (launch.prompts or ENGLISH).baseline, turn_tokens(launch.max_tokens)
    plays = []
    for number in range(turns):
        # Each begins elsewhere, so that they share none of their reading.
        text = " ".join(itertools.islice(itertools.cycle(prompts), number, number + turn))
        plays.append(
            Play(str(number), [replace(launch, seed=number), Opener(text=text[: turn * LETTERS_A_TOKEN])])
        )
    spans: list[tuple[float, float]] = []
    for outcome in decoder.decode(plays):
        if outcome.error:
            raise VoicebleedError(outcome.error)
        now = time.monotonic()
        spans += [(now - each.seconds, now) for each in outcome.events if isinstance(each, Turn)]
    return (spans[-1][1] - min(spans)[0]) / (turns * 2 * turn)
