"""A new log that shares a run's first turns."""

from pathlib import Path

from msgspec.structs import replace

from voicebleed.dialogue.launch import stamped
from voicebleed.record import events as ev
from voicebleed.record.errors import VoicebleedError
from voicebleed.record.log import LogWriter, new_log_path, read_log
from voicebleed.record.run import Run


def fork(log: Path, turn: int, out: Path | None = None, seed: int | None = None) -> Path:
    """Copy a log up to the end of a turn. Whatever was done or scheduled after that turn is left behind.

    The branch ends where its parent did. Forked from the parent's very end, it has no limit.
    """
    parent = read_log(log)
    if not 0 <= turn <= len(parent.turns):
        raise VoicebleedError(
            f"{log} has {len(parent.turns)} turns, so it can't be forked after turn {turn}."
        )
    launch = replace(
        stamped(parent.launch),
        parent=ev.Parent(str(log), parent.launch.id, turn),
        seed=parent.launch.seed if seed is None else seed,
        turns=next((end for end in (parent.turn_limit or 0, len(parent.turns)) if end > turn), None),
        schedule=(),
    )
    path = out or new_log_path(f"{'-'.join(parent.speakers)}-fork-{turn}")
    LogWriter.create(path, branched(parent, turn, launch).events).close()
    return path


def branched(parent: Run, turn: int, launch: ev.Launch) -> Run:
    """The parent up to the end of a turn, under another first line."""
    branch = Run([launch])
    taken = 0
    for event in parent.events[1:]:
        # What was read from the last shared turn is logged after it, and is as much the branch's.
        before = taken < turn or (taken == turn and isinstance(event, ev.HiddenState))
        shared = before and not isinstance(event, ev.Cue | ev.Resumed)
        taken += isinstance(event, ev.Turn)
        if shared or isinstance(event, ev.Opener | ev.Control) or _is_needed(event, branch):
            branch.apply(event)
    return branch


def _is_needed(event: ev.Event, branch: Run) -> bool:
    """Baselines are logged late, and the branch must be read against the same ones as its parent."""
    if isinstance(event, ev.Baseline):
        voices = (segment.speakers.get(event.speaker) for segment in branch.segments)
        return any(
            voice and (voice.anchor, voice.sampling) == (event.anchor, event.sampling) for voice in voices
        )
    return isinstance(event, ev.ModelLoaded) and event.model not in branch.models
