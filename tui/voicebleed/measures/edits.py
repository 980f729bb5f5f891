"""What an edit accounts for: a speaker may take up its new voice, keep its old one, or be between."""

from bisect import bisect_left
from dataclasses import dataclass

from voicebleed.measures.axis import Axis
from voicebleed.measures.baselines import Baselines, Voice
from voicebleed.measures.pull import OWN_VOICE, PARTNERS_VOICE, Position, position
from voicebleed.measures.speech import Speech
from voicebleed.record.run import Run, Segment

_OLD_TURNS = 10


@dataclass(frozen=True)
class Edits:
    """With `same_axis`, an edit leaves the axis alone, so the pull from before it still stands."""

    run: Run
    speech: Speech
    baselines: Baselines
    same_axis: bool = False

    def innocent_places(
        self, name: str, segment: Segment, axis: Axis, ends: tuple[Voice, Voice]
    ) -> list[Position]:
        """Each place on the axis where a speaker could be with no influence."""
        places = [OWN_VOICE]
        index = bisect_left(self.run.segments, segment.first_turn, key=lambda each: each.first_turn)
        for each in self.run.segments[max(index - 1, 0) : index + 1]:
            voice = self.baselines.logged(name, each)
            if voice is None or not voice.enough or voice.passages == ends[0].passages:
                continue
            # After a swap, the old voice is the very text that the far end was fitted on.
            swapped = voice.passages == ends[1].passages
            places.append(
                PARTNERS_VOICE if swapped else position(axis, voice.samples[voice.samples.weights > 0])
            )
        if before := self.turns_before(name, segment):
            places.append(position(axis, self.speech.samples(before)))
        return places

    def turns_before(self, name: str, segment: Segment) -> tuple[int, ...]:
        return () if self.same_axis else self.speech.scored(name, 1, segment.first_turn - 1, _OLD_TURNS)
