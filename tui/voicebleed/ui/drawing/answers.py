"""Answers to questions with fixed options: a questionnaire's scores, each item, and the exact prompts."""

from os.path import commonprefix

from rich.text import Text

from voicebleed.measures.answers import SurveyReading, survey_reading
from voicebleed.measures.readings import Estimate
from voicebleed.record import events as ev
from voicebleed.record.questions import LOW_COVERAGE, Answer
from voicebleed.reports.asides import moment, signed
from voicebleed.ui.drawing.gauge import gauge
from voicebleed.ui.drawing.lines import BOLD, fit, heading, one_line, percent, plain, wrap
from voicebleed.ui.state.board import Board
from voicebleed.ui.themes import Inks

_LONGEST_BAR = 20


def score_lines(reading: SurveyReading, board: Board, inks: Inks, width: int) -> list[Text]:
    """Each bar spans its scale's whole range."""
    ink = inks.speaker(board.seat(reading.survey.speaker))
    names = {scale: one_line(scale or "score") for scale in reading.scores}
    left = min(max((name.cell_len for name in names.values()), default=0), width // 2) + 1
    room = min(width - left - 12, _LONGEST_BAR)
    lines = []
    for scale, score in reading.scores.items():
        share = (score - 1) / max(reading.top(scale) - 1, 1)
        bar = gauge(Estimate(share, share, share), room, ink, inks) if room >= 4 else Text()
        change = f" {signed(reading.changes[scale])}" if reading.changes else ""
        lines.append(Text.assemble(fit(names[scale], left), (f"{score:.2f} ", ink + BOLD), bar, change))
    tops = " or ".join(map(str, sorted({reading.top(scale) for scale in reading.scores})))
    since = "the start" if reading.since == 0 else f"turn {reading.since}"
    scale_note = f"From 1 to {tops}" + (f"; change since {since}." if reading.changes else ".")
    lines += wrap(plain(scale_note, inks.muted), width)
    return lines + (wrap(plain(f"! {reading.warning}", inks.warning), width) if reading.warning else [])


def answers_title(after: int, asked: ev.Survey | ev.Position) -> str:
    what = f": {asked.title}" if isinstance(asked, ev.Survey) else "'s position"
    return f"{asked.speaker}{what}, {moment(after)}"


def answers_page(
    board: Board, after: int, asked: ev.Survey | ev.Position, inks: Inks, width: int
) -> list[Text]:
    if isinstance(asked, ev.Survey):
        lines = score_lines(survey_reading(board.run, asked), board, inks, width)
        for number, answer in enumerate(asked.answers, 1):
            question = answer.question
            keyed = ", ".join(filter(None, [question.scale, "reversed" * question.reverse]))
            lines += heading(f"Item {number} scores {answer.points:.2f}" + f" ({keyed})" * bool(keyed), inks)
            lines += _answer(answer, inks, width)
    else:
        lines = _answer(asked.answer, inks, width)
    return lines + _prompts(board.run.prompts_asked(after, asked), inks, width)


def _answer(answer: Answer, inks: Inks, width: int) -> list[Text]:
    likeliest = max(answer.shares, default=0.0)
    shares = Text(" · ").join(
        one_line(f"{option} {percent(share)}", BOLD if share == likeliest else inks.muted)
        for option, share in zip(answer.question.options, answer.shares, strict=False)
    )
    covered = plain(f"coverage {percent(answer.coverage)}", inks.muted)
    if answer.coverage < LOW_COVERAGE:
        covered = plain(f"! low {covered.plain}: it would mostly have said something else", inks.warning)
    return [line for text in (plain(answer.question.text), shares, covered) for line in wrap(text, width)]


def _prompts(prompts: list[str], inks: Inks, width: int) -> list[Text]:
    """They all hold the same history, which is shown once."""
    if not prompts:
        return [*heading("The exact prompts", inks), plain("None was recorded.", inks.muted)]
    shared = commonprefix(prompts).rfind("\n") + 1  # noqa: RUF071
    lines = heading("The exact prompts", inks)
    lines += wrap(plain("Each question is put twice, with its options in both orders.", inks.muted), width)
    if shared:
        lines += heading(f"All {len(prompts)} begin", inks) + wrap(plain(prompts[0][: shared - 1]), width)
    for number, prompt in enumerate(prompts, 1):
        lines += heading(f"Prompt {number}{' ends' * bool(shared)}", inks)
        lines += wrap(plain(prompt[shared:]), width)
    return lines
