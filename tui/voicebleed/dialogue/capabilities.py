"""What a run needs of its engines. What was asked for and can't be done is refused; a default is left out."""

from collections.abc import Iterable, Mapping

from msgspec.structs import asdict, replace

from voicebleed.llm.engine import Capability
from voicebleed.llm.registry import can
from voicebleed.record import commands as do
from voicebleed.record.errors import VoicebleedError
from voicebleed.record.events import Launch, ModelLoaded
from voicebleed.record.model_names import short_name
from voicebleed.record.settings import LoopGuard, Sampling, Speaker

_LEFT_OUT = {
    Capability.DRY: "the loop guard leaves it out of that model's turns",
    Capability.EXACT_PROMPTS: "none of its prompts is logged",
}


def require(capability: Capability, speakers: Iterable[Speaker], request: str) -> None:
    for speaker in speakers:
        if not can(speaker.model, capability):
            raise VoicebleedError(
                f"{request} needs {capability.value}, which the engine of {speaker.name}'s model, "
                f"{speaker.model}, does not offer. Leave that out, or choose another model."
            )


def check_launch(launch: Launch) -> None:
    if launch.raw:
        require(Capability.RAW, launch.speakers, "Raw mode")
    if launch.hidden_states:
        require(Capability.HIDDEN_STATES, launch.speakers, "A probe of internal states")
    for command in (do.SetLoopGuard(launch.loop_guard), *(step.command for step in launch.schedule)):
        check_command(command, launch.speakers)
        if isinstance(command, do.SetLoopGuard):
            check_guard(command.loop_guard, launch)


def check_guard(guard: LoopGuard, launch: Launch) -> None:
    if guard in ("question", "both") and launch.prompts and not launch.prompts.guard_questions:
        raise VoicebleedError(
            f"The loop guard asks questions, but {launch.prompts.file} has none and none are bundled for this "
            'language. Write the file as YAML, with lists under "baseline:" and "guard_questions:", or run with '
            "--loop-guard dry or off."
        )


def check_command(command: do.Command, speakers: Iterable[Speaker]) -> None:
    match command:
        case do.AskSurvey(name, title):
            asked = (speaker for speaker in speakers if speaker.name == name)
            require(Capability.OPTIONS, asked, f"The questionnaire “{title}”")
        case do.Declare(name):
            declaring = (speaker for speaker in speakers if speaker.name == name)
            require(Capability.HIDDEN_STATES, declaring, "A probe of internal states")
        case do.SetProposition(text) if text:
            require(Capability.OPTIONS, speakers, "A proposition")
        # "both" is what "on" means, and so is a default wherever it is met.
        case do.SetLoopGuard("dry"):
            require(Capability.DRY, speakers, 'The loop guard "dry"')


def check_sampling(launch: Launch, loaded: ModelLoaded) -> None:
    """Which settings a model takes is known only once it is loaded."""
    for speaker in (each for each in launch.speakers if each.model == loaded.model):
        check_settings(speaker.name, asdict(speaker.sampling), loaded)
        for command in (step.command for step in launch.schedule):
            if isinstance(command, do.ChangeSampling) and command.speaker == speaker.name:
                check_settings(speaker.name, command.changes, loaded)


def check_settings(name: str, settings: Mapping[str, float], loaded: ModelLoaded) -> None:
    for setting, default in asdict(Sampling()).items():
        if setting in loaded.left_out and settings.get(setting, default) != default:
            raise VoicebleedError(
                f"{name} is set to {setting} {settings[setting]:g}, but the server of {short_name(loaded.model)} "
                f"({loaded.device}) takes no {setting}. Leave that setting out, or choose another model."
            )


def usable_guard(guard: LoopGuard, speakers: Iterable[Speaker]) -> LoopGuard:
    """A log must not name DRY where nobody can use it."""
    if guard == "both" and not any(can(speaker.model, Capability.DRY) for speaker in speakers):
        return "question"
    return guard


def with_limits_noted(loaded: ModelLoaded) -> ModelLoaded:
    notes = (
        f"The engine of {short_name(loaded.model)} offers no {capability.value}, so {result}."
        for capability, result in _LEFT_OUT.items()
        if not can(loaded.model, capability)
    )
    return replace(loaded, notes=(*loaded.notes, *notes))
