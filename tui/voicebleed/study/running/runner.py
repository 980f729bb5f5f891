"""Runs whatever a study's folder still lacks. Every turn is logged as it arrives, so it can be killed anywhere."""

from collections.abc import Callable, Iterator, Sequence
from itertools import filterfalse, islice
from typing import Protocol

import msgspec
from msgspec.structs import replace

from voicebleed.dialogue.baseline import baseline_event
from voicebleed.dialogue.fork import branched
from voicebleed.dialogue.launch import stamped
from voicebleed.dialogue.seeds import derive_seed
from voicebleed.record.events import Event, Opener, Parent, Turn
from voicebleed.record.log import LogUnwritable, LogWriter
from voicebleed.record.run import Run
from voicebleed.record.writing import write_new
from voicebleed.study.design.planned import Planned
from voicebleed.study.running.baselines import voices
from voicebleed.study.running.folder import StudyFolder
from voicebleed.study.running.judging import unjudged
from voicebleed.study.running.progress import StudyProgress, judgings_work, progress_of, unsampled
from voicebleed.study.running.units import Judging, Outcome, Play, U, sample_of
from voicebleed.study.running.work import samples_work, turns_work


class Decodes(Protocol):
    def decode(self, units: Sequence[U]) -> Iterator[Outcome]: ...


Report = Callable[[StudyProgress], None]


def run_study(
    folder: StudyFolder,
    decoder: Decodes,
    report: Report = lambda _: None,
    goes_on: Callable[[dict[str, str]], bool] = lambda _: True,
) -> StudyProgress:
    """`goes_on` is asked once the baselines and whatever a check needs are in, and is told why any baseline failed."""
    design, (progress, waiting) = folder.design, progress_of(folder)
    samples = {each.name: each for each in unsampled(folder)}
    progress.unsampled = len(samples)
    report(progress)
    failed = {}
    for outcome in decoder.decode(list(samples.values())):
        if outcome.sampled:
            folder.keep_sampled(outcome.name, outcome.sampled)
            progress.left -= samples_work([samples[outcome.name]])
        else:
            failed[outcome.name] = f"A baseline failed: {outcome.error}"
        progress.unsampled -= 1
        report(progress)
    if samples and progress.failures:
        # A log whose plan is filled in from a baseline can't be checked while that baseline is missing.
        progress, waiting = progress_of(folder)
    # In a shuffled order, a study that is cut short is still a fair sample of its conditions. Forks of one run
    # stay together, to share its cache.
    waiting.sort(key=lambda each: derive_seed(design.seed, each.parent or each.name))
    is_for_check = design.protocol.is_for_check
    _make(folder, decoder, list(filter(is_for_check, waiting)), failed, progress, report)
    _judge(folder, decoder, {}, progress, report)
    if not design.protocol.trusts_judges(folder):
        unjudging, _ = progress_of(folder)
        progress.whole, progress.left = unjudging.whole, unjudging.left
    if goes_on(failed):
        _make(folder, decoder, list(filterfalse(is_for_check, waiting)), failed, progress, report)
        if design.protocol.judges:
            _judge(folder, decoder, folder.finished()[0], progress, report)
    return progress


def _make(
    folder: StudyFolder,
    decoder: Decodes,
    waiting: list[Planned],
    failed: dict[str, str],
    progress: StudyProgress,
    report: Report,
) -> None:
    for forks in sorted({bool(each.parent) for each in waiting}):
        plays = {}
        for planned in (each for each in waiting if bool(each.parent) == forks):
            names = (sample_of(speaker, planned.launch).name for speaker in voices(planned))
            if failure := next((failed[name] for name in names if name in failed), None):
                progress.failures[planned.name] = failure
            elif planned.parent in progress.failures:
                progress.failures[planned.name] = f"It is a fork of {planned.parent}, which failed."
            elif run := folder.run(planned.name):
                plays[planned.name] = Play(planned.name, run.events)
            else:
                plays[planned.name] = Play(planned.name, _first_events(folder, planned))
        _play(folder, decoder, plays, progress, report)


def _first_events(folder: StudyFolder, planned: Planned) -> list[Event]:
    launch = stamped(folder.design.protocol.launch_of(planned, folder))
    if planned.parent:
        parent = folder.run(planned.parent)
        assert parent
        origin = Parent(folder.log(planned.parent).name, parent.launch.id, planned.shared)
        return branched(parent, planned.shared, replace(launch, parent=origin)).events
    events: list[Event] = [launch, Opener(text=planned.opener)]
    for speaker in voices(planned):
        sampled = folder.sampled(sample_of(speaker, planned.launch).name)
        assert sampled
        events.append(baseline_event(speaker, sampled.samples, launch))
    return events


def _judge(
    folder: StudyFolder, decoder: Decodes, runs: dict[str, Run], progress: StudyProgress, report: Report
) -> None:
    """These runs, and any of the `--data` that has not been tried."""
    waiting = {each.name: each for each in unjudged(folder, runs) if _failure(each) not in progress.failures}
    if not waiting:
        return
    progress.unjudged = len(waiting)
    report(progress)
    for outcome in decoder.decode(list(waiting.values())):
        if outcome.error:
            progress.failures[_failure(waiting[outcome.name])] = outcome.error
        else:
            folder.keep_judged(outcome.name, outcome.answers)
            progress.left -= judgings_work(folder, [waiting[outcome.name]])
        progress.unjudged -= 1
        report(progress)


def _failure(judging: Judging) -> str:
    return f"Judging {judging.about}"


def _play(
    folder: StudyFolder, decoder: Decodes, plays: dict[str, Play], progress: StudyProgress, report: Report
) -> None:
    writers: dict[str, LogWriter] = {}
    ahead = {name: turns_work(folder.by_name[name], _turns_in(play.events)) for name, play in plays.items()}
    progress.start_timing()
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
                for model, tokens in islice(ahead[name], _turns_in(outcome.events)):
                    progress.count_turn(model, tokens)
            if outcome.done:
                if name in writers:
                    writers.pop(name).close()
                if outcome.error:
                    progress.failures[name] = outcome.error
                else:
                    progress.finished += 1
            report(progress)
    finally:
        for writer in writers.values():
            writer.close()


def _turns_in(events: Sequence[Event]) -> int:
    return sum(isinstance(event, Turn) for event in events)
