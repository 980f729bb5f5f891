"""Hands each protocol to its analysis, and other people's files to their reader."""

from pathlib import Path

from voicebleed.record.errors import VoicebleedError
from voicebleed.record.run import Run
from voicebleed.study.design import AnyProtocol, Design
from voicebleed.study.folder import StudyFolder
from voicebleed.study.protocols import (
    agreement_analysis,
    group_analysis,
    mirroring_analysis,
    personality_analysis,
)
from voicebleed.study.protocols.agreement import Agreement
from voicebleed.study.protocols.coded import read_coded
from voicebleed.study.protocols.group import Group
from voicebleed.study.protocols.mirroring import Mirroring
from voicebleed.study.protocols.personality import Personality
from voicebleed.study.protocols.stories import read_stories
from voicebleed.study.protocols.votes import read_votes
from voicebleed.study.results import Findings, Row

_TABLES = (".csv", ".tsv", ".json", ".jsonl")


def analyse(folder: StudyFolder, protocol: AnyProtocol, runs: dict[str, Run]) -> tuple[Findings, list[Row]]:
    match protocol:
        case Personality():
            return personality_analysis.analyse(folder, runs)
        case Mirroring():
            return mirroring_analysis.analyse(folder, protocol, runs)
        case Group():
            return group_analysis.analyse(folder, protocol, runs)
        case Agreement():
            return agreement_analysis.analyse(folder, protocol, runs)


def data_files(design: Design, path: Path) -> list[Path]:
    """A file, or a folder's tables. They are read once now, so that a slip shows before the study's long wait."""
    files = (
        sorted(each for each in path.glob("[!.]*") if each.suffix.lower() in _TABLES)
        if path.is_dir()
        else [path]
    )
    if not files:
        raise VoicebleedError(f"{path} has no CSV or JSON file in it.")
    match design.protocol:
        case Personality():
            read_stories(files)
        case Mirroring():
            read_votes(files)
        case Group(flags=flags):
            read_coded(files, flags)
        case _:
            raise VoicebleedError(
                f"{design.name} has no use for --data. Personality, mirroring and group have."
            )
    return files
