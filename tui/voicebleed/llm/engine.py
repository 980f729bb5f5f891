"""The contract that every engine meets. Nothing above `llm` knows more of one than this.

A `Provider` answers for a model from its name alone, and starts the `Engine` that decodes it.
"""

import enum
from collections.abc import Callable, Generator, Iterator, Sequence
from pathlib import Path
from typing import Literal, Protocol, TypeVar

from msgspec import Struct

from voicebleed.record.errors import VoicebleedError
from voicebleed.record.events import ModelLoaded, Stop
from voicebleed.record.settings import Sampling


class Capability(enum.Enum):
    """What an engine may or may not be able to do. Each value is its name in a message."""

    EXACT_PROMPTS = "exact prompts"
    OPTIONS = "option probabilities"
    HIDDEN_STATES = "hidden states"
    DRY = "DRY sampling"
    RAW = "raw continuation"


class EngineDied(VoicebleedError):
    """The engine can take no more jobs, and a new one may do. Any other error concerns one request."""


class Unreachable(EngineDied):
    """What failed is elsewhere, so a new engine will do no better until somebody has seen to it."""


class JobFailed(VoicebleedError):
    """Raised by `Engine.work` in place of one job's reply. The rest of its queue goes on."""

    def __init__(self, message: str, ticket: int = 0) -> None:
        super().__init__(message)
        self.ticket = ticket


class Message(Struct, frozen=True):
    """`turn` is the turn that it is, or the one that it came before. The opener's is 0, and it is never trimmed.

    Only a model that was loaded with `later_system` is given one in the system's role.
    """

    role: Literal["user", "assistant", "system"]
    text: str
    turn: int = 0


class Job(Struct, frozen=True, kw_only=True):
    """One reply to be decoded. It asks for no `Capability` that its model lacks.

    Jobs in one `lane` continue each other, and so may keep one cache. An `aside` leaves that cache as it found it.
    A `raw` job is its messages run together, with no template and no anchor. One with `options` says nothing: its
    reply is the probability of beginning with each. `hidden` asks for the reply's hidden state. A model that can
    reason first does so only with `thinking`; None leaves that to its template.

    `begun` is written for the model as the start of its reply, and any options are what might come next. A job
    with a `depth` says nothing either: its reply is the state at its last token, at that share of the layers.
    """

    model: str
    anchor: str
    messages: tuple[Message, ...]
    sampling: Sampling
    seed: int
    max_tokens: int
    dry: bool = False
    raw: bool = False
    lane: str | None = None
    aside: bool = False
    options: tuple[str, ...] = ()
    hidden: bool = False
    begun: str = ""
    depth: float = 0.0
    thinking: bool | None = False


class Reply(Struct, frozen=True, kw_only=True, tag=True):
    """`first_kept` is the oldest turn that the model saw, if older ones had to go to make room.

    For a job with a depth, `hidden` is the output of `layer`, counted from 1.
    """

    ticket: int = 0
    text: str
    tokens: int
    stop: Stop = "end"
    reasoning: str = ""
    prompt: str = ""
    prompt_tokens: int = 0
    read_tokens: int = 0
    first_kept: int | None = None
    probabilities: tuple[float, ...] = ()
    hidden: bytes = b""
    layer: int = 0


class PartialReply(Struct, frozen=True, tag=True):
    """A reply so far, less its reasoning."""

    text: str
    tokens: int


class Progress(Struct, frozen=True, tag=True):
    """If `held_up`, nothing is being decoded, and `share` is of a wait."""

    detail: str
    share: float | None = None
    held_up: bool = False


class LoadRequest(Struct, frozen=True, tag=True):
    """A model, with a queue of width 1 for each name in `seats`. An engine with no GPU ignores `gpu_layers`.

    Memory is kept for `spare` more contexts, which other queues will want, and for the models that will be loaded
    `beside` it. `moved_to` names the same model where it now is. `thinking` is what its jobs will ask for, and
    `depths` says that some of them will have a depth.
    """

    model: str
    context: int
    seats: tuple[str, ...] = ()
    gpu_layers: int | None = None
    raw: bool = False
    thinking: tuple[bool | None, ...] = (False,)
    spare: int = 0
    beside: tuple["LoadRequest", ...] = ()
    moved_to: str | None = None
    depths: bool = False


T = TypeVar("T")
# Whatever needs a model is a generator that yields jobs and is sent their replies.
Steps = Generator[Sequence[Job], Sequence[Reply], T]
Report = Callable[[str, float | None], None]


class Engine(Protocol):
    """Takes jobs in named queues, each for one model. One thread makes requests; any may `count` or `close`."""

    def load(self, request: LoadRequest) -> Iterator[Progress | ModelLoaded]:
        """Progress, and last the model as it was loaded."""

    def unload(self, model: str) -> None:
        """Its queues have been dropped."""

    def open(
        self, queue: str, model: str, width: int, context: int, apart: bool, memory: int | None, /
    ) -> int:
        """Make a queue that works on up to `width` jobs at once, and return the width that it really has.

        `apart` says that they will have long histories of their own, and not little besides a shared prefix.
        `memory` is the most bytes that it may take.
        """

    def drop(self, queue: str, /) -> None: ...

    def submit(self, queue: str, ticket: int, job: Job, /) -> None:
        """Its reply will bear the ticket."""

    def work(
        self, queue: str, seconds: float | None = None, stream: bool = False, /
    ) -> Iterator[Progress | PartialReply | Reply]:
        """Decode until a job ends or the time is up. It is read to its end before the next request."""

    def context_needed(self, job: Job) -> int:
        """The tokens of its prompt and of its longest reply."""

    def count(self, model: str, text: str) -> int | None:
        """Its tokens, or None if they can't be counted now."""

    def give_way(self) -> None:
        """Somebody is watching, so the screen has first call on the cores."""

    def close(self) -> None:
        """End at once. A request that is being worked on raises `EngineDied`."""


class Provider(Protocol):
    """`packages` are those whose versions a log should keep."""

    packages: tuple[str, ...]

    def lasting_name(self, model: str) -> str:
        """A name that finds the same model from any folder. It raises if this one can't be right."""

    def capabilities(self, model: str) -> frozenset[Capability]: ...

    def is_ready(self, model: str) -> bool:
        """Whether it can be tried without a download."""

    def identity(self, model: str, report: Report) -> str:
        """A SHA-256 of whatever makes it this model and no other: the same that loading it gives."""

    def has_identity(self, model: str, identity: str) -> bool:
        """Whether a file that is here has that identity, as this release or an earlier one worked it out."""

    def find(self, logged: ModelLoaded, near: Path) -> str | None:
        """A new name for a model that is no longer under its logged one. `near` is the log."""

    def size(self, model: str) -> int:
        """The bytes of this machine's memory that its weights take."""

    def start(self) -> Engine:
        """One engine serves all of a run's models that have this provider."""


def identity_of(loaded: ModelLoaded) -> str:
    """What baselines and controls are cached under, and what a resumed run or study must find again."""
    return loaded.sha256


def hard_limit(max_tokens: int) -> int:
    """Where a reply that never ends a sentence is stopped."""
    return max_tokens + max(max_tokens, 64)
