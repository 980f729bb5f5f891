"""The studies that come with voicebleed. `--help` lists them, so this imports nothing slow."""

from pathlib import Path

from voicebleed.record.paths import bundled

# Raise a study's when its design changes, so that folders begun before then carry on under their own.
_EDITIONS = {"agreement": 2, "group": 2, "mirroring": 2, "personality": 2}


def edition_of(path: Path) -> int:
    return _EDITIONS.get(path.stem, 1) if path in bundled_studies().values() else 1


def bundled_studies() -> dict[str, Path]:
    return {path.stem: path for path in sorted(bundled("studies").glob("*.yaml"))}
