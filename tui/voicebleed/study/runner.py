"""Runs whatever a study's folder still lacks. Every turn is logged as it arrives, so it can be killed anywhere."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Protocol

import msgspec

from voicebleed.dialogue.baseline import PROMPTS, baseline_event
from voicebleed.dialogue.launch import stamped
from voicebleed.dialogue.seeds import derive_seed
from voicebleed.record.errors import VoicebleedError
from voicebleed.record.events import Event, Opener, Turn
from voicebleed.record.log import LogUnwritable, LogWriter
from voicebleed.record.text import write_new
from voicebleed.study.decoding import Outcome, Play, U
from voicebleed.study.design import Planned
from voicebleed.study.folder import StudyFolder, is_finished
from voicebleed.study.samples import needed_samples, sample_of, voices


class Decodes(Protocol):
    def decode(self, units: Sequence[U]) -> Iterator[Outcome]: ...


@dataclass
class Tally:
    """A reply is a turn or a baseline sample. Both counts are of this command's work alone."""

    replies_needed: int = 0
    replies: int = 0
    finished: int = 0
    failures: dict[str, str] = field(default_factory=dict)


def run_study(
    folder: StudyFolder, decoder: Decodes, report: Callable[[Tally], None] = lambda _: None
) -> Tally:
    tally, design = Tally(), folder.design
    waiting: list[Planned] = []
    for planned in folder.planned:
        try:
            run = folder.run(planned.name)
        except VoicebleedError as error:
            tally.failures[planned.name] = f"{error} Delete the file to have the run made again."
            continue
        if run and is_finished(run):
            tally.finished += 1
        else:
            waiting.append(planned)
            tally.replies_needed += design.turns - (len(run.turns) if run else 0)
    samples = [sample for sample in needed_samples(design, folder.planned) if not folder.sampled(sample.name)]
    tally.replies_needed += len(samples) * len(PROMPTS)
    report(tally)

    unsampled = {}
    for outcome in decoder.decode(samples):
        if outcome.sampled:
            folder.keep_sampled(outcome.name, outcome.sampled)
        else:
            unsampled[outcome.name] = f"A baseline failed: {outcome.error}"
        tally.replies += len(PROMPTS)
        report(tally)

    plays = {}
    # In a shuffled order, a study that is cut short is still a fair sample of its conditions.
    for planned in sorted(waiting, key=lambda each: derive_seed(design.seed, each.name)):
        names = (sample_of(speaker, planned.launch).name for speaker in voices(planned.launch))
        if failure := next((unsampled[name] for name in names if name in unsampled), None):
            tally.failures[planned.name] = failure
        else:
            run = folder.run(planned.name)
            plays[planned.name] = Play(planned.name, run.events if run else _first_events(folder, planned))
    _play(folder, decoder, plays, tally, report)
    return tally


def _first_events(folder: StudyFolder, planned: Planned) -> list[Event]:
    events: list[Event] = [stamped(planned.launch), Opener(text=planned.condition.opener)]
    for speaker in dict.fromkeys(voices(planned.launch)):
        sampled = folder.sampled(sample_of(speaker, planned.launch).name)
        assert sampled
        events.append(baseline_event(speaker, sampled.samples))
    return events


def _play(
    folder: StudyFolder,
    decoder: Decodes,
    plays: dict[str, Play],
    tally: Tally,
    report: Callable[[Tally], None],
) -> None:
    writers: dict[str, LogWriter] = {}
    try:
        for outcome in decoder.decode(list(plays.values())):
            name, path = outcome.name, folder.log(outcome.name)
            if outcome.events:
                if name not in writers:
                    if not path.exists():
                        write_new(path, msgspec.json.Encoder().encode_lines(plays[name].events))
                    writers[name], logged = LogWriter.reopen(path)
                    if len(logged.events) != len(plays[name].events):
                        raise LogUnwritable(
                            f"{path} was changed while the study ran. Run the same command again."
                        )
                writers[name].append(outcome.events)
                tally.replies += sum(isinstance(event, Turn) for event in outcome.events)
            if outcome.done:
                if name in writers:
                    writers.pop(name).close()
                if outcome.error:
                    tally.failures[name] = outcome.error
                else:
                    tally.finished += 1
            report(tally)
    finally:
        for writer in writers.values():
            writer.close()
