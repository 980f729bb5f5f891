"""Seeds for the parts of a run."""

import secrets

from voicebleed.record.cache import fingerprint

# llama.cpp takes 32 bits, and reads the highest value as "draw one".
_RANGE = 1 << 31


def draw_seed() -> int:
    return secrets.randbelow(1_000_000)


def derive_seed(*parts: int | str | None) -> int:
    """A seed that depends on these parts alone, so that a probe, a fork or a resume shifts no later one."""
    return int(fingerprint(parts), 16) % _RANGE
