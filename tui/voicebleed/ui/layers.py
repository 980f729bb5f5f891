"""A dialog over a run that goes on streaming, at the cost of the lines that change.

Textual's own way never forgets a changed region of the screen behind, so every frame redraws the whole terminal
twice, and a key press waits for that. This leans on its compositor's private names, and `test_repainting.py` holds
it to the pinned version.
"""

from collections.abc import Sequence
from typing import TypeVar

from textual._styles_cache import StylesCache
from textual.messages import Update
from textual.renderables.background_screen import BackgroundScreen
from textual.screen import Screen
from textual.strip import Strip

Result = TypeVar("Result")


class Layer(Screen[Result]):
    """A screen that may show through the one above it, and let the one below it show through."""

    _behind: Sequence[Strip] = ()

    def on_unmount(self) -> None:
        # This cache of colours is keyed by each widget's drawn lines, so it would keep those of a hundred dialogs.
        StylesCache.get_inner_outer.cache_clear()

    def render_line(self, y: int) -> Strip:
        stack, tint = self.app.screen_stack, self.styles.background
        if tint.a == 1 or self not in stack[1:]:
            return super().render_line(y)
        if self._dirty_regions:
            self._dirty_regions.clear()
            self._behind = stack[stack.index(self) - 1]._compositor.render_strips()
        if y >= len(self._behind):
            return Strip.blank(self.size.width)
        return Strip(BackgroundScreen.process_segments(self._behind[y], tint))

    def _compositor_refresh(self) -> None:
        if self.is_active or not self.is_current:
            super()._compositor_refresh()
            return
        stack, changed = self.app.screen_stack, self._compositor._dirty_regions
        if changed:
            # A screen's `refresh` would drop whatever its widgets were waiting to repaint, such as a typed letter.
            above = stack[stack.index(self) + 1]
            above._set_dirty(*changed)
            above.post_message(Update(above))
        changed.clear()
        self._dirty_widgets.clear()
