"""One speaker's meters, from its scored turns and what they are to be compared with."""

from dataclasses import dataclass, field, replace

import numpy as np

from voicebleed.measures import pull as pulls
from voicebleed.measures.axis import Axis
from voicebleed.measures.baselines import Voice
from voicebleed.measures.pull import RECENT, Position, Pull
from voicebleed.measures.readings import SpeakerReading
from voicebleed.measures.samples import Samples


@dataclass(frozen=True)
class Comparison:
    """A speaker against one partner. `innocent` holds each place where it could be with no influence."""

    axis: Axis
    innocent: list[Position]


@dataclass(frozen=True)
class SelfPlays:
    """Each control's turns, matched to the speaker's whole window and to its recent one."""

    window: list[Samples]
    recent: list[Samples]


@dataclass(frozen=True)
class Standing:
    """A reading, with what the asymmetry and the breakdown need of it."""

    reading: SpeakerReading
    turns: tuple[int, ...] = ()
    spoken: int = 0
    axis: Axis | None = None
    pull: Pull | None = None
    voices: list[Voice] = field(default_factory=list)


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
        name: found[name][0].estimate(each.axis, z) if each else None for name, each in comparisons.items()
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
    ((partner, (pull, fade)),) = found.items()
    only = comparisons[partner]
    assert only
    edited = len(only.innocent) > 1
    return replace(
        reading,
        pull=toward[partner],
        recent_pull=_pull(only, recent, plays.recent if plays else None, exact=False)[0].value,
        pull_noise=pulls.noise_band(only.axis, recent),
        fade=fade.estimate(only.axis, z) if fade else None,
        edit_jump=max((each.value for each in only.innocent), key=abs) if edited else None,
        kept=pull.kept if edited else None,
    ), pull


def _pull(
    comparison: Comparison, said: Samples, plays: list[Samples] | None, *, exact: bool = True
) -> tuple[Pull, Pull | None]:
    axis = comparison.axis
    if exact:
        now = pulls.position(axis, said, Samples.joined(plays) if plays else None)
    else:
        now = Position(axis.mean_place(said))
    if plays:
        return pulls.pull_net_of(now, np.array([axis.mean_place(play) for play in plays]))
    return pulls.pull_beyond(now, comparison.innocent), None
