"""The one error that users see."""


class VoicebleedError(Exception):
    """Says what is wrong, where, and what to do. It is shown as it is, with no traceback."""
