"""A study's folder: its design, its baselines, and a log for each run."""

import contextlib
import fcntl
import os
from collections.abc import Iterator
from pathlib import Path

import msgspec

from voicebleed.record.errors import VoicebleedError
from voicebleed.record.log import read_log
from voicebleed.record.run import Run
from voicebleed.record.text import read_bytes, write_new
from voicebleed.study.decoding import Sampled
from voicebleed.study.design import Design, Planned, plan

STUDY_FORMAT = 1
MANIFEST = "study.json"


class _Versioned(msgspec.Struct):
    format: int


class _Manifest(_Versioned):
    design: Design
    hashes: dict[str, str]


def is_study(path: Path) -> bool:
    return (path / MANIFEST).is_file()


def is_finished(run: Run) -> bool:
    steps = sum(step.after <= len(run.turns) for step in run.launch.schedule)
    return len(run.turns) >= (run.launch.turns or 0) and run.steps_done >= steps


class StudyFolder:
    def __init__(self, path: Path) -> None:
        if not is_study(path):
            raise VoicebleedError(f"{path} is not a study folder: it has no {MANIFEST}.")
        data = read_bytes(path / MANIFEST)
        try:
            if (found := msgspec.json.decode(data, type=_Versioned).format) > STUDY_FORMAT:
                raise VoicebleedError(
                    f"{path} has study format {found}, and this voicebleed reads up to format {STUDY_FORMAT}. "
                    "Upgrade voicebleed."
                )
            manifest = msgspec.json.decode(data, type=_Manifest)
        except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
            raise VoicebleedError(f"{path / MANIFEST} is damaged ({error}).") from None
        self.path, self.design, self.hashes = path, manifest.design, manifest.hashes
        self.planned = plan(self.design)

    @classmethod
    def begin(cls, path: Path, design: Design, hashes: dict[str, str]) -> "StudyFolder":
        """Make the folder, or take up the one that the same design began."""
        cls.check(path, design)
        if not is_study(path):
            write_new(
                path / MANIFEST,
                msgspec.json.format(msgspec.json.encode(_Manifest(STUDY_FORMAT, design, hashes))),
            )
        folder = cls(path)
        for model in (model for model in hashes if hashes[model] != folder.hashes[model]):
            raise VoicebleedError(
                f"{model} is not the file that {path} began with. Put that back, or choose another --out."
            )
        return folder

    @classmethod
    def check(cls, path: Path, design: Design) -> None:
        if is_study(path):
            old = cls(path).design
            if changed := [
                name
                for name in Design.__struct_fields__
                if name != "description" and getattr(old, name) != getattr(design, name)
            ]:
                raise VoicebleedError(
                    f"{path} holds a study with a different design (changed: {', '.join(changed)}). "
                    "Their runs can't be mixed, so choose another --out."
                )
        elif path.exists() and (not path.is_dir() or any(path.glob("[!.]*"))):
            raise VoicebleedError(
                f"{path} already holds something that is not a study. Choose an empty or new --out."
            )

    @contextlib.contextmanager
    def locked(self) -> Iterator[None]:
        descriptor = os.open(self.path / MANIFEST, os.O_RDONLY)
        try:
            try:
                fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise VoicebleedError(f"Another voicebleed is running the study in {self.path}.") from None
            except OSError:
                pass  # Some network file systems have no locks.
            yield
        finally:
            os.close(descriptor)

    def log(self, name: str) -> Path:
        return self.path / f"{name}.jsonl"

    def run(self, name: str) -> Run | None:
        return read_log(self.log(name)) if self.log(name).exists() else None

    def unfinished(self) -> list[Planned]:
        def finished(name: str) -> bool:
            with contextlib.suppress(VoicebleedError):
                return bool((run := self.run(name)) and is_finished(run))
            return False

        return [each for each in self.planned if not finished(each.name)]

    def sampled(self, name: str) -> Sampled | None:
        path = self._baseline(name)
        try:
            return msgspec.json.decode(read_bytes(path), type=Sampled) if path.exists() else None
        except (msgspec.DecodeError, UnicodeError) as error:
            raise VoicebleedError(f"{path} is damaged ({error}).") from None

    def keep_sampled(self, name: str, sampled: Sampled) -> None:
        write_new(self._baseline(name), msgspec.json.encode(sampled))

    def _baseline(self, name: str) -> Path:
        return self.path / "baselines" / f"{name}.json"
