"""What every stored file has in common: a format number, which is read before anything else in it."""

import msgspec

from voicebleed.record.errors import VoicebleedError


class _Versioned(msgspec.Struct):
    format: int | None = None


def refuse_newer(data: bytes | str, subject: object, kind: str, ours: int) -> None:
    """A newer file may have any shape, so this comes first, lest it be called damaged. Bad JSON raises as usual."""
    if (found := msgspec.json.decode(data, type=_Versioned).format or 0) > ours:
        raise VoicebleedError(
            f"{subject} has {kind} format {found}, and this voicebleed reads up to format {ours}. "
            "Upgrade voicebleed."
        )
