"""The names for notebooks, which the package exports. `docs/python.md` describes them."""

import warnings
from collections.abc import Generator
from os import PathLike, fspath
from pathlib import Path
from typing import Any, Literal

from voicebleed.measures.meaning import Encoder
from voicebleed.record.errors import VoicebleedError
from voicebleed.record.events import Event, Turn
from voicebleed.record.run import Run
from voicebleed.record.settings import LoopGuard
from voicebleed.record.transcripts import read_run
from voicebleed.reports import analysis
from voicebleed.reports.records import turn_records
from voicebleed.reports.scored import Scored

__all__ = ["Run", "Turn", "VoicebleedError", "analyze", "load", "records", "talk"]

_File = str | PathLike[str]


def load(path: _File) -> Run:
    """Read a run log, or a transcript in any format that `voicebleed analyze` takes."""
    return read_run(_path(path))


def analyze(source: Run | _File, *, meaning: bool = False) -> dict[str, Any]:
    """The object that `voicebleed analyze --json` prints. `meaning` loads the sentence encoder."""
    run = source if isinstance(source, Run) else load(source)
    return analysis.analyze(run, meaning=_encoder(meaning))


def records(source: Run | _File, *, meaning: bool = False) -> list[dict[str, Any]]:
    """One flat record a turn, for `pandas.DataFrame`. A file brings the codes kept beside it."""
    encoder = _encoder(meaning)
    scored = (
        Scored(source, meaning=encoder) if isinstance(source, Run) else Scored.read(_path(source), encoder)
    )
    return turn_records(scored)


def talk(
    a: _File,
    b: _File,
    *,
    turns: int = 30,
    model: _File | None = None,
    model_a: _File | None = None,
    model_b: _File | None = None,
    opener: str | None = None,
    max_tokens: int = 60,
    seed: int | None = None,
    loop_guard: LoopGuard | Literal["on"] = "on",
    control: int = 0,
    schedule: _File | None = None,
    out: _File | None = None,
) -> Generator[Event, None, None]:
    """Run a dialogue as `voicebleed run` does, and yield each event once it is in the log.

    Nothing starts until the first event is asked for. Closing the iterator ends the model's process.
    """
    from voicebleed.dialogue.launch import RunOptions, start
    from voicebleed.dialogue.updates import Refused

    live = start(
        RunOptions(
            a=_path(a),
            b=_path(b),
            turns=turns,
            model=fspath(model) if model else None,
            model_a=fspath(model_a) if model_a else None,
            model_b=fspath(model_b) if model_b else None,
            opener=opener,
            max_tokens=max_tokens,
            seed=seed,
            loop_guard=loop_guard,
            control=control,
            schedule=_path(schedule) if schedule else None,
            out=_path(out) if out else None,
        )
    )
    try:
        for update in live.updates(watched=False):
            if isinstance(update, Refused):
                warnings.warn(update.message, stacklevel=2)
            elif isinstance(update, Event):
                yield update
    finally:
        live.close()


def _path(path: _File) -> Path:
    return Path(path).expanduser()


def _encoder(wanted: bool) -> Encoder | None:
    from voicebleed.llm.encoder import load_encoder

    return load_encoder() if wanted else None
