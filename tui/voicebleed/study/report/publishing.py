"""A published study: its results and figures, and the archive from which anyone can score it again."""

import tempfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from voicebleed.files.tar import packed
from voicebleed.files.text import read_bytes
from voicebleed.record.errors import VoicebleedError
from voicebleed.record.home import without_home
from voicebleed.record.prose import listed
from voicebleed.record.writing import write_new
from voicebleed.reports.data.shareable import without_folders
from voicebleed.study.report.differences import Differences, differences
from voicebleed.study.report.report import (
    PAGES,
    REPORT,
    RESULTS,
    TIDY,
    draw_figures,
    read_results,
    report_page,
    score,
)
from voicebleed.study.report.results import Results
from voicebleed.study.running.archive import ARCHIVE, files_of, is_packed, opened
from voicebleed.study.running.folder import StudyFolder, is_study
from voicebleed.study.running.judging import judgings_of


@dataclass(frozen=True)
class Published:
    """`paths` are those of this machine that the archive shows."""

    results: Results
    paths: list[str]


def publish(source: Path, out: Path, without_data: bool = False) -> Published:
    """It scores a copy, so that the results are those of the archive even while the study runs."""
    with opened(source) as path, tempfile.TemporaryDirectory(prefix="voicebleed-") as scratch:
        design = StudyFolder(path).design
        _check_place(out, design.name)
        inside = [out] if out.resolve().is_relative_to(path.resolve()) else []
        files = files_of(path, path / PAGES, path / REPORT, path / ARCHIVE, *path.glob("*.svg"), *inside)
        outdated = _outdated_figures(out, files)
        copy = Path(scratch)
        for name, data in files.items():
            write_new(copy / name, data)
        if without_data:
            _drop_data(StudyFolder(copy))
        results = score(StudyFolder(copy))
        figures = {f"{each.name}.svg": each.svg.encode() for each in draw_figures(copy, results)}
        files = files_of(copy) | figures
    public = {name: files[name] for name in (RESULTS, TIDY, *figures)}
    for name, data in {ARCHIVE: packed(source, files), **public}.items():
        if not (out / name).is_file() or read_bytes(out / name) != data:
            write_new(out / name, data, overwrite=True)
    for name in outdated - figures.keys():
        (out / name).unlink(missing_ok=True)
    named = [*design.models, design.prompts.file if design.prompts else ""]
    return Published(results, [each for each in named if without_folders(each) != each] + _home_in(files))


def score_published(path: Path) -> tuple[Results, Differences]:
    """Writes the page, and any published file that is missing. Those that are there stay as they are."""
    with opened(path) as copy:
        results = score(StudyFolder(copy))
        drawings = draw_figures(copy, results)
        found = differences(path, copy)
        fresh = {name: read_bytes(copy / name) for name in (RESULTS, TIDY)}
    for name, data in (fresh | {f"{each.name}.svg": each.svg.encode() for each in drawings}).items():
        if not (path / name).exists():
            write_new(path / name, data)
    write_new(path / REPORT, report_page(results, drawings, set()), overwrite=True)
    return results, found


def _drop_data(folder: StudyFolder) -> None:
    """A judge's answers quote what it read, and earlier judges' may be there too. So only those about runs stay."""
    folder.design.protocol.sum_up_data(folder)
    folder.drop_data(keeping={each.name for each in judgings_of(folder, folder.finished()[0])})


def _check_place(out: Path, study: str) -> None:
    if is_study(out):
        raise VoicebleedError(f"{out} is a study's own folder. Publish to another.")
    if out.exists() and not out.is_dir():
        raise VoicebleedError(f"{out} is a file. Publish to a folder.")
    if is_packed(out):
        return
    if (out / RESULTS).exists():
        if (other := read_results(out).study) != study:
            raise VoicebleedError(f'{out} holds the results of "{other}". Publish to another folder.')
    elif taken := [each.name for each in (*out.glob(TIDY), *out.glob("*.svg"))]:
        raise VoicebleedError(
            f"{out} is not a published study, and its {listed(taken)} could be lost. Publish to another folder."
        )


def _outdated_figures(out: Path, files: Mapping[str, bytes]) -> set[str]:
    """Those of an earlier publication, which is replaced only by one that has all of its turns."""
    if not is_packed(out):
        return set()
    with opened(out) as earlier:
        published = files_of(earlier)
    for name, data in published.items():
        # A torn last line is cut off when its run is carried on.
        if name.endswith(".jsonl") and not files.get(name, b"").startswith(data.rpartition(b"\n")[0]):
            raise VoicebleedError(
                f"{out / ARCHIVE} has turns in {name} that this study lacks, and they would be lost. "
                "Publish to another folder, or delete that archive first."
            )
    return {name for name in published if name.endswith(".svg") and "/" not in name}


def _home_in(files: Mapping[str, bytes]) -> list[str]:
    """A note or a file of the researcher's own may name a path too."""
    home = Path("~").expanduser()
    if without_home(f"{home}/") == f"{home}/":
        return []
    return [f"{home} (in {name})" for name, data in files.items() if f"{home}/".encode() in data]
