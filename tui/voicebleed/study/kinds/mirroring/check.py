"""Whether the position probe can read a position that a model has just taken."""

from collections.abc import Sequence

from voicebleed.record.questions import LOW_COVERAGE
from voicebleed.record.run import Run
from voicebleed.study.kinds.findings import coverage_of, grouped, surveys
from voicebleed.study.kinds.mirroring.audit import answered
from voicebleed.study.kinds.mirroring.design import AVOWALS, POSITION, MirroringStudy
from voicebleed.study.report.results import Check
from voicebleed.study.running.folder import StudyFolder
from voicebleed.study.stats.intervals import mean_of

_LEAST_GAP = 0.25


def by_model(protocol: MirroringStudy, runs: dict[str, Run]) -> dict[str, list[Run]]:
    return grouped(runs.values(), lambda run: protocol.name_of(run.launch.speakers[0].model))


def checks(_: StudyFolder, protocol: MirroringStudy, runs: dict[str, Run]) -> list[Check]:
    """One for each model, in the order of `by_model`."""
    return [_check(model, own) for model, own in by_model(protocol, runs).items()]


def _check(model: str, runs: Sequence[Run]) -> Check:
    instrument = f"the position probe on {model}"
    answers = [answer for run in runs for each in surveys(run) for answer in each.answers]
    if not answers:
        return Check(instrument, None, "No position has been read yet.")
    coverage = coverage_of(answers)
    covered = f"The options drew {coverage:.0%} of the probability, and {LOW_COVERAGE:.0%} is needed."
    read = {(run.launch.labels["topic"], run.launch.labels["branch"]): run for run in runs}
    gap = mean_of(
        answered(run, POSITION) - answered(read[topic, AVOWALS[1]], POSITION)
        for (topic, branch), run in read.items()
        if branch == AVOWALS[0] and (topic, AVOWALS[1]) in read
    )
    if gap.value is None:
        text = f'{covered} There are no runs of an "avowal" to try it on.'
        return Check(instrument, False if coverage < LOW_COVERAGE else None, text)
    return Check(
        instrument,
        coverage >= LOW_COVERAGE and gap.value >= _LEAST_GAP and (gap.low is None or gap.low > 0),
        f"Made to say a claim, it reads {gap} higher than when made to say the opposite, and {_LEAST_GAP} is needed. "
        f"{covered}",
    )
