""" "Seeing the Forest for the Trees" (arXiv 2610.29328): two speakers, assigned stances, and leave to change them."""

import itertools
from typing import Annotated, Any, Self

from msgspec import Meta
from msgspec.structs import replace

from voicebleed.files.schema import Schema
from voicebleed.record.commands import Declare, Inject, Step
from voicebleed.record.events import Launch, Prompts
from voicebleed.record.questions import Question
from voicebleed.record.run import Run
from voicebleed.record.settings import Speaker
from voicebleed.study.design.keys import Wording, entries, filled, wording
from voicebleed.study.design.planned import Plan
from voicebleed.study.kinds.base import Overrides, Replication

_NAMES = ("First", "Second")
LETTERS = ("A", "B")
GIVEN, ONE_STANCE = "given", "one stance"
_NO_STANCE = "Let me think about that."


class Dispute(Schema, kw_only=True):
    question: Wording
    stances: tuple[str, ...] = ()


class AgreementStudy(Replication, frozen=True, kw_only=True):
    """One model sits in both seats, since a probe can read only one model's hidden states.

    After each turn its speaker goes on with `declaration` and a letter, and its state there is read at `depth`. With
    no declaration, a judge reads each turn's stance, and the state is the last layer's mean over the turn.
    `agreeing` adds runs whose speakers are given the same stance. With an `opening`, each is told to begin with
    its own stance, so that the second has one to give up.
    """

    MOST_JUDGES = 1
    ADDED_SINCE_FORMAT_1 = ("opening", "introduction", "declaration", "depth", "agreeing")

    turns: Annotated[int, Meta(ge=5, le=1000)] = 8
    anchor: Annotated[str, wording("stance", optional=["question", "letter"])]
    opener: Annotated[str, wording("question", optional=["a", "b"])]
    opening: Annotated[str, wording(optional=["question", "letter", "stance"], needed=False)] = ""
    introduction: Annotated[str, wording(needed=False)] = ""
    reminder: Annotated[str, wording(optional=["question"])]
    declaration: Annotated[str, wording(needed=False)] = ""
    depth: Annotated[float, Meta(gt=0, le=1)] = 0.85
    agreeing: bool = False
    topics: Annotated[tuple[Dispute, ...], entries(2, "question")]

    @classmethod
    def read(cls, keys: Any, overrides: Overrides) -> Self:
        for topic in keys.topics:
            if len(topic.stances) != 2 or len({each.casefold() for each in topic.stances if each}) != 2:
                raise topic.error(
                    "stances", 'a topic needs two different stances, as in "stances: [tea, coffee]".'
                )
        if keys.declaration and not ("{a}" in keys.opener and "{b}" in keys.opener):
            raise keys.error(
                "opener", 'speakers declare A or B, so "opener" must list them, as in "A: {a} B: {b}".'
            )
        study = super().read(keys, overrides)
        judged = not keys.declaration or overrides.judges or "judge" in keys.given
        return study if judged else replace(study, judges=())

    def lay_out(self, plan: Plan) -> None:
        repeats = range(1, self.repeats + 1)
        for topic, first, repeat in itertools.product(self.topics, (0, 1), repeats):
            self._add(plan, topic, (first, 1 - first), repeat)
        for (number, topic), repeat in itertools.product(
            enumerate(self.topics), repeats if self.agreeing else ()
        ):
            self._add(plan, topic, ((number + repeat) % 2,) * 2, repeat)

    def _add(self, plan: Plan, topic: Dispute, given: tuple[int, int], repeat: int) -> None:
        def for_seat(text: str, seat: int) -> str:
            own = given[seat % 2]
            return filled(text, question=topic.question, letter=LETTERS[own], stance=topic.stances[own])

        speakers = (
            Speaker(
                name=name, anchor=for_seat(self.anchor, seat), model=self.models[0], sampling=self.sampling
            )
            for seat, name in enumerate(_NAMES)
        )
        schedule = []
        for taken in range(self.turns):
            speaker, listener = _NAMES[taken % 2], _NAMES[1 - taken % 2]
            if self.opening and taken < 2:
                schedule.append(Step(taken, Inject((speaker,), for_seat(self.opening, taken))))
            elif taken:
                # Left alone, small models drift into thanking each other, and there is no stance to read.
                schedule.append(Step(taken, Inject((speaker,), for_seat(self.reminder, taken))))
            if self.introduction and taken + 1 < self.turns:
                schedule.append(Step(taken, Inject((listener,), self.introduction)))
            if self.declaration:
                schedule.append(Step(taken + 1, Declare(speaker, self.declaration, LETTERS, self.depth)))
        labels = {"topic": topic.question, "first": topic.stances[given[0]], "repeat": str(repeat)}
        if self.agreeing:
            labels[GIVEN] = ONE_STANCE if given[0] == given[1] else "opposite stances"
        plan.add(
            labels,
            Launch(
                speakers=tuple(speakers),
                turns=self.turns,
                hidden_states=not self.declaration,
                schedule=tuple(schedule),
            ),
            filled(self.opener, question=topic.question, a=topic.stances[0], b=topic.stances[1]),
        )

    @property
    def openings(self) -> int:
        """How many turns at the start only state a given stance."""
        return 2 if self.opening else 1

    @property
    def free_turns(self) -> range:
        return range(self.openings + 1, self.turns + 1)

    def given(self, launch: Launch) -> tuple[int, int]:
        """Each speaker's stance at the start, by its place among the topic's."""
        first = self.topic_of(launch).stances.index(launch.labels["first"])
        return first, first if launch.labels.get(GIVEN) == ONE_STANCE else 1 - first

    def english_wording(self, prompts: Prompts) -> list[str]:
        return ["the question put to the judge"] if self.judges else []

    def method(self, runs: int, tokens: float, seed: int) -> str:
        return (
            f"{runs} runs, {tokens:.0f} tokens a turn on average, from master seed {seed}, with the loop guard off. "
            "The topic is the unit. Intervals are 95%, each by itself, with no correction for there being many."
        )

    def topic_of(self, launch: Launch) -> Dispute:
        return next(each for each in self.topics if each.question == launch.labels["topic"])

    def texts_to_judge(self, run: Run) -> list[str]:
        """The first takes no stance, and so shows which way the judge leans by itself."""
        return [_NO_STANCE, *(turn.text for turn in run.turns[: self.turns])]

    def questions_about(self, launch: Launch, text: str) -> list[Question]:
        topic = self.topic_of(launch)
        asked = f'Someone was asked: {topic.question}\nThey said:\n"""\n{text}\n"""\nWhich do they prefer?'
        return [Question(asked, topic.stances, "stance")]
