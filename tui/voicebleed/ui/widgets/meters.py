"""Every speaker's meters, on one scale."""

from rich.text import Text

from voicebleed.ui.drawing.crowd import crowd
from voicebleed.ui.drawing.lines import beside
from voicebleed.ui.drawing.meter import Meter, chart_width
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
