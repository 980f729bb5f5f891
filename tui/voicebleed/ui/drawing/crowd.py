"""The meters of any number of speakers, a row for each."""

from rich.text import Text

from voicebleed.measures.readings import SpeakerReading, margin_in_words
from voicebleed.record.prose import percent
from voicebleed.ui.drawing.chart import chart
from voicebleed.ui.drawing.lines import BOLD, clip, fit, named, one_line, plain
from voicebleed.ui.drawing.series import Scale, Series, displacement_column, shared_scale
from voicebleed.ui.state.board import Board
from voicebleed.ui.themes import Inks


def crowd(board: Board, inks: Inks, width: int, rows: int) -> list[Text]:
    names = board.names
    if not names:
        return []
    series = Series(board, max(8, min(width - 48, width // 2)))
    scale = shared_scale([series])
    hidden = ""
    if len(names) > rows - 2:
        latest = dict.fromkeys(turn.speaker for turn in reversed(board.run.turns[: board.shown][-500:]))
        kept = list(dict.fromkeys([*latest, *names]))[: rows - 2]
        hidden = f"  {len(names) - len(kept)} quieter not shown"
        names = [name for name in names if name in kept]
    title = fit(plain(f"displacement, 0 to {scale.displacement:g}", inks.muted), series.width + 7)
    return [
        Text.assemble(" " * 14, title, ("" if board.run.launch.isolated else "strongest pull", inks.muted)),
        *(_row(board, name, series, scale, inks, width) for name in names),
        Text.assemble(
            fit(plain(series.label, inks.muted), 14), series.markers(None, inks), (hidden, inks.muted)
        ),
    ]


def _row(board: Board, name: str, series: Series, scale: Scale, inks: Inks, width: int) -> Text:
    """Its displacement, and whom it has moved toward most."""
    ink = inks.speaker(board.seat(name))
    reading = board.scores.latest(board.shown)
    now = (reading.speakers.get(name) if reading else None) or SpeakerReading()
    (bars,) = chart(series.columns(name, displacement_column), scale.displacement, 1, 0, ink, inks)
    value = f" {now.displacement.value:4.1f}  " if now.displacement else "    ?  "
    toward = [(pull, other) for other, pull in now.pull_toward.items() if pull]
    if silence := _silence(board, name):
        tail = plain(silence, inks.muted)
    elif toward:
        pull, other = max(toward, key=lambda each: each[0].low)
        shown = (percent(pull.value), ink + BOLD if pull.low > 0 else inks.muted)
        tail = Text.assemble(
            shown, (f" {margin_in_words(pull, now)} to ", inks.muted), named(board, other, inks)
        )
    else:
        tail = one_line("" if board.run.launch.isolated else now.reason or "", inks.muted)
    return clip(Text.assemble(fit(named(board, name, inks, 13), 14), bars, (value, ink), tail), width)


def _silence(board: Board, name: str) -> str:
    """However rounds are shuffled, a speaker that still has its turn takes one in any two of them."""
    turns, two_rounds = board.run.turns, 2 * len(board.names)
    if not board.run.launch.order or board.shown < two_rounds:
        return ""
    last = next((turn for turn in range(board.shown, 0, -1) if turns[turn - 1].speaker == name), 0)
    if board.shown - last < two_rounds:
        return ""
    return f"silent since turn {last}" if last else "has not spoken"
