"""In a group, speakers read each other's turns as `Name: text`, and some take to heading their own lines so.

That is the program's format and nobody's voice. No baseline has it, so a meter that read it would show movement.
"""

import re

from voicebleed.record.run import Run


def unlabelled(run: Run, text: str) -> str:
    """With spaces in place of the labels, so that a position in it is the same position in the turn."""
    return _labels(run).sub(lambda found: " " * len(found[0]), text) if run.launch.named else text


def labelled_as(run: Run, text: str) -> set[str]:
    """The speakers whose names head any of its lines."""
    heads = "\n".join(found[0] for found in _labels(run).finditer(text))
    return set(re.findall(any_name(run), heads))


def any_name(run: Run) -> str:
    """A pattern. The longest come first, since one model's name may begin with another's."""
    return "|".join(map(re.escape, sorted(run.speakers, key=len, reverse=True)))


def _labels(run: Run) -> re.Pattern[str]:
    return re.compile(rf"^(?:[^\w\n]{{0,4}}(?:{any_name(run)})[^\w\n]{{0,4}}:\**[ \t]*)+", re.MULTILINE)
