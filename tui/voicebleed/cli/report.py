"""`voicebleed report`: score a study again, or publish it."""

import argparse
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

from voicebleed.cli.flags import add_track_flag
from voicebleed.record.errors import VoicebleedError
from voicebleed.record.prose import counted, listed
from voicebleed.record.text import printable

if TYPE_CHECKING:
    from voicebleed.study.report.results import Results

DATA_HELP = "other people's stories, votes or coded messages, for a protocol to analyse too"
_MOST_DIFFERENCES = 8


def add_parser(subparsers: Any) -> None:
    parser = subparsers.add_parser(
        "report",
        help="score a study again with no model, or publish it",
        description=(
            "Score the runs that a study has finished so far. A published study is scored from its logs.tar.xz, "
            "and checked against its published numbers. Given only results.json and results.csv, draw from those."
        ),
    )
    add = parser.add_argument
    add("folder", type=Path, metavar="DIR")
    add("--publish", type=Path, metavar="OUT", help="write the results, figures and logs.tar.xz to OUT")
    add("--without-data", action="store_true", help="with --publish: leave out the files given with --data")
    add("--data", type=Path, metavar="PATH", help=DATA_HELP)
    add_track_flag(parser)
    parser.set_defaults(handler=run)


def run(args: argparse.Namespace) -> int:
    from voicebleed.study.design.study_file import data_files
    from voicebleed.study.running.archive import ARCHIVE, is_packed
    from voicebleed.study.running.folder import StudyFolder

    if is_packed(args.folder) and (args.data or args.track):
        raise VoicebleedError(
            f"{args.folder} is published, and --data and --track change a study. "
            f"Unpack its {ARCHIVE} into a new folder, and name that."
        )
    if args.without_data and not args.publish:
        raise VoicebleedError("--without-data says what to publish, so it needs --publish OUT.")
    if args.data:
        folder = StudyFolder(args.folder)
        if folder.design.protocol.judges:
            raise VoicebleedError("A judge has to read that data, so give --data to the study's own command.")
        folder.keep_data(data_files(folder.design, args.data))
    if args.track:
        StudyFolder(args.folder).keep_tracking(args.track)
    if args.publish:
        _publish(args.folder, args.publish, args.without_data)
    elif is_packed(args.folder):
        return _check_published(args.folder)
    else:
        report(args.folder, {})
    return 0


def report(path: Path, failures: dict[str, str]) -> None:
    from voicebleed.study.report.report import REPORT, RESULTS, score, write_report
    from voicebleed.study.running.folder import StudyFolder, is_study

    if is_study(path) or not (path / RESULTS).exists():
        score(StudyFolder(path), failures)
    _tell(write_report(path), failures)
    print(printable(str(path / REPORT)))


def _publish(path: Path, out: Path, without_data: bool) -> None:
    from voicebleed.study.report.publishing import publish
    from voicebleed.study.running.archive import ARCHIVE

    published = publish(path, out, without_data)
    _tell(results := published.results)
    if published.paths:
        warning = (
            f"{out / ARCHIVE} shows paths on this machine: {listed(published.paths)}. The study needs them to "
            "be carried on. The results and figures leave them out."
        )
        print(printable(warning), file=sys.stderr)
    print(printable(f"Published {results.finished} of {counted(results.planned, 'run')} in {out}"))


def _check_published(path: Path) -> int:
    from voicebleed.study.report.publishing import score_published
    from voicebleed.study.report.report import REPORT
    from voicebleed.study.running.archive import ARCHIVE

    results, found = score_published(path)
    _tell(results)
    if found.numbers:
        lines = [
            f"Scored again from {ARCHIVE}, the numbers differ from those published, in "
            f"{counted(len(found.numbers), 'place')}:",
            *(f"  {each}" for each in found.numbers[:_MOST_DIFFERENCES]),
            "The page has the new numbers, and the published files are as they were. To replace them: "
            f"voicebleed report {path} --publish {path}",
        ]
    else:
        reworded = f" The wording differs in {counted(found.reworded, 'place')}." if found.reworded else ""
        lines = [f"Scored again from {ARCHIVE}, the numbers are those published.{reworded}"]
    for line in (*lines, str(path / REPORT)):
        print(printable(line))
    return 1 if found.numbers else 0


def _tell(results: "Results", failures: dict[str, str] | None = None) -> None:
    """Runs with one fate share a line. `failures` are this command's own, with any paths still in them."""
    fates = {name: f"left out: {reason}" for name, reason in results.failures.items()}
    fates |= {name: f"failed: {error}" for name, error in (failures or {}).items()}
    sharing: dict[str, list[str]] = {}
    for name, fate in fates.items():
        sharing.setdefault(fate, []).append(name)
    for fate, names in sharing.items():
        print(printable(f"{listed(names)} {fate}"), file=sys.stderr)
    for line in (*map(str, results.findings.checks), results.findings.answer):
        print(printable(line))
