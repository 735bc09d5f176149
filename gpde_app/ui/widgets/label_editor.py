"""The labels of one frame or of several, set by mouse or by one key each."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import partial
from typing import TypeVar

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtWidgets import QGridLayout, QScrollArea, QWidget

from gpde_app.calibration.draft import EXPRESSION
from gpde_app.core.outputs import EXPRESSIONS, MAX_INTENSITY, has_intensity, is_au
from gpde_app.core.profile import Sample
from gpde_app.ui.widgets.basics import label, shortcut
from gpde_app.ui.widgets.tiles import Tile, TileState

T = TypeVar("T")

# From the top of the face down, each on a row of the keyboard.
_PARTS = {
    "Brows and eyes": dict(zip((1, 2, 4, 5, 6, 7, 43), "QWERTYU", strict=True)),
    "Nose and corners of the mouth": dict(zip((9, 10, 12, 14, 15, 20), "ASDFGH", strict=True)),
    "Lips and jaw": dict(zip((17, 18, 23, 24, 25, 26, 28), "ZXCVBNM", strict=True)),
}
AU_KEYS = {f"AU{number:02}": key for keys in _PARTS.values() for number, key in keys.items()}
_COLUMNS = 7


class LabelEditor(QScrollArea):
    """Every label is present, absent or unknown. The signals report the user's edits only."""

    expression_set = Signal(object)  # an expression, or None for unknown
    label_set = Signal(str, object, object)  # an AU or gesture; True, False or None; an intensity

    def __init__(self) -> None:
        super().__init__(widgetResizable=True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.tiles: dict[str, Tile] = {}
        self.outputs: tuple[str, ...] = ()  # the AUs and gestures
        self._last = ""  # the AU that was set last, whose intensity the keys change
        shortcut(self, str(len(EXPRESSIONS) + 1), lambda: self.expression_set.emit(None))
        for key, step in ("+", 1), ("=", 1), ("-", -1):
            shortcut(self, key, partial(self._grade, step))

    def minimumSizeHint(self) -> QSize:
        return QSize(_COLUMNS * 84, 200)

    def offer(self, aus: Sequence[str], gestures: Sequence[str]) -> None:
        if self.tiles and self.outputs == (*aus, *gestures):
            return
        self.outputs, self.tiles, self._last = (*aus, *gestures), {}, ""
        groups = {"Expression": list(EXPRESSIONS)}
        for part, keys in _PARTS.items():
            groups[part] = [au for au in aus if int(au[2:]) in keys]
        groups |= {"Other": [au for au in aus if au not in AU_KEYS], "Gestures": list(gestures)}
        content, line = QWidget(), 0
        grid = QGridLayout(content)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(3)
        for index in range(_COLUMNS):
            grid.setColumnStretch(index, 1)
        for heading, names in groups.items():
            if names and heading != "Expression":
                grid.addWidget(label(heading, "muted"), line, 0, 1, _COLUMNS)
                line += 1
            for index, name in enumerate(names):
                grid.addWidget(self._tile(name), line + index // _COLUMNS, index % _COLUMNS)
            line += -(-len(names) // _COLUMNS)
        self.setWidget(content)

    def prepare(self) -> Iterator[object]:
        """Draw the tiles' pictures, one at each step."""
        return (self.tiles[name].picture() for name in list(self.tiles) if name in self.tiles)

    def show_labels(self, samples: Sequence[Sample], proposed: Collection[str] = ()) -> None:
        """Of several frames, a label on which they differ is mixed."""
        for name, tile in self.tiles.items():
            if name in EXPRESSIONS:
                present, mixed = _common(sample.expression == name for sample in samples)
                by_model = bool(present) and EXPRESSION in proposed
                tile.show_state(TileState(present, None, by_model, mixed))
            else:
                present, mixed = _common(sample.labels.get(name) for sample in samples)
                level, _ = _common(sample.intensities.get(name) for sample in samples)
                intensity = None if level is None else round(level)
                tile.show_state(TileState(present, intensity, name in proposed, mixed))

    def _tile(self, name: str) -> Tile:
        key = str(EXPRESSIONS.index(name) + 1) if name in EXPRESSIONS else AU_KEYS.get(name, "")
        tile = self.tiles[name] = Tile(name, key)
        tile.chosen.connect(partial(self._choose, name))
        if key:
            shortcut(tile, key, tile.flip)
        if name in AU_KEYS:
            shortcut(tile, f"Shift+{key}", partial(self._choose, name, None, None))
        return tile

    def _choose(self, name: str, present: bool | None, intensity: int | None) -> None:
        if name in EXPRESSIONS:  # choosing the proposed one confirms it
            self.expression_set.emit(name)
        else:
            self._last = name
            self.label_set.emit(name, present, intensity)

    def _grade(self, step: int) -> None:
        if is_au(self._last) and has_intensity(self._last):
            level = self.tiles[self._last].state.intensity
            graded = 3 if level is None else min(max(level + step, 1), MAX_INTENSITY)
            self.label_set.emit(self._last, True, graded)


def _common(values: Iterable[T]) -> tuple[T | None, bool]:
    """The value that all share, and whether they differ."""
    distinct = set(values)
    return (next(iter(distinct)) if len(distinct) == 1 else None), len(distinct) > 1
