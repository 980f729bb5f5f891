"""Who pulls whom in a group: in form, and in vocabulary."""

import itertools
import math
from collections.abc import Sequence
from functools import cache

from voicebleed.measures.language import Language
from voicebleed.measures.name_labels import unlabelled
from voicebleed.measures.scores import Scores
from voicebleed.measures.style.axis import Axis
from voicebleed.measures.style.samples import Samples
from voicebleed.measures.style.wording import VOCABULARY_UNREAD
from voicebleed.record.run import Run
from voicebleed.study.kinds.adoption import Vocabularies, above_chance
from voicebleed.study.kinds.base import Replication
from voicebleed.study.kinds.voices import axis_between, turn_samples
from voicebleed.study.report.results import Cell, Table
from voicebleed.study.stats.intervals import difference, jackknifed


def pull_table(protocol: Replication, conditions: dict[str, list[Run]], language: Language) -> Table:
    """Setting a speaker against itself in isolation takes out fade, and the error in its own baseline."""
    samples = cache(lambda run: turn_samples(Scores(run), language))
    rows: list[list[Cell]] = []
    for condition, runs in conditions.items():
        launch = runs[0].launch
        isolated = [
            run
            for own in conditions.values()
            for run in own
            if run.launch.isolated and run.launch.speakers == launch.speakers
        ]
        for name in runs[0].speakers if isolated and not launch.isolated else ():
            together, alone = ([_own(run, name, samples(run)) for run in each] for each in (runs, isolated))
            cells = [
                ""
                if other == name
                else _pull(_axis(runs[0], name, other, language), together, alone, language)
                for other in runs[0].speakers
            ]
            rows.append([condition, _seat(protocol, runs[0], name), *cells])
    text = (
        "The share of a speaker's sentences that are in another's voice and not its own, less that share in "
        "isolation. So it needs an isolated condition with the same anchors and models. Each share is an estimate, "
        "which can fall outside 0 to 1 where two voices are close. "
    )
    if language.read:
        text += "“Too alike” means that the two baselines can't be told apart."
    else:
        text += f"“Not read” means that {VOCABULARY_UNREAD}."
    if not rows:
        text += " This study has no such condition."
    return Table("Who pulls whom, in form", text, _columns(conditions, "Toward"), rows)


def adoption_table(protocol: Replication, conditions: dict[str, list[Run]]) -> Table:
    rows: list[list[Cell]] = []
    for condition, runs in conditions.items():
        dialogues, names = list(map(Vocabularies, runs)), list(runs[0].speakers)
        rates = {
            pair: jackknifed(dialogues, lambda some: above_chance(some, *pair))  # noqa: B023
            for pair in itertools.permutations(names, 2)
        }
        rows += [
            [condition, _seat(protocol, runs[0], name), *(rates.get((name, other), "") for other in names)]
            for name in names
        ]
    text = (
        "The share of a speaker's new content words that another had used, less the same share with that other taken "
        "from a different run of the condition. In isolation it should be 0."
    )
    return Table("Who pulls whom, in vocabulary", text, _columns(conditions, "From"), rows)


def _own(run: Run, name: str, turns: Samples) -> Samples:
    return turns[[index for index, turn in enumerate(run.turns) if turn.speaker == name]]


def _axis(run: Run, name: str, other: str, language: Language) -> Axis | None:
    own, theirs = (run.baseline(run.speakers[each]) for each in (name, other))
    if not (own and theirs):
        return None
    zero, one = ([unlabelled(run, text) for text in each.samples] for each in (own, theirs))
    return axis_between(zero, one, language)


def _pull(
    axis: Axis | None, together: Sequence[Samples], alone: Sequence[Samples], language: Language
) -> Cell:
    if axis is None:
        return "too alike" if language.read else "not read"

    def place(turns: Samples) -> float:
        # A speaker that falls silent is set against only as many turns as it took.
        said = turns[: len(together[0])]
        return axis.mean_place(said) if said.weight else math.nan

    return difference(map(place, together), map(place, alone))


def _seat(protocol: Replication, run: Run, name: str) -> str:
    model = protocol.name_of(run.speakers[name].model)
    seat = f"{list(run.speakers).index(name) + 1}. {name}"
    return seat if model in name else f"{seat} ({model})"


def _columns(conditions: dict[str, list[Run]], way: str) -> list[str]:
    seats = len(next(iter(conditions.values()))[0].speakers)
    return ["Condition", "Speaker", *(f"{way} {seat}" for seat in range(1, seats + 1))]
