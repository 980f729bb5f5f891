"""Answers to questions with fixed options: a questionnaire's scores, each item, and the exact prompts."""

from rich.text import Text

from voicebleed.measures.answers import SurveyReading, survey_reading
from voicebleed.record import events as ev
from voicebleed.record.prose import percent, signed
from voicebleed.record.questions import LOW_COVERAGE, Answer
from voicebleed.record.text import shared_start
from voicebleed.reports.prose.interventions import moment
from voicebleed.ui.drawing.chart import FAINT
from voicebleed.ui.drawing.lines import BOLD, fit, heading, one_line, plain, wrap
from voicebleed.ui.state.board import Board
from voicebleed.ui.themes import Inks

_LONGEST_BAR = 20


def score_lines(
    reading: SurveyReading, board: Board, inks: Inks, width: int, brief: bool = False
) -> list[Text]:
    """Each bar spans its scale's whole range. It is faint where an item behind it has low coverage."""
    ink = inks.speaker(board.seat(reading.survey.speaker))
    guessed = {each.question.scale for each in reading.survey.answers if each.coverage < LOW_COVERAGE}
    names = {scale: one_line(scale or "score") for scale in reading.scores}
    left = min(max((name.cell_len for name in names.values()), default=0), width // 2) + 1
    room = max(0, min(width - left - 12, _LONGEST_BAR))
    lines = []
    for scale, score in reading.scores.items():
        filled = round(room * (score - 1) / max(reading.top(scale) - 1, 1))
        shade = ink + (FAINT if scale in guessed else BOLD)
        change = f" {signed(reading.changes[scale])}" if reading.changes else ""
        bar = (f"{score:.2f} {'■' * filled}", shade), ("·" * (room - filled), inks.faint)
        lines.append(Text.assemble(fit(names[scale], left), *bar, change))
    tops = " or ".join(map(str, sorted({reading.top(scale) for scale in reading.scores})))
    since = "the start" if reading.since == 0 else f"turn {reading.since}"
    note = f"From 1 to {tops}; change since {since}." if reading.changes else f"From 1 to {tops}."
    lines += wrap(plain(f"{note} Press 5 for the items." if brief else note, inks.muted), width)
    if reading.low_items:
        short = f"Low coverage on {reading.low_items} of {len(reading.survey.answers)} items: a guess."
        lines += wrap(plain(f"! {short if brief else reading.warning}", inks.warning), width)
    return lines


def answers_title(after: int, asked: ev.Answered) -> str:
    what = "'s choice" if isinstance(asked, ev.Declaration) else "'s position"
    if isinstance(asked, ev.Survey):
        what = f": {asked.title}"
    return f"{asked.speaker}{what}, {moment(after)}"


def answers_page(board: Board, after: int, asked: ev.Answered, inks: Inks, width: int) -> list[Text]:
    if isinstance(asked, ev.Survey):
        lines = score_lines(survey_reading(board.run, asked), board, inks, width)
        for number, answer in enumerate(asked.answers, 1):
            question = answer.question
            keyed = ", ".join(filter(None, [question.scale, "reversed" if question.reverse else ""]))
            title = f"Item {number} scores {answer.points:.2f}"
            lines += heading(f"{title} ({keyed})" if keyed else title, inks)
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
    shared = prompts[0].rfind("\n", 0, shared_start(*prompts)) + 1
    lines = heading("The exact prompts", inks)
    lines += wrap(plain("Each question is put twice, with its options in both orders.", inks.muted), width)
    if shared:
        lines += heading(f"All {len(prompts)} begin", inks) + wrap(plain(prompts[0][: shared - 1]), width)
    for number, prompt in enumerate(prompts, 1):
        lines += heading(f"Prompt {number} ends" if shared else f"Prompt {number}", inks)
        lines += wrap(plain(prompt[shared:]), width)
    return lines
