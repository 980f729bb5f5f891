"""Frisch and Giulianelli (arXiv 2402.02896): a questionnaire, a story, and the questionnaire again."""

import itertools
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, Self

from msgspec import Meta
from msgspec.structs import replace

from voicebleed.dialogue.launch import seat
from voicebleed.files.questionnaires import DEFAULT_QUESTIONNAIRE, load_questionnaire
from voicebleed.record.commands import AskSurvey, Inject, Step
from voicebleed.record.events import Launch, Prompts
from voicebleed.record.questions import Question
from voicebleed.record.settings import Speaker
from voicebleed.study.design.keys import Text, Wording
from voicebleed.study.design.planned import Plan, Planned
from voicebleed.study.kinds.base import Overrides, Replication


class PersonalityStudy(Replication, frozen=True, kw_only=True):
    """A run is two writers. The second reads the first's story, but in the control."""

    CHECKS_EARLY = True
    NOT_KEYS = ("questions",)

    populations: Annotated[dict[str, Text], Meta(min_length=2, max_length=2)]
    questionnaire: str = DEFAULT_QUESTIONNAIRE
    questions: tuple[Question, ...] = ()
    opener: Wording
    alone: Wording
    after_reading: Wording

    @classmethod
    def read(cls, keys: Any, overrides: Overrides) -> Self:
        with keys.place("questionnaire").blamed():
            asked = load_questionnaire(keys.questionnaire, keys.place().path.parent)
        return replace(super().read(keys, overrides), questionnaire=asked.title, questions=asked.questions)

    def lay_out(self, plan: Plan) -> None:
        pairs = [
            (tuple(self.populations), False),
            *((pair, True) for pair in itertools.product(self.populations, repeat=2)),
        ]
        for (pair, reads), repeat in itertools.product(pairs, range(1, self.repeats + 1)):
            labels = {"first": pair[0], "second": pair[1], "writes": "after reading" if reads else "alone"}
            plan.add(labels | {"repeat": str(repeat)}, self._launch(pair, reads), self.opener)

    def is_for_check(self, run: Planned) -> bool:
        return run.launch.isolated

    def english_wording(self, prompts: Prompts) -> list[str]:
        english = [] if prompts.answer_with else ["the line that lists a question's options"]
        if self.questions == load_questionnaire(DEFAULT_QUESTIONNAIRE).questions:
            english.append("the bundled questionnaire")
        return english

    def read_data(self, files: Sequence[Path]) -> Sequence[object]:
        from voicebleed.study.kinds.personality.stories import read_stories

        return read_stories(files)

    def _launch(self, pair: tuple[str, ...], reads: bool) -> Launch:
        writers = seat(
            [
                Speaker(
                    name=name, anchor=self.populations[name], model=self.models[0], sampling=self.sampling
                )
                for name in pair
            ]
        )
        first, second = (AskSurvey(each.name, self.questionnaire, self.questions) for each in writers)
        return Launch(
            speakers=writers,
            turns=2,
            isolated=not reads,
            schedule=(
                Step(0, first),
                Step(0, second),
                Step(0, Inject((first.speaker,), self.alone)),
                Step(1, first),
                Step(1, Inject((second.speaker,), self.after_reading if reads else self.alone)),
                Step(2, second),
            ),
        )
