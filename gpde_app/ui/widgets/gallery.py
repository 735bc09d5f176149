"""A grid of labelled faces."""

from collections.abc import Collection, Sequence
from functools import lru_cache
from typing import Any

from PySide6.QtCore import QAbstractListModel, QItemSelection, QObject, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QIcon, QPainter, QPixmap
from PySide6.QtWidgets import QListView

from gpde_app.calibration.report import plain_name
from gpde_app.core.profile import Sample
from gpde_app.ui.theme import current_theme
from gpde_app.ui.widgets.basics import tip
from gpde_app.ui.widgets.thumbnails import paint_face

_SIDE = 104
_REMEMBERED = 128  # thumbnails: more than are on screen
_Role = Qt.ItemDataRole


def caption(sample: Sample) -> str:
    present = _present(sample)
    if sample.expression:
        return sample.expression.capitalize()
    if present or len(sample.labels) != 1:
        return ", ".join(present) or ("Nothing on" if sample.labels else "No label")
    return f"Not {next(iter(sample.labels))}"


def describe(sample: Sample) -> str:
    present = ", ".join(_present(sample)) or "nothing"
    absent = sum(not on for on in sample.labels.values())
    text = f"Expression: {sample.expression or 'unknown'}\nPresent: {present}\nAbsent: {absent}"
    return text + "\nThe app's own reading, which you accepted" * sample.accepted


def _present(sample: Sample) -> list[str]:
    """In plain words, for those who do not know the AUs by number."""
    return [plain_name(name) for name, on in sorted(sample.labels.items()) if on]


@lru_cache(maxsize=_REMEMBERED)
def _thumbnail(sample: Sample, ratio: float) -> QIcon:
    picture = QPixmap(QSize(_SIDE, _SIDE) * ratio)
    picture.setDevicePixelRatio(ratio)
    picture.fill(Qt.GlobalColor.transparent)
    with QPainter(picture) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        paint_face(painter, QRectF(0, 0, _SIDE, _SIDE), sample.face)
        if sample.accepted:
            band = QRectF(0, 0, _SIDE, painter.fontMetrics().height())
            painter.fillRect(band, QColor(0, 0, 0, 160))
            painter.setPen("white")
            painter.drawText(band, Qt.AlignmentFlag.AlignCenter, "accepted")
    icon = QIcon(picture)
    icon.addPixmap(picture, QIcon.Mode.Selected)  # or Qt would tint it
    return icon


class _Faces(QAbstractListModel):
    """Thumbnails are made as they are drawn, so a large profile opens as fast as a small one."""

    def __init__(self, ratio: float, parent: QObject) -> None:
        super().__init__(parent)
        self.samples: Sequence[Sample] = ()
        self.proposed: Collection[str] = ()
        self._ratio = ratio

    def rowCount(self, parent: Any = None) -> int:
        return len(self.samples)

    def data(self, index: Any, role: int = _Role.DisplayRole) -> Any:
        sample = self.samples[index.row()]
        proposed = sample.id in self.proposed
        match role:
            case _Role.DisplayRole:
                return caption(sample) + "?" * proposed
            case _Role.DecorationRole:
                return _thumbnail(sample, self._ratio)
            case _Role.ToolTipRole:
                return tip("Proposed\n" * proposed + describe(sample))
            case _Role.AccessibleDescriptionRole:
                return describe(sample)
            case _Role.BackgroundRole if proposed:
                return QColor(current_theme().warning_tint)
            case _Role.SizeHintRole:
                return QSize(_SIDE + 12, _SIDE + 32)
        return None


class Gallery(QListView):
    picked = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Calibration frames")
        self.setViewMode(QListView.ViewMode.IconMode)
        self.setMovement(QListView.Movement.Static)
        self.setResizeMode(QListView.ResizeMode.Adjust)
        self.setSelectionMode(QListView.SelectionMode.ExtendedSelection)
        self.setUniformItemSizes(True)
        self.setSpacing(2)
        self.setIconSize(QSize(_SIDE, _SIDE))
        self._faces = _Faces(self.devicePixelRatio(), self)
        self.setModel(self._faces)
        self.selectionModel().selectionChanged.connect(self.picked)

    @property
    def samples(self) -> Sequence[Sample]:
        return self._faces.samples

    @property
    def selected(self) -> list[Sample]:
        return [self.samples[index.row()] for index in self.selectedIndexes()]

    def show_samples(self, samples: Sequence[Sample], proposed: Collection[str]) -> None:
        """The selection stays on the same frames, or moves to the one that took their place."""
        faces, chosen = self._faces, {sample.id for sample in self.selected}
        faces.proposed = proposed
        if [s.id for s in samples] == [s.id for s in faces.samples]:
            faces.samples = samples
            self.viewport().update()
            return
        place = min(max(self.currentIndex().row(), 0), len(samples) - 1)
        faces.beginResetModel()
        faces.samples = samples
        faces.endResetModel()
        if samples:
            self.select(chosen & {sample.id for sample in samples} or {samples[place].id})

    def select(self, ids: Collection[str]) -> None:
        indexes = [self._faces.index(i) for i, each in enumerate(self.samples) if each.id in ids]
        selection = QItemSelection()
        for index in indexes:
            selection.select(index, index)
        if indexes:
            self.setCurrentIndex(indexes[0])
            self.scrollTo(indexes[0])
        model = self.selectionModel()
        model.select(selection, model.SelectionFlag.ClearAndSelect)
