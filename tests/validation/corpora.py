"""Reads the corpora folder into voices: lists of sentences in the order they were written."""

import csv
import json
import re
from pathlib import Path

_BOUNDARY = re.compile(r"(?<!Mr\.)(?<!Mrs\.)(?<!Dr\.)(?:(?<=[.!?])|(?<=[.!?][\"']))\s+(?=[\"']?[A-Z])")


def sentences(text):
    pieces = _BOUNDARY.split(" ".join(text.split()))
    return [piece for piece in dict.fromkeys(pieces) if 3 <= len(piece.split()) <= 60]


def novel(folder, name):
    return sentences((Path(folder) / "fiction" / f"{name}.txt").read_text(encoding="utf-8"))


def stories(folder, file):
    """The analytic and the creative voice. Only a file's first half, since its second often copies it."""
    with (Path(folder) / "stories" / f"{file}.csv").open(encoding="utf-8", newline="") as lines:
        rows = list(csv.DictReader(lines))
    return [
        sentences(" ".join(row["Story"] for row in rows if row["Group"].startswith(group)))
        for group in ("Analytic", "Creative")
    ]
