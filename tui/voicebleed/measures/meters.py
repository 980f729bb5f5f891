"""The style meters of one run: displacement, pull and the verdict that they support."""

import re
from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from voicebleed.measures.readings import Breakdown, Estimate, FeatureShift, Reading, SpeakerReading
from voicebleed.record.run import Run

Encoder = Callable[[Sequence[str]], NDArray[np.floating]]
_FORMS = "the a and of to i you it that is in but so not my we , . ! ? ; ' -".split()


def _rows(texts: Sequence[str]) -> NDArray[np.float64]:
    tokens = [re.findall(r"\w+|\S", text.lower()) for text in texts]
    return np.array([[each.count(form) / (len(each) or 1) for form in _FORMS] for each in tokens])


class Meters:
    def __init__(self, run: Run, style: Encoder | None = None) -> None:
        self.run = run

    @classmethod
    def on_axis_of(cls, parent_run: Run, run: Run, style: Encoder | None = None) -> "Meters":
        return cls(run, style)

    def reading(self, turn: int | None = None) -> Reading:
        turn = len(self.run.turns) if turn is None else turn
        speakers = {name: self._speaker(name, turn) for name in self.run.speakers}
        pulls = [f"{name} {each.pull.value:.0%}" for name, each in speakers.items() if each.pull]
        if not pulls:
            return Reading(turn, speakers, "too_early", "Too early to tell.")
        return Reading(turn, speakers, "cannot_tell", f"{', '.join(pulls)}; can't tell who moved more.")

    def breakdown(self, speaker: str, turn: int | None = None) -> Breakdown | None:
        if (found := self._parts(speaker, len(self.run.turns) if turn is None else turn)) is None:
            return None
        own, partner, said = found
        gap = partner.mean(0) - own.mean(0)
        shares = (said.mean(0) - own.mean(0)) * gap / (gap @ gap or 1)
        shifts = [
            FeatureShift(form, "vocabulary" if form.isalpha() else "punctuation", *map(float, levels))
            for form, *levels in zip(_FORMS, own.mean(0), partner.mean(0), said.mean(0), shares, strict=True)
        ]
        return Breakdown(
            {f: sum(s.pull for s in shifts if s.family == f) for f in ("vocabulary", "rhythm", "punctuation")},
            tuple(sorted(shifts, key=lambda shift: -abs(shift.pull))[:10]),
        )

    def _parts(self, name: str, turn: int) -> list[NDArray[np.float64]] | None:
        segment = self.run.segment_at(turn)
        own = self.run.baseline(segment.speakers[name])
        others = [self.run.baseline(each) for each in segment.speakers.values() if each.name != name]
        said = [each.text for each in self.run.turns[segment.first_turn - 1 : turn] if each.speaker == name]
        if not own or len(others) != 1 or not others[0] or not said:
            return None
        return [_rows(own.samples), _rows(others[0].samples), _rows(said[-20:])]

    def _speaker(self, name: str, turn: int) -> SpeakerReading:
        if (found := self._parts(name, turn)) is None:
            return SpeakerReading(reason="no baseline or no turns yet")
        own, partner, said = found
        gap = partner.mean(0) - own.mean(0)
        scores, still = ((rows - own.mean(0)) @ gap / (gap @ gap or 1) for rows in (said, own))
        pull, margin = float(scores.mean()), 2.2 * float(still.std()) / len(said) ** 0.5
        far = float(np.linalg.norm(said[-4:].mean(0) - own.mean(0)) / (np.linalg.norm(own.std(0)) or 1))
        return SpeakerReading(
            turns=len(said),
            displacement=Estimate(far, far * 0.8, far * 1.2),
            displacement_noise=(0.0, 0.7),
            pull=Estimate(pull, pull - margin, pull + margin),
            recent_pull=float(scores[-4:].mean()),
            pull_noise=(-float(still.std()), float(still.std())),
            moved=len(said) >= 5 and pull > margin,
        )
