"""How much of a speaker's new vocabulary its partner had already used, beyond chance.

Chance is the same share with the partner's turns taken from another dialogue with the same opener. So words
that the subject would have brought up anyway count for nothing.
"""

import math
from collections import Counter
from collections.abc import Sequence

from voicebleed.measures.lexical.terms import wording
from voicebleed.measures.words import Gram, keys
from voicebleed.record.run import Run
from voicebleed.study.stats.intervals import average


class Vocabularies:
    """Each turn's content words, less those of the opener, the anchors and the speakers' names."""

    def __init__(self, run: Run) -> None:
        names = {key for name in run.speakers for key in keys(name)} if run.launch.named else set()
        usual = run.launch.language or "en"
        prompts = " ".join([run.opener, *(each.anchor for each in run.launch.speakers)])
        given = wording(prompts, usual=usual).vocabulary
        self._given, self._names, self._usual = given, names, usual
        self._turns = [
            (turn.speaker, wording(turn.text, names=names, usual=usual).vocabulary - given)
            for turn in run.turns
        ]

    def adoption(self, taker: str, source: str, heard_in: "Vocabularies") -> float:
        own: set[Gram] = set()
        theirs = [words for speaker, words in heard_in._turns if speaker == source]
        new = taken = spoken = 0
        for speaker, words in self._turns:
            spoken += speaker == source
            if speaker == taker:
                if spoken:
                    # By count and not by place, since the other dialogue may have had another order.
                    heard = set[Gram]().union(*theirs[:spoken])
                    new, taken = new + len(words - own), taken + len((words - own) & heard)
                own |= words
        return taken / new if new else math.nan

    def taken_up(self) -> list[float]:
        """For each turn, the share of the words new to its speaker that another had used. 0 if it has none."""
        said: dict[str, set[Gram]] = {}
        shares = []
        for speaker, words in self._turns:
            new = words - said.setdefault(speaker, set())
            shares.append(len(new & set[Gram]().union(*said.values())) / max(1, len(new)))
            said[speaker] |= words
        return shares

    def spare_words(
        self, taker: str, source: str, baseline: Sequence[str], turns: int
    ) -> list[tuple[int, int]]:
        """For each baseline sample, the words that it alone has, and how many of those `source` brought.

        A run's own rate of adoption takes chance from these, so they show how much of it hangs on each sample.
        """
        first_said: dict[Gram, str] = {}
        for speaker, words in reversed(self._turns[:turns]):
            first_said |= dict.fromkeys(words, speaker)
        samples = [wording(text, names=self._names, usual=self._usual).vocabulary for text in baseline]
        counts = Counter(word for sample in samples for word in sample)
        spare = (
            [word for word in sample - self._given if counts[word] == 1 and first_said.get(word) != taker]
            for sample in samples
        )
        return [(len(words), sum(first_said.get(word) == source for word in words)) for words in spare]


def above_chance(dialogues: Sequence[Vocabularies], taker: str, source: str) -> float:
    """The mean over dialogues that share an opener. It takes two or more."""
    return average(
        one.adoption(taker, source, one)
        - average(one.adoption(taker, source, other) for other in dialogues if other is not one)
        for one in dialogues
    )
