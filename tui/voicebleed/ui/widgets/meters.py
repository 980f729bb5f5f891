"""Every speaker's meters, on one scale."""

from rich.text import Text

from voicebleed.ui.drawing.lines import beside, fit, plain
from voicebleed.ui.drawing.meter import Meter, chart_width, crowd_row
from voicebleed.ui.drawing.position import position_meter
from voicebleed.ui.drawing.series import Series, shared_scale
from voicebleed.ui.drawing.turns import GUTTER
from voicebleed.ui.state.board import Board
from voicebleed.ui.themes import Inks
from voicebleed.ui.widgets.canvas import Canvas

_LARGEST_GROUP, _ROOM_FOR_A_GROUP = 7, 6


class MeterWall(Canvas):
    """Two speakers get a meter above each column. Any other number get a row each, as do isolated ones."""

    def __init__(self, board: Board) -> None:
        super().__init__()
        self.board = board
        self.rows, self.position_rows = 6, 2

    def draw(self, inks: Inks, width: int) -> list[Text]:
        return self._style(inks, width) + position_meter(self.board, inks, width, self.position_rows)

    def _style(self, inks: Inks, width: int) -> list[Text]:
        board = self.board
        if board.run.without_baselines:
            return []
        if len(board.names) != 2 or board.run.launch.isolated:
            whole_group = min(len(board.names), _LARGEST_GROUP) + 2 if self.rows >= _ROOM_FOR_A_GROUP else 3
            return crowd(board, inks, width, max(self.rows, whole_group))
        half = (width - 1 - GUTTER) // 2
        series = Series(board, chart_width(half), widest=2 if self.rows < 20 else 4)
        scale = shared_scale([series])
        meters = (Meter(board, name, inks, half, seat == 1) for seat, name in enumerate(board.names))
        return beside([meter.draw(series, scale, self.rows) for meter in meters], [half, half], GUTTER)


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
        *(crowd_row(board, name, series, scale, inks, width) for name in names),
        Text.assemble(
            fit(plain(series.label, inks.muted), 14), series.markers(None, inks), (hidden, inks.muted)
        ),
    ]
