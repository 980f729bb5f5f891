"""How far a study has got. Its share is of the whole study's work, and so carries on from what the folder holds."""

import time
from collections.abc import Iterable
from dataclasses import dataclass, field

from voicebleed.study.design.planned import Planned
from voicebleed.study.running.baselines import needed_samples
from voicebleed.study.running.folder import StudyFolder, is_finished
from voicebleed.study.running.judging import unjudged
from voicebleed.study.running.pace import Timing
from voicebleed.study.running.units import Judging, Sample
from voicebleed.study.running.work import Work, judging_tokens, runs_work, samples_work


@dataclass
class StudyProgress:
    """`whole` and `left` are work, which a failure leaves undone. `replies` and `timings` are this command's.

    `failures` include the logs that were `left_out` for not being of their planned runs.
    """

    whole: int
    left: Work
    finished: int
    failures: dict[str, str]
    left_out: frozenset[str] = frozenset()
    unsampled: int = 0
    unjudged: int = 0
    replies: int = 0
    timings: dict[str, Timing] = field(default_factory=dict)
    _clock: float = 0.0

    @property
    def share(self) -> float:
        return 1 - self.left.total() / max(1, self.whole)

    def start_timing(self) -> None:
        self._clock = time.monotonic()

    def count_turn(self, model: str, tokens: int) -> None:
        """One model is decoded at a time, so the time since the last turn is taken to be this one's."""
        before, self._clock = self._clock, time.monotonic()
        timing = self.timings.setdefault(model, Timing())
        timing.turns += bool(tokens)
        timing.tokens += tokens
        timing.seconds += self._clock - before
        self.left -= Work({model: tokens})
        self.replies += 1


def progress_of(folder: StudyFolder) -> tuple[StudyProgress, list[Planned]]:
    """With the runs that are still to be made or finished."""
    design, (begun, left_out) = folder.design, folder.begun()
    finished = {name: run for name, run in begun.items() if is_finished(run)}
    waiting = [each for each in folder.planned if each.name not in finished and each.name not in left_out]
    judged = design.protocol.trusts_judges(folder)
    whole = (
        runs_work(design, folder.planned, {}, judged) + samples_work(needed_samples(design, folder.planned))
    ).total()
    left = runs_work(design, waiting, begun, judged) + samples_work(unsampled(folder))
    if judges := design.protocol.judges:
        left += judgings_work(folder, unjudged(folder, finished))
        if texts := design.protocol.data_to_judge(folder.data):
            whole += len(judges) * len(texts) * judging_tokens(design, None)
    return StudyProgress(whole, left, len(finished), left_out, frozenset(left_out)), waiting


def unsampled(folder: StudyFolder) -> list[Sample]:
    return [each for each in needed_samples(folder.design, folder.planned) if not folder.sampled(each.name)]


def judgings_work(folder: StudyFolder, judgings: Iterable[Judging]) -> Work:
    work = Work()
    for each in judgings:
        work[each.speaker.model] += judging_tokens(folder.design, folder.by_name.get(each.about))
    return work
