"""Moved: import these from voicebleed.record.commands."""

from voicebleed.record.commands import *  # noqa: F403
