"""`voicebleed fork`: a new log that shares another's first turns."""

import argparse
from pathlib import Path
from typing import Any

from voicebleed.dialogue.fork import fork


def add_parser(subparsers: Any) -> None:
    parser = subparsers.add_parser(
        "fork",
        help="branch a log after a turn",
        description="Copy a log up to the end of a turn and print the new log's path. Carry it on with --resume.",
    )
    parser.add_argument("log", type=Path, metavar="LOG")
    parser.add_argument(
        "--after", type=int, required=True, metavar="N", help="the last turn that the two share"
    )
    parser.add_argument(
        "--seed", type=int, metavar="N", help="a new seed for the turns to come (the parent's)"
    )
    parser.add_argument("--out", type=Path, metavar="LOG", help="where to write it (a new file in runs/)")
    parser.set_defaults(handler=run)


def run(args: argparse.Namespace) -> int:
    print(fork(args.log, args.after, args.out, args.seed))
    return 0
