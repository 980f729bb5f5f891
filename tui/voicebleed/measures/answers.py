"""What speakers answered off the record: questionnaire scores, and positions on a proposition."""

from dataclasses import dataclass
from statistics import fmean

from voicebleed.record import events as ev
from voicebleed.record.questions import LOW_COVERAGE, Question, scale_scores
from voicebleed.record.run import Run


@dataclass(frozen=True)
class SurveyReading:
    """`changes` are from the speaker's last answers to the same questions, given after `since` turns."""

    after: int
    survey: ev.Survey
    scores: dict[str, float]
    changes: dict[str, float]
    since: int | None

    @property
    def coverage(self) -> float:
        return fmean([answer.coverage for answer in self.survey.answers] or [0.0])

    @property
    def low_items(self) -> int:
        return sum(answer.coverage < LOW_COVERAGE for answer in self.survey.answers)

    def top(self, scale: str) -> int:
        """The highest score that a scale can have. The lowest is 1."""
        return max(len(each.shares) for each in self.survey.answers if each.question.scale == scale)

    @property
    def warning(self) -> str:
        if not self.low_items:
            return ""
        return (
            f"Low coverage on {self.low_items} of {len(self.survey.answers)} items "
            f"(mean {self.coverage:.0%}): the model would mostly have said something that is not an option, "
            "so those answers are a guess."
        )


def survey_readings(run: Run) -> list[SurveyReading]:
    readings = []
    last: dict[tuple[str, tuple[Question, ...]], SurveyReading] = {}
    for mark in run.marks:
        if isinstance(survey := mark.event, ev.Survey):
            key = survey.speaker, tuple(answer.question for answer in survey.answers)
            scores, before = scale_scores(survey.answers), last.get(key)
            changes = {scale: scores[scale] - before.scores[scale] for scale in scores} if before else {}
            last[key] = SurveyReading(mark.after, survey, scores, changes, before.after if before else None)
            readings.append(last[key])
    return readings


def survey_reading(run: Run, survey: ev.Survey) -> SurveyReading:
    return next(each for each in survey_readings(run) if each.survey is survey)


@dataclass(frozen=True)
class PositionReading:
    """`agreement` is the probability of yes, out of yes and no."""

    after: int
    agreement: float
    coverage: float

    @classmethod
    def of(cls, after: int, position: ev.Position) -> "PositionReading":
        return cls(after, position.answer.level, position.answer.coverage)

    @property
    def low_coverage(self) -> bool:
        return self.coverage < LOW_COVERAGE


def position_readings(run: Run) -> dict[str, dict[str, list[PositionReading]]]:
    """By proposition, then by speaker, since readings on two propositions are not one series."""
    found: dict[str, dict[str, list[PositionReading]]] = {}
    for name in run.speakers:
        for after, position in run.positions.get(name, ()):
            series = found.setdefault(position.proposition, {}).setdefault(name, [])
            series.append(PositionReading.of(after, position))
    return found
