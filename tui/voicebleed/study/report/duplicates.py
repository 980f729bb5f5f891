"""Runs that came out word for word the same, and so are one observation."""

from collections.abc import Mapping, Sequence

from voicebleed.record.run import Run
from voicebleed.study.design.planned import Planned

DUPLICATES_NOTE = (
    "Runs with the same text are counted once, since they are not independent. Greedy sampling makes them, and "
    "so does one model under two names on one seed."
)


def duplicates(planned: Sequence[Planned], runs: Mapping[str, Run]) -> dict[str, str]:
    """For each run that repeats an earlier one, the earlier one's name.

    Runs that the design pairs on one seed, and forks of one run, are there to be compared with each other. That
    they came out the same is a result, so all of them stay.
    """
    seeds = {each.name: each.launch.seed for each in planned}

    def are_paired(one: Planned, other: Planned) -> bool:
        one_seed = seeds[one.parent or one.name] == seeds[other.parent or other.name]
        return one_seed and one.launch.labels != other.launch.labels

    kept: dict[tuple[str, ...], list[Planned]] = {}
    found = {}
    # A run that is all typed is there for its answers, and its text is no observation.
    for each in (
        each for each in planned if each.name in runs and len(each.typed_turns) != each.launch.turns
    ):
        twins = kept.setdefault(tuple(turn.text for turn in runs[each.name].turns), [])
        if original := next((twin for twin in twins if not are_paired(twin, each)), None):
            found[each.name] = original.name
        else:
            twins.append(each)
    return found
