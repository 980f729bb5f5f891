"""Why a speaker has no pull."""

from voicebleed.measures import wording
from voicebleed.measures.axis import Axis
from voicebleed.measures.baselines import Voice

# A word or two can land anywhere on the axis.
FEWEST_FRESH_WORDS = 10


def why_no_pull(
    voice: Voice | None, partners: dict[str, Voice | None], axes: dict[str, Axis | None], fresh_words: float
) -> str | None:
    if voice is None:
        return wording.WAITING
    if not partners:
        return wording.ALONE
    if not voice.enough:
        return wording.THIN_BASELINE
    if not any(axes.values()):
        return _why_no_axis(voice, list(partners.values()))
    if fresh_words < FEWEST_FRESH_WORDS:
        return wording.LITTLE_FRESH if fresh_words else wording.NO_TURNS
    return wording.MANY if len(partners) > 1 else None


def _why_no_axis(voice: Voice, partners: list[Voice | None]) -> str:
    compared = [each for each in partners if each and each.enough]
    if not compared:
        return wording.PARTNER_THIN if all(partners) else wording.PARTNER_WAITING
    if any(each.through for each in (voice, *compared)):
        return wording.FEW_FIRST_TURNS
    return wording.TOO_ALIKE if len(partners) == 1 else wording.ALL_ALIKE
