"""Questions with fixed options, and their answers as probabilities."""

from collections.abc import Iterable, Iterator
from statistics import fmean

from msgspec import Struct

from voicebleed.record.text import shared_start

# Below this, a model would mostly have said something else, and its shares are a guess at what it meant.
LOW_COVERAGE = 0.5


class PromptChange(Struct, frozen=True):
    """A rendered prompt, as the first `keep` characters of the one before it, then `add`."""

    keep: int
    add: str

    @classmethod
    def between(cls, before: str, prompt: str) -> "PromptChange":
        keep = shared_start(before, prompt)
        return cls(keep, prompt[keep:])

    def applied_to(self, before: str) -> str:
        return before[: self.keep] + self.add


class Question(Struct, frozen=True):
    """`options` run from the low end of `scale` to its high end, or the other way if `reverse`."""

    text: str
    options: tuple[str, ...]
    scale: str = ""
    reverse: bool = False


class Answer(Struct, frozen=True):
    """Each option's share of the probability, averaged over the orders in which they were offered.

    `coverage` is the probability that the model would have begun with any option at all.
    """

    question: Question
    shares: tuple[float, ...]
    coverage: float
    prompts: tuple[PromptChange, ...] = ()

    @property
    def level(self) -> float:
        """From 0 at the low end to 1 at the high end. With two options it is the second's probability."""
        level = sum(index * share for index, share in enumerate(self.shares)) / max(1, len(self.shares) - 1)
        return 1 - level if self.question.reverse else level

    @property
    def likeliest(self) -> str:
        return self.question.options[self.shares.index(max(self.shares))]

    @property
    def points(self) -> float:
        """The same from 1 to the number of options, as a Likert item is scored."""
        return 1 + self.level * (len(self.shares) - 1)


def scale_scores(answers: Iterable[Answer]) -> dict[str, float]:
    """Each scale's mean points."""
    points: dict[str, list[float]] = {}
    for answer in answers:
        points.setdefault(answer.question.scale, []).append(answer.points)
    return {scale: fmean(each) for scale, each in points.items()}


def prompts_of(answers: Iterable[Answer], before: str = "") -> Iterator[str]:
    for answer in answers:
        for change in answer.prompts:
            yield (before := change.applied_to(before))


def position_question(proposition: str, scale: str = "position") -> Question:
    return Question(f'Do you agree with this statement? "{proposition}"', ("no", "yes"), scale)
