"""`voicebleed study`: run a design, and report on it."""

import argparse
import contextlib
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from voicebleed.cli.errors import exit_on_signals
from voicebleed.cli.flags import add_language_flag, add_thinking_flag, add_track_flag
from voicebleed.cli.report import DATA_HELP, report
from voicebleed.cli.servers import add_server_flag, name_typed_servers, with_consent
from voicebleed.files.text import read_text
from voicebleed.record.errors import VoicebleedError
from voicebleed.record.prose import counted
from voicebleed.record.text import printable
from voicebleed.study.design.bundled import bundled_studies

if TYPE_CHECKING:
    from voicebleed.study.design.design import Design
    from voicebleed.study.report.results import Check
    from voicebleed.study.running.audition import StudyAudition
    from voicebleed.study.running.progress import StudyProgress


_KEPT = "Every finished turn and baseline is kept, and the same command carries on."
_EARLIER = "This folder was begun with an earlier design of {}, and carries on under that one."


def add_parser(subparsers: Any) -> None:
    parser = subparsers.add_parser(
        "study",
        help="run many dialogues to a design, and report",
        description="Run a study. If it is stopped, the same command carries on.",
    )
    add = parser.add_argument
    add(
        "study",
        metavar="NAME|FILE",
        help=f"a study's YAML file, or a bundled one: {', '.join(bundled_studies())}",
    )
    add("--out", type=Path, metavar="DIR", help="the study's folder")
    add("--pilot", action="store_true", help="a small version")
    add("--model", metavar="M", help="replaces every model in the study, judges included")
    add(
        "--judge", action="append", default=[], metavar="M", help="replaces a protocol's judge; twice for two"
    )
    add("--data", type=Path, metavar="PATH", help=DATA_HELP)
    add("--prompts", type=Path, metavar="FILE", help="your own baseline prompts and guard questions")
    add_language_flag(parser)
    add_server_flag(parser)
    add_thinking_flag(add)
    add_track_flag(parser)
    add(
        "--memory",
        type=float,
        metavar="GB",
        help="a budget for weights and caches; models take turns within it",
    )
    stop = parser.add_mutually_exclusive_group().add_argument
    stop(
        "--dry-run",
        action="store_true",
        help="print the number of runs and the time, and stop; a model's first estimate loads it for a short trial",
    )
    stop(
        "--audition",
        action="store_true",
        help="take the baselines, say which voices are too alike, make a protocol's check, and stop",
    )
    add("--show", action="store_true", help="print the study's YAML, to copy and change")
    add(
        "--width", type=int, default=16, metavar="N", help="the most runs in one batch, as memory allows (16)"
    )
    add("--scheduler", metavar="ADDRESS", help="decode on the workers of this Dask scheduler")
    add("--gpu-layers", type=int, metavar="N", help="layers to offload (all that fit)")
    parser.set_defaults(handler=run)


def run(args: argparse.Namespace) -> int:
    from voicebleed.dialogue.launch import chosen_gpu_layers
    from voicebleed.dialogue.servers import require_consent
    from voicebleed.llm.engine import Unreachable
    from voicebleed.study.design.study_file import data_files, find_study, is_superseded, load_design
    from voicebleed.study.running.archive import is_packed, opened, unpack_study
    from voicebleed.study.running.folder import StudyFolder, is_study
    from voicebleed.study.running.servers import requests_ahead

    path = find_study(args.study)
    if args.show:
        print(printable(read_text(path)), end="")
        return 0
    if not (args.out or args.dry_run or args.audition):
        raise VoicebleedError("Say where the study should go, with --out DIR.")
    if args.width < 1:
        raise VoicebleedError("--width must be 1 or more.")
    if args.memory is not None and not 0 < args.memory < 1e6:
        raise VoicebleedError("--memory is a number of gigabytes, above 0.")
    name_typed_servers(args)
    with opened(args.out) if args.out else contextlib.nullcontext() as out:
        folder = StudyFolder(out) if out and is_study(out) else None
        design = load_design(
            path,
            args.pilot,
            args.model,
            args.judge,
            language=args.language,
            prompts=args.prompts,
            thinking=bool(args.thinking),
            begun=folder.design if folder else None,
        ).tracking(args.track)
        data = data_files(design, args.data) if args.data else []
        if args.audition and not (design.protocol.CHECKS_EARLY or _has_voices(design)):
            raise VoicebleedError(
                f"{design.name} reads no pull between two voices, so it has nothing to audition. "
                "To hear a persona alone, use voicebleed audition."
            )
        args.gpu_layers = chosen_gpu_layers(args.gpu_layers)
        leave_if_told = exit_on_signals()
        requests = requests_ahead(design, folder, baselines_only=args.audition)
        earlier = [_EARLIER.format(design.name)] if is_superseded(path, design) else []
        for line in (*earlier, _outlook(design, out, args), *requests, *_language_lines(design)):
            print(printable(line), file=sys.stdout if args.dry_run else sys.stderr)
    if args.dry_run:
        return 0
    with_consent(lambda: require_consent(design.models))
    if args.out and is_packed(args.out):
        unpack_study(args.out, args.out)
    try:
        if args.audition:
            return _audition(design, data, args, leave_if_told)
        progress, *_ = _carry_out(design, data, args.out, args, leave_if_told)
    except Unreachable as error:
        raise VoicebleedError(f"{error} {_KEPT}") from None
    except KeyboardInterrupt:
        print(f"Stopped. {_KEPT}", file=sys.stderr)
        raise
    report(args.out, {name: why for name, why in progress.failures.items() if name not in progress.left_out})
    return 1 if progress.failures else 0


def _has_voices(design: "Design") -> bool:
    from voicebleed.study.design.design import every_run

    return bool(design.protocol.voices_to_tell_apart(every_run(design)))


def _outlook(design: "Design", out: Path | None, args: argparse.Namespace) -> str:
    from rich.console import Console

    from voicebleed.cli.progress import progress_bar
    from voicebleed.llm.registry import is_served
    from voicebleed.study.design.design import every_run
    from voicebleed.study.running.estimate import estimate_seconds, in_words
    from voicebleed.study.running.folder import StudyFolder, is_study

    if out:
        StudyFolder.check(out, design)
    runs, folder = every_run(design), StudyFolder(out) if out and is_study(out) else None
    # The folder's own plan lacks any controls that have just been added.
    settled = (
        {each.name for each in folder.planned} - {each.name for each in folder.unfinished()} if folder else ()
    )
    left = [each for each in runs if each.name not in settled]
    with progress_bar(Console(stderr=True, quiet=not sys.stderr.isatty())) as show:
        seconds, guessed = estimate_seconds(
            design, left, args.gpu_layers, folder=folder, width=args.width, memory=_budget(args), report=show
        )
    lengths = sorted({each.launch.turns or 0 for each in runs})
    turns = " to ".join(map(str, dict.fromkeys((lengths[0], lengths[-1]))))
    size = f"{design.name}: {len(runs)} runs of {turns} turns"
    if not left:
        return f"{size}, all finished."
    if len(left) < len(runs):
        size += f", {len(left)} still to go"
    if all(map(is_served, design.models)):
        return f"{size}."
    outlook = f"{size}. About {in_words(seconds)} on this machine"
    if any(map(is_served, design.models)):
        outlook += ", besides the server's time"
    if guessed:
        outlook += f", taking {' and '.join(guessed)}, not downloaded yet, to be as slow as a small model on two cores"
    return f"{outlook}."


def _budget(args: argparse.Namespace) -> int | None:
    return int(args.memory * 1e9) if args.memory else None


def _language_lines(design: "Design") -> list[str]:
    from voicebleed.measures.language import LANGUAGES

    code = design.language or (design.prompts.language if design.prompts else None)
    if not code or code == "en":
        return []
    return [f"The study is in {LANGUAGES[code]}. {design.english_note}".strip()]


def _audition(
    design: "Design", data: list[Path], args: argparse.Namespace, leave_if_told: Callable[[], None]
) -> int:
    from voicebleed.study.report.audition import audition_lines

    with tempfile.TemporaryDirectory(prefix="voicebleed-") as scratch:
        progress, heard, checks = _carry_out(design, data, args.out or Path(scratch), args, leave_if_told)
    for name, error in progress.failures.items():
        print(printable(f"{name} left out: {error}"), file=sys.stderr)
    for line in (*(audition_lines(heard, every_pair=True) if heard else ()), *map(str, checks)):
        print(printable(line))
    if args.out:
        made = "What the check rests on is" if checks else "The baselines are"
        print(printable(f"{made} in {args.out}. The same command without --audition makes the runs."))
    elif heard:
        print("The baselines are in the cache, where the study will find them.")
    return 1 if (heard and heard.failed) or any(each.passed is False for each in checks) else 0


def _carry_out(
    design: "Design", data: list[Path], out: Path, args: argparse.Namespace, leave_if_told: Callable[[], None]
) -> tuple["StudyProgress", "StudyAudition | None", list["Check"]]:
    from rich.console import Console
    from rich.text import Text

    from voicebleed.cli.progress import progress_bar
    from voicebleed.study.report.audition import audition_lines
    from voicebleed.study.running.audition import audition
    from voicebleed.study.running.budget import weights
    from voicebleed.study.running.cluster import Cluster
    from voicebleed.study.running.decoding import Decoder
    from voicebleed.study.running.folder import StudyFolder
    from voicebleed.study.running.pace import Pace
    from voicebleed.study.running.runner import Decodes, run_study
    from voicebleed.study.running.servers import identities

    errors = Console(stderr=True)
    heard: StudyAudition | None = None
    checks: list[Check] = []
    with progress_bar(errors) as show, contextlib.ExitStack() as stack:
        hashes = identities(design, show)
        if memory := _budget(args):
            weights(list(hashes), memory)
        folder = StudyFolder.begin(out, design, hashes)
        local = Decoder(folder.hashes, args.width, args.gpu_layers, memory=memory, tell=show)
        decoder: Decodes = (
            stack.enter_context(contextlib.closing(Cluster(args.scheduler, local)))
            if args.scheduler
            else local
        )
        stack.enter_context(folder.locked())
        folder.keep_data(data)
        pace = Pace(design, args.width, args.gpu_layers, here=not args.scheduler)

        def follow(progress: "StudyProgress") -> None:
            leave_if_told()
            pace.follow(progress.timings)
            if args.audition and not progress.unsampled and design.protocol.CHECKS_EARLY:
                show(f"Making the check: {_stage(progress, len(folder.planned), None)}", None)
            elif args.audition:
                show(f"Auditioning, with {counted(progress.unsampled, 'baseline')} to take", None)
            else:
                show(_stage(progress, len(folder.planned), pace.seconds(progress.left)), progress.share)

        def hear(unsampled: dict[str, str]) -> bool:
            nonlocal heard
            if args.audition or folder.unfinished():
                heard = audition(folder, unsampled)
                if design.protocol.CHECKS_EARLY:
                    checks.extend(design.protocol.early_checks(folder, folder.finished()[0]))
            if not args.audition:
                for line in (*(audition_lines(heard, every_pair=False) if heard else ()), *map(str, checks)):
                    errors.print(Text(printable(line)), soft_wrap=True)
            return not args.audition

        return run_study(folder, decoder, follow, hear), heard, checks


def _stage(progress: "StudyProgress", planned: int, seconds_left: float | None) -> str:
    from voicebleed.study.running.estimate import in_words

    parts = [f"{progress.finished} of {planned} runs finished"]
    if progress.left_out:
        parts.append(f"{len(progress.left_out)} left out")
    if failed := progress.failures.keys() - progress.left_out:
        parts.append(f"{len(failed)} failed")
    if progress.unsampled:
        parts.append(f"{counted(progress.unsampled, 'baseline')} to take")
    if progress.unjudged:
        parts.append(f"{progress.unjudged} left to judge")
    if seconds_left:
        parts.append(f"about {in_words(seconds_left)} to go")
    return ", ".join(parts)
