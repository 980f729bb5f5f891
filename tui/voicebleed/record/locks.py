"""Keeping two processes out of one file."""

import fcntl


def lock(descriptor: int, wait: bool = False) -> bool:
    """Lock an open file or folder until it is closed. False if another process has it."""
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX if wait else fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    except OSError:
        pass  # Some network file systems have no locks, and work there is still worth having.
    return True
