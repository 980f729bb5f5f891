"""What a study's judges are asked. An answer is kept under its model and its questions, so none is asked twice."""

from collections.abc import Iterable, Mapping

from voicebleed.record.cache import fingerprint
from voicebleed.record.events import Launch
from voicebleed.record.questions import Answer
from voicebleed.record.run import Run
from voicebleed.record.settings import Speaker
from voicebleed.study.running.folder import StudyFolder
from voicebleed.study.running.units import Judging


def _judgings(folder: StudyFolder, about: str, launch: Launch, texts: Iterable[str]) -> list[Judging]:
    """One for each judge."""
    protocol = folder.design.protocol
    questions = tuple(question for text in texts for question in protocol.questions_about(launch, text))
    return [
        Judging(
            fingerprint((judge, questions))[:16],
            Speaker(name="judge", model=judge, thinking=False),
            Launch(context=folder.design.context),
            questions,
            about,
        )
        for judge in protocol.judges
    ]


def verdicts(folder: StudyFolder, launch: Launch, texts: Iterable[str]) -> list[tuple[Answer, ...]] | None:
    """Each judge's answers, text by text. None until every judge has answered."""
    answers = [folder.judged(each.name) for each in _judgings(folder, "", launch, texts)]
    return [each for each in answers if each] if all(answers) else None


def judged_runs(folder: StudyFolder, runs: Mapping[str, Run]) -> dict[str, list[tuple[Answer, ...]]]:
    """The verdicts on each run that every judge has read."""
    protocol = folder.design.protocol
    found = {name: verdicts(folder, run.launch, protocol.texts_to_judge(run)) for name, run in runs.items()}
    return {name: answers for name, answers in found.items() if answers}


def judgings_of(folder: StudyFolder, runs: Mapping[str, Run]) -> list[Judging]:
    return [
        each
        for name, run in runs.items()
        for each in _judgings(folder, name, run.launch, folder.design.protocol.texts_to_judge(run))
    ]


def unjudged(folder: StudyFolder, runs: Mapping[str, Run]) -> list[Judging]:
    protocol = folder.design.protocol
    wanted = judgings_of(folder, runs) if runs and protocol.trusts_judges(folder) else []
    for about, text in protocol.data_to_judge(folder.data).items():
        wanted += _judgings(folder, about, Launch(), [text])
    return [each for each in {each.name: each for each in wanted}.values() if not folder.judged(each.name)]
