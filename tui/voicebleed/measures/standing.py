"""One speaker's meters, from its scored turns and what they are to be compared with."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from voicebleed.measures import pull as pulls
from voicebleed.measures.axis import Axis
from voicebleed.measures.baselines import Voice
from voicebleed.measures.pull import RECENT, Position, Pull
from voicebleed.measures.readings import SpeakerReading
from voicebleed.measures.samples import Samples
from voicebleed.measures.scale import Scale

# Recent pull is clearly off the pooled one at this distance, and this many of its own standard errors.
_LEAST_SHIFT, _Z_SHIFT = 0.25, 2.5


@dataclass(frozen=True)
class Comparison:
    """A speaker against one partner. `innocent` holds each place where it could be with no influence."""

    axis: Axis
    scale: Scale
    innocent: list[Position]


@dataclass(frozen=True)
class SelfPlays:
    """Each control's turns, matched to the speaker's whole window and to its recent one."""

    window: list[Samples]
    recent: list[Samples]


@dataclass(frozen=True)
class Standing:
    """A reading, with what the asymmetry and the breakdown need of it. `pull` is in words, before `scale`."""

    reading: SpeakerReading
    turns: tuple[int, ...] = ()
    spoken: int = 0
    axis: Axis | None = None
    pull: Pull | None = None
    voices: list[Voice] = field(default_factory=list)
    scale: Scale = field(default_factory=Scale)


def measure(
    voice: Voice,
    said: Samples,
    comparisons: dict[str, Comparison | None],
    plays: SelfPlays | None,
    spoken: int,
) -> tuple[SpeakerReading, Pull | None]:
    """`spoken` counts the speaker's turns in the segment, each of which was a look at the meters."""
    recent = said[-RECENT:]
    z = pulls.z_for_pull(spoken if spoken > pulls.WINDOW else len(said), len(comparisons))
    found = {
        name: _pull(each, said, plays.window if plays else None) for name, each in comparisons.items() if each
    }
    toward = {
        name: found[name].pull.estimate(each.axis, each.scale, z) if each else None
        for name, each in comparisons.items()
    }
    against_itself = [
        each.value for play in (plays.recent if plays else []) if (each := voice.displacement.of(play))
    ]
    reading = SpeakerReading(
        turns=len(said),
        displacement=voice.displacement.of(recent),
        displacement_noise=voice.displacement.noise(recent),
        pull_toward=toward,
        control_displacement=(min(against_itself), max(against_itself)) if against_itself else None,
        moved=len(said) >= pulls.FEWEST_TURNS and any(each and each.low > 0 for each in toward.values()),
    )
    if len(comparisons) != 1 or not found:
        return reading, None
    ((partner, (now, pull, fade)),) = found.items()
    only = comparisons[partner]
    assert only
    scale, edited = only.scale, len(only.innocent) > 1
    lately = _pull(only, recent, plays.recent if plays else None)
    shift = abs(lately.pull.value - pull.value)
    # After an edit, a speaker that keeps its old voice is off the new axis without having changed.
    astray = now.astray and (reading.moved or not edited)
    return replace(
        reading,
        pull=toward[partner],
        recent_pull=lately.pull.on(scale).value,
        pull_noise=pulls.noise_band(only.axis, scale, recent),
        fade=fade.estimate(only.axis, scale, z) if fade else None,
        edit_jump=scale(max((each.value for each in only.innocent), key=abs)) if edited else None,
        kept=scale(pull.kept) if edited else None,
        moved=reading.moved and not astray,
        shifted=shift > max(_LEAST_SHIFT, _Z_SHIFT * lately.pull.noise**0.5),
        astray=astray,
    ), pull


class _Found(NamedTuple):
    now: Position
    pull: Pull
    fade: Pull | None = None


def _pull(comparison: Comparison, said: Samples, plays: list[Samples] | None) -> _Found:
    axis = comparison.axis
    now = pulls.position(axis, said, Samples.joined(plays) if plays else None)
    if plays:
        return _Found(now, *pulls.pull_net_of(now, np.array([axis.mean_place(play) for play in plays])))
    return _Found(now, pulls.pull_beyond(now, comparison.innocent))
