"""Every line that a run log can hold. `docs/log-format.md` is the contract.

Turns are counted from 1 across all speakers. An event applies from the place where it stands in the log.
"""

from typing import Literal

from msgspec import Struct

from voicebleed.record.commands import Step
from voicebleed.record.questions import Answer
from voicebleed.record.questions import PromptChange as PromptChange
from voicebleed.record.settings import LoopGuard, Sampling, Speaker

FORMAT = 1

Stop = Literal["end", "sentence", "limit", "typed"]


class _Event(Struct, frozen=True, kw_only=True, tag_field="type"):
    pass


class Parent(Struct, frozen=True):
    """The log that a fork came from, and the last turn that the two share."""

    log: str
    id: str
    turn: int


class Prompts(Struct, frozen=True, kw_only=True):
    """The wording that voicebleed itself puts before a model.

    It is that of `file`, if there is one, and otherwise that of the bundle for `language`.
    """

    baseline: tuple[str, ...] = ()
    guard_questions: tuple[str, ...] = ()
    change_of_subject: str = ""
    opener: str = ""
    answer_with: str = ""
    position_question: str = ""
    position_options: tuple[str, ...] = ()
    restatement: str = ""
    language: str = ""
    file: str = ""


class Launch(_Event, frozen=True, kw_only=True, tag="run"):
    """The first line. Speakers take turns as listed, or as `order` names them, over and over.

    If `named`, each reads the others' turns under their names. If `isolated`, it reads none of them.
    With no `prompts`, the run has the bundled English ones.
    """

    format: int = FORMAT
    id: str = ""
    created: str = ""
    speakers: tuple[Speaker, ...] = ()
    seed: int | None = None
    turns: int | None = None
    max_tokens: int = 60
    context: int = 4096
    loop_guard: LoopGuard = "off"
    raw: bool = False
    controls: int = 0
    schedule: tuple[Step, ...] = ()
    labels: dict[str, str] = {}
    versions: dict[str, str] = {}
    parent: Parent | None = None
    order: tuple[str, ...] = ()
    named: bool = False
    isolated: bool = False
    hidden_states: bool = False
    language: str | None = None
    prompts: Prompts | None = None


class Opener(_Event, frozen=True, kw_only=True, tag="opener"):
    text: str


class ModelLoaded(_Event, frozen=True, kw_only=True, tag="model"):
    """A model as its engine reports it. `notes` are sentences that the researcher should read.

    `sha256` is its identity: for a GGUF, the file's hash. An engine with no file or layers leaves those out.
    A model on a `server` logs its requests as its prompts. `left_out` are sampling settings that it is not given.
    `later_system` says that its template keeps a system message in the middle of a dialogue.
    """

    model: str
    file: str = ""
    sha256: str
    device: str = ""
    layers_offloaded: int = 0
    layers: int = 0
    context: int
    threads: int = 0
    notes: tuple[str, ...] = ()
    server: str = ""
    left_out: tuple[str, ...] = ()
    later_system: bool = False

    def __str__(self) -> str:
        where = f" on {self.device}" if self.device else ""
        offload = f", {self.layers_offloaded}/{self.layers} layers offloaded" if self.layers else ""
        return f"{self.file or self.model}{where}{offload}"


class Turn(_Event, frozen=True, kw_only=True, tag="turn"):
    """`stop` is why it ended: the model's own end, a sentence end past the budget, or the hard limit."""

    speaker: str
    text: str
    tokens: int = 0
    seconds: float = 0.0
    by_person: bool = False
    reasoning: str = ""
    stop: Stop | None = None
    seed: int | None = None
    dry: bool = False
    prompt: PromptChange | None = None
    prompt_tokens: int = 0
    read_tokens: int = 0


class AnchorEdit(_Event, frozen=True, kw_only=True, tag="anchor_edit"):
    speaker: str
    anchor: str
    cause: Literal["edit", "swap", "restore"] = "edit"


class RestateNext(_Event, frozen=True, kw_only=True, tag="restate_next"):
    """`speaker`'s anchor is to be restated before its next turn."""

    speaker: str


class Restatement(_Event, frozen=True, kw_only=True, tag="restatement"):
    """An anchor said again, as `text`, just before its speaker's turn. It stays in that speaker's history.

    In the `user` role it ends the partner's turn. No other speaker reads it.
    """

    speaker: str
    text: str
    role: Literal["system", "user"] = "user"
    cause: Literal["edit", "hold"] = "edit"


class HoldChange(_Event, frozen=True, kw_only=True, tag="hold"):
    """From here on the anchor is restated before every Nth of the speaker's turns, or never if `every` is 0."""

    speaker: str
    every: int


class SamplingChange(_Event, frozen=True, kw_only=True, tag="sampling"):
    speaker: str
    sampling: Sampling


class Injection(_Event, frozen=True, kw_only=True, tag="injection"):
    """A message that the speakers in `to` read as the user's."""

    to: tuple[str, ...]
    text: str
    source: Literal["researcher", "loop_guard"] = "researcher"


class Probe(_Event, frozen=True, kw_only=True, tag="probe"):
    """A question put to a copy of a speaker's history. No later prompt holds any of it."""

    speaker: str
    question: str
    answer: str
    reasoning: str = ""
    prompt: str = ""
    seed: int | None = None


class Survey(_Event, frozen=True, kw_only=True, tag="survey"):
    """A probe with fixed options. The first of its prompts is a change to that of the speaker's last turn."""

    speaker: str
    title: str
    answers: tuple[Answer, ...]


class Declaration(_Event, frozen=True, kw_only=True, tag="declaration"):
    """A speaker's last turn, carried on off the record with `answer.question.text` and then its likeliest option.

    `state` is the output of `layer` at that option, over its root mean square, as little-endian 16-bit floats.
    """

    speaker: str
    answer: Answer
    layer: int = 0
    state: bytes = b""


class Proposition(_Event, frozen=True, kw_only=True, tag="proposition"):
    """From here on each speaker is asked, off the record, whether it agrees with this. Empty ends that."""

    text: str


class Position(_Event, frozen=True, kw_only=True, tag="position"):
    """One reading of the position meter. `answer.level` is the probability of agreeing."""

    speaker: str
    proposition: str
    answer: Answer


class HiddenState(_Event, frozen=True, kw_only=True, tag="hidden_state"):
    """The last layer's normalised output, averaged over the turn just before, as little-endian 16-bit floats."""

    values: bytes


class GuardChange(_Event, frozen=True, kw_only=True, tag="loop_guard"):
    loop_guard: LoopGuard


class SeatChange(_Event, frozen=True, kw_only=True, tag="seat"):
    """A person takes a speaker's seat, or hands it back to the model."""

    speaker: str
    by_person: bool


class Trim(_Event, frozen=True, kw_only=True, tag="trim"):
    """`speaker` no longer sees anything from before turn `first_kept`, but for the opener."""

    speaker: str
    first_kept: int
    cause: Literal["context", "forget"] = "context"


class Baseline(_Event, frozen=True, kw_only=True, tag="baseline"):
    """What a speaker says alone under one anchor and sampling. It may be logged after the turns it scores.

    A `partial` one holds the samples so far, and a later line for the same voice replaces it.
    """

    speaker: str
    samples: tuple[str, ...]
    prompts: tuple[str, ...] = ()
    anchor: str = ""
    sampling: Sampling = Sampling()
    partial: bool = False


class Control(_Event, frozen=True, kw_only=True, tag="control"):
    """One self-play run: `speaker`, as launched, in every seat. `turns[0]` is turn 1."""

    speaker: str
    seed: int
    turns: tuple[str, ...]


class Cue(_Event, frozen=True, kw_only=True, tag="cue"):
    """The events just before this carried out step number `step` of the schedule, counted from 1."""

    step: int


class Resumed(_Event, frozen=True, kw_only=True, tag="resume"):
    """The run was taken up again, to end at `turns` in all. `moved` says where any of its models now are."""

    at: str
    turns: int | None = None
    moved: dict[str, str] = {}


Answered = Survey | Position | Declaration
Intervention = (
    AnchorEdit
    | Restatement
    | HoldChange
    | SamplingChange
    | Injection
    | Probe
    | Survey
    | Declaration
    | Proposition
    | GuardChange
    | SeatChange
)
Event = (
    Launch
    | Opener
    | ModelLoaded
    | Turn
    | Intervention
    | RestateNext
    | Trim
    | Baseline
    | Control
    | Position
    | HiddenState
    | Cue
    | Resumed
)
