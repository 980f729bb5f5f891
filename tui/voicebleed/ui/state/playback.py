"""A recorded run, played at its own pace."""

from voicebleed.dialogue.updates import Draft
from voicebleed.record.events import Turn
from voicebleed.ui.state.board import Board

SPEEDS = (0.25, 0.5, 1.0, 2.0, 4.0, 8.0, 16.0, 64.0)
# For transcripts, which have no timing: about the pace of reading.
_CHARACTERS_A_SECOND = 25


class Playback:
    """The log times whole turns only, so a turn's words are spread evenly over its time."""

    def __init__(self, board: Board) -> None:
        self.board = board
        self.speed = 1.0
        self.playing = False
        self._into_turn = 0.0

    @property
    def ended(self) -> bool:
        return self.board.shown == len(self.board.run.turns)

    def toggle(self) -> None:
        if self.ended:
            self.seek(0)
        self.playing = not self.playing and not self.ended

    def change_speed(self, steps: int) -> None:
        self.speed = SPEEDS[max(0, min(SPEEDS.index(self.speed) + steps, len(SPEEDS) - 1))]

    def seek(self, turn: int) -> None:
        board = self.board
        board.shown = max(0, min(turn, len(board.run.turns)))
        board.draft, self._into_turn = None, 0.0
        if board.selected and board.selected > board.shown:
            board.selected = None
        self.playing = self.playing and not self.ended

    def advance(self, seconds: float) -> None:
        left = self._into_turn + seconds * self.speed
        while self.playing:
            turn = self.board.run.turns[self.board.shown]
            if left < (duration := _duration(turn)):
                said = turn.text[: int(len(turn.text) * left / duration)]
                words = said.rpartition(" ")[0] if " " in turn.text else said
                self.board.draft, self._into_turn = Draft(turn.speaker, words, 0.0), left
                return
            left -= duration
            self.seek(self.board.shown + 1)


def _duration(turn: Turn) -> float:
    return turn.seconds if turn.seconds > 0 else 0.5 + len(turn.text) / _CHARACTERS_A_SECOND
