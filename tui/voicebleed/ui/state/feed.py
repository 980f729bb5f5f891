"""A live run's updates, gathered on a thread and handed over a frame at a time."""

import itertools
import threading
from collections import deque

from voicebleed.dialogue.live import LiveRun
from voicebleed.dialogue.updates import Update
from voicebleed.record.run import Run


class Feed:
    """The run never waits for the screen: it appends here, and the screen takes what has come.

    `run` is the screen's own copy of what was already in the log.
    """

    def __init__(self, live: LiveRun) -> None:
        self.error: Exception | None = None
        self.run = Run(live.run.events)
        self._live, self._known = live, len(self.run.events)
        self._updates: deque[Update] = deque()

    def start(self) -> None:
        # A daemon, so that quitting never waits for a download.
        threading.Thread(target=self._gather, name="dialogue", daemon=True).start()

    def take(self) -> list[Update]:
        return [self._updates.popleft() for _ in range(len(self._updates))]

    def _gather(self) -> None:
        try:
            for update in itertools.islice(self._live.updates(), self._known, None):
                self._updates.append(update)
        except Exception as error:
            self.error = error
