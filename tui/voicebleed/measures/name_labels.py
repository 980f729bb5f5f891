"""In a group, speakers read each other's turns as `Name: text`, and some take to heading their own lines so.

That is the program's format and nobody's voice, so a meter that read it would show movement that isn't there.
"""

import re

from voicebleed.record.run import Run

# Such as the asterisks of bold type, or the brackets round a name.
_MARKS = r"[^\w\n]{0,4}"


def unlabelled(run: Run, text: str) -> str:
    """With spaces in place of the labels, so that a position in it is the same position in the turn."""
    return _labels(run).sub(lambda found: " " * len(found[0]), text) if run.launch.named else text


def others_in_labels(run: Run, speaker: str, text: str) -> bool:
    return names_others(run, speaker, " ".join(_labels(run).findall(text)))


def names_others(run: Run, speaker: str, text: str) -> bool:
    named = re.findall(rf"(?<!\w){_any_name(run)}(?!\w)", text, re.IGNORECASE)
    return any(each.casefold() != speaker.casefold() for each in named)


def _labels(run: Run) -> re.Pattern[str]:
    """One after another, and each of one name or a list of them."""
    name = _any_name(run)
    label = rf"{_MARKS}{name}(?:(?:,? and |, | & ){name})*{_MARKS}:\**[ \t]*"
    return re.compile(rf"^(?:{label})+", re.MULTILINE | re.IGNORECASE)


def _any_name(run: Run) -> str:
    # Longest first, since one model's name may begin with another's.
    return f"(?:{'|'.join(map(re.escape, sorted(run.speakers, key=len, reverse=True)))})"
