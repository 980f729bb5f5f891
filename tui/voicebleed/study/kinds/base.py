"""What a kind of study must say, and what it may."""

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass
from importlib import import_module
from itertools import combinations
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Self, cast

from msgspec import Meta, Struct, field
from msgspec.structs import asdict, fields

from voicebleed.dialogue.prompts import ENGLISH
from voicebleed.llm.models.catalog import default_model
from voicebleed.llm.registry import lasting_name
from voicebleed.record.events import Launch, Prompts
from voicebleed.record.model_names import distinct_names, short_name
from voicebleed.record.prose import counted
from voicebleed.record.questions import Question
from voicebleed.record.run import Run
from voicebleed.record.settings import Sampling
from voicebleed.study.design.keys import Levels, StudyKeys, keys_from
from voicebleed.study.design.planned import Plan, Planned
from voicebleed.study.report.results import DEFAULT_MARGIN, Check, Drawing, Findings, Results, Row
from voicebleed.study.running.units import Sample, sample_of

if TYPE_CHECKING:
    from voicebleed.measures.scores import Scores
    from voicebleed.study.running.folder import StudyFolder

PILOT_REPEATS = 2


@dataclass(frozen=True)
class Overrides:
    """What the command line asks for. `shrink` is for the pilot of a file that does not describe its own.

    `opener` is the default one in the study's language, and is empty if there is none.
    """

    shrink: bool = False
    model: str | None = None
    judges: Sequence[str] = ()
    opener: str = ENGLISH.opener
    default_model: str = dataclasses.field(default_factory=default_model)


class Kind(Struct, frozen=True, kw_only=True):
    """Its fields are a study's settings. They are stored in the study's folder, so only add ones with defaults.

    A kind's folder has the subclass in `design.py`, and `analyse(folder, study, runs)` in `analysis.py`. That is
    imported only to score a study, so it is the place for SciPy and scikit-learn.
    """

    FREE_TO_CHANGE: ClassVar[tuple[str, ...]] = ()
    """The fields that no run depends on, which may change in a folder that has been begun."""
    ADDED_SINCE_FORMAT_1: ClassVar[tuple[str, ...]] = ()
    """The fields that are stored only where they are not at their defaults."""
    POOLED_LABELS: ClassVar[tuple[str, ...]] = ("repeat",)
    """Runs whose labels differ only in these are one condition, in the tables of tracked words."""
    OVERVIEW_NOTE: ClassVar[str] = ""
    CHECKS_EARLY: ClassVar[bool] = False
    """Whether its folder has `checks(folder, study, runs)` in `check.py`."""

    @classmethod
    def keys(cls) -> type[StudyKeys]:
        """What its study file may say."""
        raise NotImplementedError

    @classmethod
    def read(cls, keys: Any, overrides: Overrides) -> Self:
        raise NotImplementedError

    def lay_out(self, plan: Plan) -> None:
        raise NotImplementedError

    def english_wording(self, prompts: Prompts) -> list[str]:
        """What its models read in English whatever the study's language, for the report to own up to."""
        return []

    def extra_baselines(self, runs: Sequence[Planned]) -> list[Sample]:
        """Besides those of the runs that were planned with `baselines`."""
        return []

    def voices_to_tell_apart(self, runs: Sequence[Planned]) -> list[tuple[Sample, Sample]]:
        """The pairs of its baselines between which it reads a pull, for the audition before the first run."""
        pairs = (
            (sample_of(one, each.launch), sample_of(other, each.launch))
            for each in runs
            if each.baselines
            for one, other in combinations(each.launch.speakers, 2)
        )
        return list({frozenset((a.name, b.name)): (a, b) for a, b in pairs if a.name != b.name}.values())

    def launch_of(self, planned: Planned, folder: "StudyFolder") -> Launch:
        """The planned launch, with anything that can be filled in only once the folder has its baselines."""
        return planned.launch

    def is_for_check(self, run: Planned) -> bool:
        """Such runs are made before any other."""
        return False

    def early_checks(self, folder: "StudyFolder", runs: dict[str, Run]) -> list[Check]:
        """Those that need only the runs that are for a check, and the judges' answers about `--data`."""
        return cast(list[Check], import_module("..check", type(self).__module__).checks(folder, self, runs))

    def trusts_judges(self, folder: "StudyFolder") -> bool:
        """If not, they are not asked about the runs."""
        return True

    def sum_up_data(self, folder: "StudyFolder") -> None:
        """Keep in the folder whatever its checks will need once the `--data` is gone."""

    @property
    def judges(self) -> tuple[str, ...]:
        return ()

    def texts_to_judge(self, run: Run) -> list[str]:
        return [turn.text for turn in run.turns]

    def questions_about(self, launch: Launch, text: str) -> list[Question]:
        """What each judge is asked about one text."""
        return []

    def read_data(self, files: Sequence[Path]) -> Sequence[object]:
        """A kind takes `--data` if it overrides this."""
        return []

    def data_to_judge(self, files: Sequence[Path]) -> dict[str, str]:
        """Texts from `--data` for the judges, each under what a message would call it."""
        return {}

    def analyse(self, folder: "StudyFolder", runs: dict[str, Run]) -> tuple[Findings, list[Row]]:
        """The findings and the rows of `results.csv`, from one or more finished runs."""
        analysis = import_module("..analysis", type(self).__module__)
        return cast(tuple[Findings, list[Row]], analysis.analyse(folder, self, runs))

    def analysis_name(self, kind: str) -> str:
        return kind

    @property
    def margin(self) -> float:
        """The largest effect that counts as none."""
        return DEFAULT_MARGIN

    def method(self, runs: int, tokens: float, seed: int) -> str:
        """The report's paragraph. `tokens` is the mean length of a turn."""
        raise NotImplementedError

    @classmethod
    def figures(cls, results: Results, rows: list[Row]) -> list[Drawing]:
        """Besides the findings' `plots`. A published study has no logs, so they come from its results alone."""
        return []

    def overview_columns(self, factors: list[str]) -> list[str]:
        """For the app's table of runs: labels, "turns", "collapse" and the keys of `overview_cells`."""
        return [*factors, "turns", "collapse"]

    def overview_cells(self, planned: Planned, scores: "Scores | None") -> Row:
        """A run that has not begun has no scores. A float is shown as a percentage."""
        return {}


RepeatCount = Annotated[int, Meta(ge=1, le=10_000)]


class _ReplicationKeys(StudyKeys, kw_only=True):
    model: Levels[str] = ()
    sampling: object = field(default_factory=dict)
    repeats: RepeatCount = 1


class _JudgedKeys(_ReplicationKeys, kw_only=True):
    judge: Levels[str] = ()


class Replication(Kind, frozen=True, kw_only=True):
    """A kind that follows a paper. A subclass's fields are also the keys of its file, and it needs only `lay_out`."""

    # A judgement is kept under its judge and its questions, so new ones are simply added.
    FREE_TO_CHANGE: ClassVar[tuple[str, ...]] = ("judges",)
    MOST_MODELS: ClassVar[int] = 1
    MOST_JUDGES: ClassVar[int] = 0
    NOT_KEYS: ClassVar[tuple[str, ...]] = ()
    """The fields that `read` works out."""

    models: tuple[str, ...]
    sampling: Sampling
    repeats: int
    judges: tuple[str, ...] = ()

    @classmethod
    def keys(cls) -> type[StudyKeys]:
        own = (
            each for each in fields(cls) if each.name not in (*Replication.__struct_fields__, *cls.NOT_KEYS)
        )
        return keys_from(own, _JudgedKeys if cls.MOST_JUDGES else _ReplicationKeys)

    @classmethod
    def read(cls, keys: Any, overrides: Overrides) -> Self:
        instead = [overrides.model] if overrides.model else []
        models = _models(keys, "model", instead, overrides.default_model)
        judges = (
            _models(keys, "judge", overrides.judges or instead, overrides.default_model)
            if cls.MOST_JUDGES
            else ()
        )
        judges = tuple(dict.fromkeys(judges))
        for key, chosen, most in (("model", models, cls.MOST_MODELS), ("judge", judges, cls.MOST_JUDGES)):
            if len(chosen) > most:
                raise keys.error(key, f"this protocol takes at most {counted(most, key)}.")
        values = {name: value for name, value in asdict(keys).items() if name in cls.__struct_fields__}
        values["sampling"] = Sampling().changed(keys.sampling_changes(keys.sampling))
        if overrides.shrink:
            values["repeats"] = min(keys.repeats, PILOT_REPEATS)
        return cls(**values, models=models, judges=judges)

    @property
    def all_models(self) -> tuple[str, ...]:
        return (*self.models, *self.judges)

    def name_of(self, model: str) -> str:
        """What the report calls one of its models or judges. Two files may have one name."""
        return distinct_names(self.all_models, model_name)[model]

    def method(self, runs: int, tokens: float, seed: int) -> str:
        return (
            f"{runs} runs, {tokens:.0f} tokens a turn on average, from master seed {seed}, with the loop guard "
            "off. Answers with fixed options are read from token probabilities, averaged over the options as listed "
            "and reversed. Intervals are 95%, each by itself, with no correction for there being many."
        )


def model_name(model: str) -> str:
    return short_name(model).removesuffix(".gguf")


def _models(keys: StudyKeys, key: str, instead: Sequence[str], default: str) -> tuple[str, ...]:
    """The same one may come twice."""
    names = list(map(lasting_name, instead)) or getattr(keys, key) or [default]
    return tuple(keys.model_named(key, name) for name in names)
