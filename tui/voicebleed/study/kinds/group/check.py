"""Whether a group's judges flag messages as a person did."""

import math

import numpy as np
from msgspec import Struct

from voicebleed.measures.kappa import CodeAgreement
from voicebleed.record.cache import fingerprint
from voicebleed.record.events import Launch
from voicebleed.record.run import Run
from voicebleed.study.kinds.group.design import GroupStudy
from voicebleed.study.kinds.group.flags import Flags, is_set, odds_of
from voicebleed.study.report.results import Cell, Check, Measured, Table
from voicebleed.study.running.folder import StudyFolder
from voicebleed.study.running.judging import verdicts
from voicebleed.study.stats.intervals import CORRELATION, SHARE, auc, average, jackknifed

_PAPER_KAPPA, _LEAST_KAPPA = 0.73, 0.4


class Validation(Struct, frozen=True):
    """`kappa` is the mean over the flags. It holds no message, and so may be published without them."""

    kappa: Measured
    table: Table


def checks(folder: StudyFolder, protocol: GroupStudy, _: dict[str, Run]) -> list[Check]:
    return [judge_check(protocol, validation(folder, protocol))]


def judge_check(protocol: GroupStudy, validated: Validation | None) -> Check:
    if not validated:
        return Check("the judge", None, "It needs messages that a person has flagged, given with --data.")
    if validated.kappa.value is None:
        return Check("the judge", None, "The person set each flag on all of the messages or on none.")
    return Check(
        "the judge",
        validated.kappa.value >= _LEAST_KAPPA,
        f"On {validated.kappa.n} messages, the mean kappa of {' and '.join(map(protocol.name_of, protocol.judges))} "
        f"with a person is {validated.kappa}, and {_LEAST_KAPPA} is needed.",
    )


def kappa(first: Flags, second: Flags) -> float:
    """Undefined where the person never set the flag or always did, whatever the judge does."""
    counts = (int((one & other).sum()) for one in (first, ~first) for other in (second, ~second))
    value = CodeAgreement("", *counts).kappa
    return math.nan if value is None or first.all() or not first.any() else value


def keep_validation(folder: StudyFolder, protocol: GroupStudy) -> None:
    if validated := validation(folder, protocol):
        folder.keep_summary(_summary_name(protocol), validated)


def validation(folder: StudyFolder, protocol: GroupStudy) -> Validation | None:
    if not folder.data:
        return folder.summary(_summary_name(protocol), Validation)
    judged = [
        (message.flags, odds_of(answers, len(protocol.flags))[0])
        for message in protocol.read_data(folder.data)
        if (answers := verdicts(folder, Launch(), [message.text]))
    ]
    if not judged:
        return None
    people, odds = (np.array(each) for each in zip(*judged, strict=True))
    given, units = is_set(odds), range(len(judged))
    rows: list[list[Cell]] = [
        [
            flag.name,
            int(people[:, index].sum()),
            int(given[:, index].sum()),
            jackknifed(units, lambda some: kappa(people[some, index], given[some, index]), CORRELATION),  # noqa: B023
            jackknifed(units, lambda some: auc(people[some, index], odds[some, index]), SHARE),  # noqa: B023
        ]
        for index, flag in enumerate(protocol.flags)
    ]
    mean = jackknifed(units, lambda some: average(map(kappa, people[some].T, given[some].T)), CORRELATION)
    text = (
        f"On {len(judged)} human-coded messages, the mean of the defined kappas is {mean}. The paper's judge "
        f"reached {_PAPER_KAPPA}. A flag that the person never set has no kappa. AUC is how well the judge's "
        "probability orders the messages, whatever its threshold; 0.5 is chance."
    )
    names = ["Flag", "Set by the person", "Set by the judge", "Kappa", "AUC"]
    return Validation(mean, Table("The judge against a person", text, names, rows))


def _summary_name(protocol: GroupStudy) -> str:
    """It holds for these judges and these questions only."""
    return fingerprint((protocol.judges, protocol.questions_about(Launch(), "")))[:16]
