"""Reads the corpora folder into voices: tuples of sentences in the order they were written."""

import csv
import json
import re
from collections import defaultdict

_BOUNDARY = re.compile(r"(?<!Mr\.)(?<!Mrs\.)(?<!Dr\.)(?:(?<=[.!?])|(?<=[.!?][\"']))\s+(?=[\"']?[A-Z])")


def split(text):
    return _BOUNDARY.split(" ".join(text.split()))


def _usable(pieces):
    return tuple(piece for piece in dict.fromkeys(pieces) if 3 <= len(piece.split()) <= 60)


def novel(folder, name):
    return _usable(split((folder / "fiction" / f"{name}.txt").read_text(encoding="utf-8")))


def unquoted(voice):
    """These editions of Austen use double quotation marks and those of Dickens single, which is a gift."""
    return tuple(re.sub(r"\"|(?<!\w)'|'(?!\w)", "", sentence) for sentence in voice)


def stories(folder):
    """The analytic and the creative persona, each writing alone."""
    with (folder / "stories" / "alone.csv").open(encoding="utf-8", newline="") as lines:
        rows = list(csv.DictReader(lines))
    return [
        _usable(split(" ".join(row["Story"] for row in rows if row["Group"].startswith(group))))
        for group in ("Analytic", "Creative")
    ]


def chat_models(folder):
    """The two models that say most in the group chat. Their lines keep their list marks and breaks."""
    chat = json.loads((folder / "groups" / "group_chat.json").read_text(encoding="utf-8"))
    said = defaultdict(list)
    for message in chat["conversation"]["messages"]:
        said[message["sender"]] += [f"{line}\n" for line in message.get("text", "").splitlines()]
    voices = [_usable(lines) for lines in said.values()]
    return sorted(voices, key=lambda voice: -sum(len(line.split()) for line in voice))[:2]
