"""Contenders that take the machine in turn, a second at a time.

A machine's speed drifts by more than the margins being measured. Sliced this finely, every contender meets the
same drift, and each is timed only while it runs.
"""

import signal
import time
from contextlib import contextmanager, suppress

import psutil

from tests.commands import lines_of

SLICE_SECONDS = 1.0


class Contender:
    """A process that has `turns` more to append to `log`. Its clock starts now, so it is held until the race.

    `attend` waits for so many seconds, doing whatever the process needs meanwhile.
    """

    def __init__(self, pid, log, turns, attend=time.sleep):
        self._log, self._attend = log, attend
        self._processes = [psutil.Process(pid), *psutil.Process(pid).children()]
        self._signal(signal.SIGSTOP)
        self._uncounted, self.seconds = len(self.turns), 0.0
        self._last_turn = self._uncounted + turns

    @property
    def turns(self):
        return lines_of(self._log, "turn")

    @property
    def tokens(self):
        return sum(turn["tokens"] for turn in self.turns[self._uncounted :])

    def run_slice(self):
        """Whether it has more to do."""
        assert self._processes[0].status() != psutil.STATUS_ZOMBIE, f"{self._log.stem} ended early."
        began = time.time()
        self._signal(signal.SIGCONT)
        self._attend(SLICE_SECONDS)
        self._signal(signal.SIGSTOP)
        ended, finished = time.time(), len(self.turns) >= self._last_turn
        self.seconds += (self._log.stat().st_mtime if finished else ended) - began
        return not finished

    def release(self):
        self._signal(signal.SIGCONT)

    def _signal(self, number):
        for process in self._processes:
            with suppress(psutil.NoSuchProcess):
                process.send_signal(number)


def race(contenders):
    running = contenders = list(contenders)
    while running:
        running = [each for each in running if each.run_slice()]
    for each in contenders:
        each.release()


@contextmanager
def unaware_of_being_held():
    """For processes started inside. Textual takes SIGCONT for a return from the shell, and starts afresh."""
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGCONT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)
