"""Where bundled files, caches and new logs are kept."""

import os
from pathlib import Path

import platformdirs

_PACKAGE = Path(__file__).resolve().parents[1]


def bundled(name: str) -> Path:
    """A file or folder that ships with voicebleed.

    A wheel carries all of them under `data/`; a checkout keeps personas and models at its top.
    """
    packaged = _PACKAGE / "data" / name
    return packaged if packaged.exists() else _PACKAGE.parents[1] / name


def cache_folder() -> Path:
    """Converted models, baselines and control runs: everything here can be made again."""
    chosen = os.environ.get("VOICEBLEED_CACHE")
    return Path(chosen).expanduser() if chosen else platformdirs.user_cache_path("voicebleed")


def runs_folder() -> Path:
    return Path(os.environ.get("VOICEBLEED_RUNS") or "runs").expanduser()
