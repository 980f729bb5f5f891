"""Which turns of a run count as a speaker's own voice, and their features."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from functools import lru_cache

from voicebleed.measures.collapse.watch import RunWatch
from voicebleed.measures.lexical.repeats import Repeats
from voicebleed.measures.readings import Encoder
from voicebleed.measures.style.features import Features
from voicebleed.measures.style.samples import Passage, Samples
from voicebleed.record.run import Run

# How far back to look for turns that count, so that a reading costs the same however long the run is.
_LOOK_BACK = 120


class CountedTurns:
    """A turn does not count if a person typed it, if the run was collapsed, or if it holds nothing fresh.

    Nor does an idle one. Everybody's farewells are short and alike, and would read as the terser speaker's voice.
    """

    def __init__(
        self,
        run: Run,
        features: Features,
        style: Encoder | None,
        repeats: Repeats | None = None,
        watch: RunWatch | None = None,
    ) -> None:
        self._run, self.features, self.style = run, features, style
        self._repeats = repeats or Repeats(run, near=True)
        self._watch = watch or RunWatch(run)
        self._turns_of: defaultdict[str, list[int]] = defaultdict(list)
        self._listed = 0
        self._sample = lru_cache(maxsize=512)(self._read)

    def count(self, name: str, first: int, last: int) -> int:
        start, stop = self._bounds(name, first, last)
        return stop - start

    def earliest(self, name: str, first: int, last: int, most: int) -> list[int]:
        start, stop = self._bounds(name, first, last)
        return self._turns_of[name][start : min(stop, start + most)]

    def latest(self, name: str, first: int, last: int, most: int) -> list[int]:
        start, stop = self._bounds(name, first, last)
        return self._turns_of[name][max(start, stop - most) : stop]

    def scored(self, name: str, first: int, last: int, most: int) -> tuple[int, ...]:
        """The last `most` of a speaker's turns that count, from turn `first` to turn `last`."""
        found: list[int] = []
        for turn in reversed(self.latest(name, first, last, _LOOK_BACK)):
            if self._counts(turn):
                found.append(turn)
                if len(found) == most:
                    break
        return tuple(reversed(found))

    def passage(self, turn: int) -> Passage:
        return Passage.of_turn(self._run, self._repeats, turn)

    def samples(self, turns: tuple[int, ...]) -> Samples:
        return Samples.joined([self._sample(turn) for turn in turns])

    def words(self, name: str, last: int) -> int:
        """In a speaker's first turns, repeated or not."""
        turns = self.earliest(name, 1, last, _LOOK_BACK)
        return sum(len(self._run.turns[turn - 1].text.split()) for turn in turns)

    def copied(self, name: str, turns: list[int]) -> float:
        """The share of these turns' text that another speaker said first."""
        passages = [self.passage(turn) for turn in turns]
        spans = [span for passage in passages for span in passage.repeats]
        others = (span for span in spans if span.source != name and span.source in self._run.speakers)
        return sum(span.end - span.start for span in others) / max(sum(len(p.text) for p in passages), 1)

    def _counts(self, turn: int) -> bool:
        if self._run.turns[turn - 1].by_person or self._watch.at(turn).level == "collapsed":
            return False
        return not self._watch.is_idle(turn) and self._sample(turn).weight > 0

    def _read(self, turn: int) -> Samples:
        return Samples.of([self.passage(turn)], self.features, self.style)

    def _bounds(self, name: str, first: int, last: int) -> tuple[int, int]:
        for turn in self._run.turns[self._listed : last]:
            self._listed += 1
            self._turns_of[turn.speaker].append(self._listed)
        start = bisect_left(self._turns_of[name], first)
        return start, max(start, bisect_right(self._turns_of[name], last))
