"""The real turn loop over a model that says what it is told."""

import random
import threading

import numpy as np

from voicebleed.dialogue.launch import RunOptions, start
from voicebleed.llm.engine import EngineDied, PartialReply, Progress, Reply
from voicebleed.record.events import ModelLoaded

_WORDS = (  # noqa: SIM905
    "the a of and but I you we it that not very really perhaps so well just harbour kettle letter garden window "
    "morning road bread stone river lamp coat walks keeps finds mends carries remembers old quiet cold bright"
).split()


def babble(job):
    """Three sentences that depend on the job's seed and anchor alone."""
    chance = random.Random(f"{job.seed} {job.anchor}")
    mark, length = (".", 5) if len(job.anchor) > 100 else ("!", 11)
    return " ".join(" ".join(chance.choices(_WORDS, k=length)).capitalize() + mark for _ in range(3))


class ScriptedEngine:
    """`replies` are the live turns in order, and then it babbles; or a function from any job to its text.

    A job with options gets the probabilities that the function gives, or else some that depend on its messages.

    Clear `gate` to hold a live turn half spoken. `close` is what a killed model process looks like.
    """

    def __init__(self, replies=None):
        self.jobs = []
        self.unloaded = []
        self.gate = threading.Event()
        self.gate.set()
        self._replies = replies if callable(replies) else iter(replies or ())
        self._queues = {}
        self._closed = False

    def load(self, request):
        self._queues.update({seat: [] for seat in request.seats})
        yield Progress("Loading scripted.gguf", 0.5)
        yield ModelLoaded(
            model=request.model,
            file="scripted.gguf",
            sha256="0" * 64,
            device="CPU",
            layers_offloaded=0,
            layers=31,
            context=request.context,
            threads=2,
        )

    def unload(self, model):
        self.unloaded.append(model)

    def open(self, queue, model, width, context, apart, memory=None):
        self._queues[queue] = []
        return width

    def drop(self, queue):
        del self._queues[queue]

    def submit(self, queue, ticket, job):
        self.jobs.append(job)
        self._queues[queue].append((ticket, job))

    def work(self, queue, seconds=None, stream=False):
        ticket, job = self._queues[queue].pop(0)
        text, probabilities = "", ()
        if job.depth:
            pass
        elif job.options:
            chance = random.Random(str(job.messages) + job.begun)
            given = self._replies(job) if callable(self._replies) else None
            probabilities = (
                given
                if isinstance(given, tuple)
                else tuple(chance.random() / len(job.options) for _ in job.options)
            )
        elif callable(self._replies):
            text = self._replies(job)
        else:
            text = next(self._replies, babble(job)) if stream else babble(job)
        if stream:
            yield PartialReply(text[: len(text) // 2], 1)
            self.gate.wait()
        if self._closed:
            raise EngineDied("The model process was killed.")
        prompt = "".join(
            [f"system: {job.anchor}\n", *(f"{each.role}: {each.text}\n" for each in job.messages), job.begun]
        )
        tokens = len(prompt.split())
        yield Reply(
            ticket=ticket,
            text=text,
            tokens=len(text.split()),
            prompt=prompt,
            prompt_tokens=tokens,
            probabilities=probabilities,
            hidden=np.random.default_rng(job.seed).normal(size=8).astype("<f2").tobytes()
            if job.hidden or job.depth
            else b"",
            layer=int(job.depth * 30),
        )

    def context_needed(self, job):
        return (
            len(job.anchor.split())
            + sum(len(each.text.split()) for each in job.messages)
            + 2 * job.max_tokens
        )

    def count(self, model, text):
        return len(text.split())

    def give_way(self):
        pass

    def close(self):
        self._closed = True
        self.gate.set()


def scripted_run(tmp_path, replies=None, **options):
    """A `LiveRun` whose `engines` list holds each `ScriptedEngine` that it has used or will use first."""
    replies = replies if callable(replies) else iter(replies or ())
    engines, unused = [ScriptedEngine(replies)], [True]

    def make_engine():
        if not (unused and unused.pop()):
            engines.append(ScriptedEngine(replies))
        return engines[-1]

    defaults = {"a": "persona_thick.yaml", "b": "persona_thin.yaml", "seed": 1, "out": tmp_path / "run.jsonl"}
    live = start(RunOptions(**{**defaults, **options}), make_engine)
    live.engines = engines
    return live
