"""The model process: requests on stdin, answers on stdout. It ends as soon as its parent lets go of stdin."""

import inspect
import os
import sys
import threading
import time
from dataclasses import replace
from pathlib import Path
from queue import SimpleQueue
from typing import Any

import msgspec
import psutil

from voicebleed.llm.engine import Job, LoadRequest, Progress
from voicebleed.llm.llama import backend
from voicebleed.llm.llama.batcher import Batcher
from voicebleed.llm.llama.context import Context
from voicebleed.llm.llama.engine import Counted, Done, Rejected, Response
from voicebleed.llm.llama.memory import Demand, Placement, in_words, plan, widest
from voicebleed.llm.llama.model import DoesNotFit, Model, footprint_of
from voicebleed.llm.llama.prompt import context_needed
from voicebleed.llm.models.catalog import find_source
from voicebleed.llm.models.fetch import fetch, sha256
from voicebleed.record.errors import VoicebleedError
from voicebleed.record.events import ModelLoaded

_GLIMPSE_SECONDS = 0.1
_SHARE_OF_FREE_MEMORY = 0.6


class Server:
    """Does the work of each method of `Engine`, under the same name and with the same arguments."""

    def __init__(self) -> None:
        # Native code prints to stdout when it likes, so answers go out on a descriptor that it doesn't know.
        self._answers = os.fdopen(os.dup(1), "wb")
        os.dup2(2, 1)
        self._lock = threading.Lock()
        self._requests: SimpleQueue[tuple[str, list[Any]]] = SimpleQueue()
        self._models: dict[str, Model] = {}
        self._placements: dict[Model, Placement] = {}
        self._queues: dict[str, Batcher] = {}
        # The model of each queue that is no seat's.
        self._batches: dict[str, Model] = {}

    def serve(self) -> None:
        threading.Thread(target=self._listen, daemon=True).start()
        while True:
            try:
                self._send(Done(self._call(*self._requests.get())))
            except VoicebleedError as error:
                self._send(Rejected(str(error)))

    def _listen(self) -> None:
        try:
            for line in sys.stdin.buffer:
                method, arguments = msgspec.json.decode(line)
                if method == "count":
                    self._send(Counted(self.count(*arguments)))
                else:
                    self._requests.put((method, arguments))
        finally:
            os._exit(0)

    def _send(self, answer: Response) -> None:
        with self._lock:
            self._answers.write(msgspec.json.encode(answer) + b"\n")
            self._answers.flush()

    def _call(self, name: str, arguments: list[Any]) -> Any:
        """JSON has no types of ours, so each argument is made what the method's signature says that it is."""
        method = getattr(self, name)
        kinds = (parameter.annotation for parameter in inspect.signature(method).parameters.values())
        return method(*map(msgspec.convert, arguments, kinds))

    def count(self, name: str, text: str) -> int | None:
        model = self._models.get(name)
        return len(model.vocabulary.text_tokens(text)) if model else None

    def context_needed(self, job: Job) -> int:
        return context_needed(self._models[job.model], job)

    def unload(self, name: str) -> None:
        if (model := self._models.pop(name)) not in self._models.values():
            del self._placements[model]
            model.close()

    def drop(self, queue: str) -> None:
        self._batches.pop(queue, None)
        self._queues.pop(queue).context.close()

    def submit(self, queue: str, ticket: int, job: Job) -> None:
        self._queues[queue].submit(ticket, job)

    def load(self, request: LoadRequest) -> ModelLoaded:
        path = self._fetch(request)
        notes = []
        if model := self._loaded_from(path):
            self._seat(model, request)
        else:
            model = self._load_what_fits(path, request)
            if backend.gpus() and model.layers_offloaded < self._placements[model].demand.wanted:
                notes.append(
                    f"{path.name} does not fit on the GPU with its caches, so {model.layers_offloaded} of its "
                    f"{model.layers} layers are there and the CPU runs the rest, more slowly. A lower --context "
                    "or a smaller quantisation leaves more room."
                )
            elif request.gpu_layers and not backend.gpus():
                notes.append("No layers are offloaded: llama.cpp sees no GPU. `voicebleed doctor` says why.")
        if model.trained_context < request.context:
            notes.append(
                f"The context is {model.trained_context:,} tokens, which is all that {path.name} was trained on."
            )
        self._models[request.model] = model
        return ModelLoaded(
            model=request.model,
            file=path.name,
            sha256=sha256(path),
            device=model.device,
            layers_offloaded=model.layers_offloaded,
            layers=model.layers,
            context=min(request.context, model.trained_context),
            threads=backend.threads(),
            notes=(*notes, *([] if request.raw else model.template.notes(request.thinking))),
            later_system=not request.raw and model.template.keeps_later_system(request.thinking),
        )

    def _fetch(self, request: LoadRequest) -> Path:
        source = find_source(request.moved_to or request.model)
        return fetch(source, lambda *progress: self._send(Progress(*progress)))

    def _loaded_from(self, path: Path) -> Model | None:
        """Two names for one file are one model."""
        return next((each for each in self._models.values() if each.path.samefile(path)), None)

    def _load_what_fits(self, path: Path, request: LoadRequest) -> Model:
        """By the plan. Its sizes are estimates, so a refusal is answered with an eighth fewer layers."""
        own, *others = demands = self._demands(path, request)
        while True:
            placement, *_ = plan(_free(), [own, *others], self._yet_to_open())
            # Against all of it, since a Mac frees memory that it does not count as available.
            if placement.offloaded and placement.main_memory > (total := psutil.virtual_memory().total):
                raise DoesNotFit(
                    f"With {placement.offloaded} layers on the GPU, {path.name} needs "
                    f"{in_words(placement.main_memory)} of main memory, and this machine has {in_words(total)}. "
                    "Choose a smaller model or quantisation."
                )
            try:
                model = self._load_and_seat(path, request, placement)
            except DoesNotFit:
                if not placement.offloaded:
                    raise
                own = replace(own, most_layers=placement.offloaded * 7 // 8)
            else:
                self._placements[model] = replace(placement, demand=demands[0])
                return model

    def _demands(self, path: Path, request: LoadRequest) -> list[Demand]:
        """Of this model, and then of each that will share the GPU with it."""
        sharing = {path.resolve(): [request]}
        for other in request.beside if backend.gpus() else ():
            if not self._loaded_from(file := self._fetch(other)):
                sharing.setdefault(file.resolve(), []).append(other)
        demands, shared = [], any(gpu.shares_main_memory for gpu in backend.gpus())
        for requests in sharing.values():
            footprint = footprint_of(self._fetch(requests[0]))
            length = min(request.context, footprint.trained_context)
            seats, spare = sum(len(each.seats) for each in requests), sum(each.spare for each in requests)
            demands.append(Demand(footprint, length, seats, spare, request.gpu_layers, shared))
        return demands

    def _yet_to_open(self, but: Model | None = None) -> list[Placement]:
        opened = (but, *self._batches.values())
        return [placement for model, placement in self._placements.items() if model not in opened]

    def _load_and_seat(self, path: Path, request: LoadRequest, placement: Placement) -> Model:
        def report(share: float) -> None:
            self._send(Progress(f"Loading {path.name}", share))

        model = Model(path, placement.offloaded, report, placement.split)
        try:
            self._seat(model, request)
        except DoesNotFit:
            model.close()
            raise
        return model

    def _seat(self, model: Model, request: LoadRequest) -> None:
        model.tapped |= request.depths
        contexts: list[Context] = []
        try:
            for _ in request.seats:
                contexts.append(Context(model, 1, min(request.context, model.trained_context)))
        except DoesNotFit:
            for context in contexts:
                context.close()
            raise
        self._queues.update(zip(request.seats, map(Batcher, contexts), strict=True))

    def open(self, queue: str, name: str, width: int, context: int, apart: bool, memory: int | None) -> int:
        model = self._models[name]
        length = min(context, model.trained_context)
        each = model.cache_bytes(1, length) + model.footprint.checkpoints(1)
        if memory is not None and each > memory:
            raise DoesNotFit(
                f"A context of {length:,} tokens for {model.path.name} needs {in_words(each)}, and the budget "
                f"leaves it {in_words(memory)}. Raise --memory, or lower the study's context."
            )
        host = int(backend.free_memory(on_gpu=False) * _SHARE_OF_FREE_MEMORY)
        most = min(width, memory // each) if memory and each else width
        width = widest(_free(), host, self._placements[model], most, length, self._yet_to_open(model))
        while True:
            try:
                self._queues[queue] = Batcher(Context(model, width, length, apart))
                self._batches[queue] = model
                return width
            except DoesNotFit:
                if width == 1:
                    raise
                width //= 2

    def work(self, queue: str, seconds: float | None, stream: bool) -> None:
        batcher, started, glimpsed = self._queues[queue], time.monotonic(), 0.0
        while batcher.busy:
            replies = batcher.step()
            for reply in replies:
                self._send(reply)
            now = time.monotonic()
            if replies or (seconds is not None and now - started >= seconds):
                return
            if stream and now - glimpsed >= _GLIMPSE_SECONDS:
                self._send(batcher.glimpse())
                glimpsed = now


def _free() -> list[int]:
    return [gpu.free for gpu in backend.gpus()]


if __name__ == "__main__":
    Server().serve()
