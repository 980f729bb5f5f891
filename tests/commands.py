"""The installed commands, run as a user runs them."""

import json
import os
import subprocess
import sys
from pathlib import Path

VOICEBLEED = str(Path(sys.executable).with_name("voicebleed"))
PAIR = ("--a", "persona_thick.yaml", "--b", "persona_thin.yaml")


def voicebleed(*arguments, cwd=None, **environment):
    command = [VOICEBLEED, *map(str, arguments)]
    env = {**os.environ, **{name: str(value) for name, value in environment.items()}}
    return subprocess.run(command, capture_output=True, text=True, cwd=cwd, env=env, timeout=600)


def lines_of(log, kind):
    """The whole lines of one type, read with no help from voicebleed."""
    whole = Path(log).read_bytes().split(b"\n")[:-1] if Path(log).exists() else []
    return [line for line in map(json.loads, whole) if line["type"] == kind]
