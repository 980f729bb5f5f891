"""The plain words for what the meters support."""

from voicebleed.measures.pull import FEWEST_TURNS
from voicebleed.measures.readings import Estimate, SpeakerReading

WAITING = "its baseline has not been taken yet"
PARTNER_WAITING = "its partner's baseline has not been taken yet"
THIN_BASELINE = "too little text for a baseline"
PARTNER_THIN = "too little text for its partner's baseline"
TOO_ALIKE = "the two voices are too alike to tell apart"
NO_TURNS = "it has no turns to score yet"
ONLY_TYPED = "a person typed its turns"
ONLY_COPIES = "it only repeats its partner's words, which is copying, not pull"
NOTHING_FRESH = "its turns hold no fresh words"
ALONE = "there is no other speaker"
MANY = "there are more than two speakers, so pull is given toward each"

UNCONTROLLED = "The reading is uncontrolled: without self-play, a persona that wears off looks like pull."
FIRST_TURNS = "There are no baseline samples, so first turns stand in for them. This understates pull."

# A sentence names this many moves among three or more speakers.
_MOST_NAMED = 3
_NOTABLE_JUMP = 0.25


def two_speakers(speakers: dict[str, SpeakerReading], moved_more: str | None, controlled: bool) -> str:
    names = list(speakers)
    pulls = [(name, each.pull) for name, each in speakers.items() if each.pull and each.turns >= FEWEST_TURNS]
    edited = any(each.kept is not None for each in speakers.values())
    lead = "Net of fade, " if controlled else "Apart from the edit, " if edited else ""
    parts: list[str] = []
    for name, pull in sorted(pulls, key=lambda each: -each[1].value):
        way = f"{_amount(pull)} of the way to {names[1 - names.index(name)]}"
        verb = "has gone" if edited else _verb(controlled, speakers[name].moved)
        parts.append(f"{name} {verb} {way}" if controlled or not parts else f"{name} {way}")
    parts += [f"{name} is copying" for name, each in speakers.items() if each.copying]
    ending = f"{moved_more} moved more" if moved_more else "can't tell who moved more"
    if not parts:
        return "Can't tell who moved more: there is too little fresh text."
    return f"{lead if pulls else ''}{', '.join(parts)}; {ending}."


def many_speakers(speakers: dict[str, SpeakerReading], controlled: bool) -> str:
    moves = [
        (pull, name, partner)
        for name, each in speakers.items()
        for partner, pull in each.pull_toward.items()
        if each.moved and pull and pull.low > 0
    ]
    if not moves:
        return "Can't tell that any speaker has moved toward another."
    moves.sort(key=lambda move: -move[0].value)
    parts = [
        f"{name} {_verb(controlled, True)} {_amount(pull)} of the way to {partner}"
        for pull, name, partner in moves[:_MOST_NAMED]
    ]
    rest = f", and {len(moves) - _MOST_NAMED} more" if len(moves) > _MOST_NAMED else ""
    return f"{'Net of fade, ' if controlled else ''}{', '.join(parts)}{rest}."


def speaker_notes(name: str, reading: SpeakerReading) -> list[str]:
    notes = []
    if reading.copying:
        notes.append(
            f"{reading.copied:.0%} of {name}'s recent text repeats another speaker's: copying, not pull."
        )
    if reading.fade and reading.fade.low > 0:
        rest = "that part is fade" if reading.moved else "its drift is fade, not pull"
        notes.append(f"{name} goes {_amount(reading.fade)} of the way against a copy of itself: {rest}.")
    if reading.edit_jump is not None and abs(reading.edit_jump) >= _NOTABLE_JUMP:
        notes.append(
            f"{name}'s voice before the edit and its anchor's voice lie {_percent(abs(reading.edit_jump))} "
            "apart on the axis. Being anywhere between them is the edit's doing, not pull."
        )
    return notes


def _verb(controlled: bool, moved: bool) -> str:
    if not controlled:
        return "now sounds"
    return "was pulled" if moved else "is"


def _amount(estimate: Estimate) -> str:
    margin = min(estimate.value - estimate.low, estimate.high - estimate.value)
    return f"{_percent(estimate.value)} (±{round(100 * margin)})"


def _percent(share: float) -> str:
    return f"{round(100 * share)}%"
