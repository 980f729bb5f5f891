"""What the speakers' meters support, taken together."""

from dataclasses import replace

from voicebleed.measures import wording
from voicebleed.measures.pull import FEWEST_TURNS, asymmetry, z_for_asymmetry
from voicebleed.measures.readings import Reading, Verdict
from voicebleed.measures.standing import Standing


def judge(turn: int, standings: dict[str, Standing], controlled: bool) -> Reading:
    speakers = {name: each.reading for name, each in standings.items()}
    if obstacle := _obstacle(standings):
        unmoved = {name: replace(each, moved=False) for name, each in speakers.items()}
        return Reading(turn, unmoved, *obstacle, controlled=controlled)
    if len(speakers) > 2:
        sentence = wording.many_speakers(speakers, controlled)
        return Reading(turn, speakers, "many_speakers", sentence, controlled=controlled)

    first, second = standings.values()
    difference = leader = None
    if first.axis and first.pull and second.pull and min(len(first.turns), len(second.turns)) >= FEWEST_TURNS:
        z = z_for_asymmetry(min(first.spoken, second.spoken))
        difference = asymmetry(first.axis, first.pull, second.pull, z)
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


def _obstacle(standings: dict[str, Standing]) -> tuple[Verdict, str] | None:
    everyone = list(standings.values())
    reasons = {each.reading.reason for each in everyone}
    if len(everyone) == 1:
        return "cannot_tell", "Pull needs a second speaker."
    if wording.WAITING in reasons:
        return "no_baseline", "Too early to tell: waiting for the baselines."
    if len(everyone) > 2:
        ready = any(len(each.turns) >= FEWEST_TURNS for each in everyone)
        return None if ready else ("too_early", "Too early to tell.")
    if wording.THIN_BASELINE in reasons:
        return "no_baseline", "Can't tell: there is too little text for a baseline."
    if wording.TOO_ALIKE in reasons:
        return "too_alike", "These two voices are too alike to tell apart."
    if not everyone or min(each.spoken for each in everyone) < FEWEST_TURNS:
        return "too_early", "Too early to tell."
    if all(len(each.turns) < FEWEST_TURNS and not each.reading.copying for each in everyone):
        return "too_early", "Too early to tell: there is too little fresh text."
    return None
