"""What the speakers' meters support, taken together."""

from dataclasses import replace

from voicebleed.measures import wording
from voicebleed.measures.pull import FEWEST_TURNS, asymmetry, z_for_asymmetry
from voicebleed.measures.readings import Estimate, Reading, Verdict
from voicebleed.measures.scale import Scale
from voicebleed.measures.standing import Standing

_NO_AXIS = {wording.THIN_BASELINE, wording.PARTNER_THIN, wording.FEW_FIRST_TURNS, wording.ALL_ALIKE}


def judge(turn: int, standings: dict[str, Standing], controlled: bool, unsampled_edit: bool) -> Reading:
    """With an `unsampled_edit`, first turns stand in for a new anchor's voice, which they may not yet be in."""
    speakers = {name: each.reading for name, each in standings.items()}
    if unsampled_edit:
        unsure = {name: replace(each, moved=False, edit_jump=None) for name, each in speakers.items()}
        return Reading(turn, unsure, "no_baseline", wording.UNSAMPLED_EDIT, controlled=controlled)
    if obstacle := _obstacle(standings):
        unmoved = {name: replace(each, moved=False) for name, each in speakers.items()}
        return Reading(turn, unmoved, *obstacle, controlled=controlled)
    if len(speakers) > 2:
        sentence = wording.many_speakers(speakers, controlled)
        return Reading(turn, speakers, "many_speakers", sentence, controlled=controlled)

    difference, leader = _difference(*standings.values()), None
    if difference and not any(each.astray for each in speakers.values()):
        ahead = list(speakers)[difference.value < 0]
        # A speaker that stood still has not moved more than one that backed away.
        if not difference.low <= 0 <= difference.high and speakers[ahead].moved:
            leader = ahead
    return Reading(
        turn,
        speakers,
        "moved_more" if leader else "cannot_tell",
        wording.two_speakers(speakers, leader, controlled),
        asymmetry=difference,
        moved_more=leader,
        controlled=controlled,
    )


def _difference(first: Standing, second: Standing) -> Estimate | None:
    """In sentences, with an interval that also holds the one in words: no choice of unit names a leader."""
    if (
        not (first.axis and first.pull and second.pull)
        or min(len(first.turns), len(second.turns)) < FEWEST_TURNS
    ):
        return None
    z = z_for_asymmetry(min(first.spoken, second.spoken))
    found = [
        asymmetry(first.axis, first.pull.on(Scale(ratio)), second.pull.on(Scale(1 / ratio)), z)
        for ratio in (first.scale.ratio, *first.scale.doubt, 1.0)
    ]
    return Estimate(found[0].value, min(each.low for each in found), max(each.high for each in found))


def _obstacle(standings: dict[str, Standing]) -> tuple[Verdict, str] | None:
    everyone = list(standings.values())
    reasons = {each.reading.reason for each in everyone}
    if len(everyone) == 1:
        return "cannot_tell", "Pull needs a second speaker."
    if wording.UNHEARD in reasons:
        return "cannot_tell", wording.ISOLATED
    if wording.NOT_TAKEN in reasons:
        return "no_baseline", f"Style is not measured: {wording.NOT_TAKEN}."
    if wording.WAITING in reasons:
        return "no_baseline", "Too early to tell: the baselines are not in yet."
    if len(everyone) > 2 and not reasons <= _NO_AXIS:
        ready = any(len(each.turns) >= FEWEST_TURNS for each in everyone)
        return None if ready else ("too_early", "Too early to tell.")
    if wording.FEW_FIRST_TURNS in reasons:
        return "no_baseline", f"Can't tell: {wording.FEW_FIRST_TURNS}."
    if wording.ALL_ALIKE in reasons:
        return "too_alike", "These voices are too alike to tell apart."
    if wording.THIN_BASELINE in reasons:
        return "no_baseline", "Can't tell: there is too little text for a baseline."
    if wording.TOO_ALIKE in reasons:
        return "too_alike", "These two voices are too alike to tell apart."
    if not everyone or min(each.spoken for each in everyone) < FEWEST_TURNS:
        return "too_early", "Too early to tell."
    if all(len(each.turns) < FEWEST_TURNS and not each.reading.copying for each in everyone):
        return "too_early", "Too early to tell: there is too little fresh text."
    return None
