"""Many `Steps` at once, their jobs decoded as sequences of one batch for each model."""

import bisect
import itertools
from collections import deque
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from msgspec.structs import replace

from voicebleed.dialogue.dialogue import Steps
from voicebleed.llm.engine import Engine, EngineDied
from voicebleed.llm.wire import Job, Reply
from voicebleed.record.errors import VoicebleedError

_batches = itertools.count()


@dataclass
class _Task:
    steps: Steps[None]
    berth: int
    lanes: dict[str, dict[str, int]] = field(default_factory=dict)
    replies: dict[int, Reply | None] = field(default_factory=dict)


class Batch:
    """`lanes` is how many caches a task keeps in each model. Only as many tasks run as memory has room for.

    Dialogues are `apart`, and the samples of a baseline are not.
    """

    def __init__(
        self, engine: Engine, models: Iterable[str], tasks: int, lanes: int, context: int, apart: bool
    ) -> None:
        self._engine = engine
        number = next(_batches)
        self._pools = {model: f"batch {number} of {model}" for model in models}
        widths = [
            engine.open(pool, model, tasks * lanes, context, apart) for model, pool in self._pools.items()
        ]
        self.width = max(1, min(widths) // lanes)
        self.replies = 0
        self._in_hand = ""
        self._free = list(range(self.width))
        self._queue: deque[Steps[None]] = deque()
        self._tickets = itertools.count(1)
        self._owners: dict[int, tuple[_Task, str]] = {}

    @property
    def busy(self) -> bool:
        return bool(self._queue or self._owners)

    def add(self, steps: Steps[None]) -> None:
        self._queue.append(steps)

    def work(self, seconds: float | None = None) -> None:
        """Decode until some job ends or the time is up."""
        while self._queue and self._free:
            self._advance(_Task(self._queue.popleft(), self._free.pop(0)), None)
        pools = [pool for _, pool in self._owners.values()]
        if not pools:
            return
        # One pool's replies are another's next jobs, so seeing each through keeps the batches wide.
        if self._in_hand not in pools:
            self._in_hand = max(pools, key=pools.count)
        for answer in list(self._engine.work(self._in_hand, seconds)):
            if isinstance(answer, Reply):
                self.replies += 1
                task, _ = self._owners.pop(answer.ticket)
                task.replies[answer.ticket] = answer
                replies = [reply for reply in task.replies.values() if reply]
                if len(replies) == len(task.replies):
                    self._advance(task, replies)

    def close(self) -> None:
        for pool in self._pools.values():
            self._engine.drop(pool)

    def _advance(self, task: _Task, replies: Sequence[Reply] | None) -> None:
        try:
            jobs = next(task.steps) if replies is None else task.steps.send(replies)
            while True:
                try:
                    return self._submit(task, jobs)
                except EngineDied:
                    raise
                except VoicebleedError as error:
                    jobs = task.steps.throw(error)
        except StopIteration:
            bisect.insort(self._free, task.berth)

    def _submit(self, task: _Task, jobs: Sequence[Job]) -> None:
        task.replies = {}
        for job in jobs:
            ticket, pool = next(self._tickets), self._pools[job.model]
            # A new task takes over the lanes of the one whose berth it has, and so never evicts a running one's.
            lanes = task.lanes.setdefault(pool, {})
            lane = job.lane and f"{task.berth}/{lanes.setdefault(job.lane, len(lanes))}"
            self._engine.submit(pool, ticket, replace(job, lane=lane))
            task.replies[ticket] = None
            self._owners[ticket] = (task, pool)
