"""The window: it makes the state and the parts, and wires them together."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import (
    QCloseEvent,
    QDragEnterEvent,
    QDropEvent,
    QGuiApplication,
    QKeyEvent,
    QResizeEvent,
    QShowEvent,
)
from PySide6.QtWidgets import QSplitter, QStackedWidget, QWidget

from gpde_app.core.profile import Sample
from gpde_app.core.prompts import Prompt
from gpde_app.sources import DEMO, devices
from gpde_app.storage.store import profile_path
from gpde_app.ui.control.page import ControlPage
from gpde_app.ui.controls.header import Header
from gpde_app.ui.controls.picture import Picture
from gpde_app.ui.controls.rail import Rail, Section, app_icon
from gpde_app.ui.controls.timeline_panel import TimelinePanel
from gpde_app.ui.pages.calibrate import CalibratePage
from gpde_app.ui.pages.label import LabelPage
from gpde_app.ui.pages.live import LivePage
from gpde_app.ui.pages.look_back import LookBackPage
from gpde_app.ui.pages.map import MapPage
from gpde_app.ui.pages.output import OutputPage
from gpde_app.ui.pages.page import Page
from gpde_app.ui.pages.review import ReviewPage
from gpde_app.ui.pages.study import StudyPage
from gpde_app.ui.state.feed import Feed
from gpde_app.ui.state.outlets import Outlets
from gpde_app.ui.state.overview import Overview
from gpde_app.ui.state.pacing import Steps
from gpde_app.ui.state.profile_controller import ProfileController
from gpde_app.ui.state.run import is_recording
from gpde_app.ui.state.settings import Preferences
from gpde_app.ui.theme import THEMES, dress, system_theme_name, use_theme
from gpde_app.ui.widgets.basics import column, row, shortcut
from gpde_app.ui.widgets.notice import Notice

_SHARES = {"body": [450, 720], "left": [420, 230]}  # a 4:3 picture fills its card


class Window(QWidget):
    """Without a source or a profile, it takes those of the last launch."""

    def __init__(
        self, source: str | None = None, profile: str | None = None, bank: Path | None = None
    ) -> None:
        super().__init__()
        self.setWindowTitle("GPDE")
        self.setWindowIcon(app_icon())
        self.setAcceptDrops(True)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)  # a click on nothing leaves a text field
        self.settings = settings = Preferences()
        self.feed, self.personal = feed, personal = Feed(self), ProfileController(self)
        self.outlets = Outlets(feed, personal, self)
        self.overview = Overview(feed, personal, self)

        self.live = LivePage(feed, personal)
        self.look_back = LookBackPage(feed, personal, self.overview)
        self.calibrate = CalibratePage(feed, personal)
        self.label = LabelPage(feed, personal)
        self.review = ReviewPage(feed, personal)
        self.map = MapPage(feed, personal)
        self.control = ControlPage(feed, personal)
        self.output = OutputPage(feed, personal, self.outlets, settings)
        self.study = StudyPage(feed, personal, bank)
        collecting = (self.output, self.study)
        teaching = (self.calibrate, self.label, self.review, self.map)
        self.sections = (
            Section("Live", "live.svg", "What the face shows now", [self.live]),
            Section("Look back", "look-back.svg", "A whole video at a glance", [self.look_back]),
            Section("Teach", "teach.svg", "Teach it a face", teaching),
            Section("Control", "control.svg", "Work the computer with your face", [self.control]),
            Section("Collect", "collect.svg", "Record, stream, or run a study", collecting),
        )
        self.pages = [page for section in self.sections for page in section.pages]
        self.page: Page = self.live
        self._corrected_from: Page = self.live
        self.rail = Rail(self.sections)
        self.header = Header(self.sections, feed, personal, self.outlets, settings)
        self.picture = Picture(feed, self.outlets)
        self.course = TimelinePanel(feed, personal, self.overview)
        self._lay_out()
        self.notice = Notice(self, self.picture.preview, self._splitters["body"])
        self._dressing = Steps(self)
        self._connect_state()
        self._connect_controls()
        self._connect_pages()
        self._apply_view()
        self.go_to(self.live)
        self._restore_geometry()
        self.setFocus()
        self._launch = source, profile, bank
        personal.for_demo = source == DEMO

    def start(self) -> None:
        """Call it once the window is on screen: loading competes with drawing."""
        source, profile, bank = self._launch
        self.personal.open(profile or self._usual_profile())
        self.personal.start(bank)
        self.feed.open(source or self._usual_camera())

    def open(self, spec: str) -> None:
        if (spec == DEMO) != self.personal.for_demo and not is_recording(spec):
            self.personal.for_demo = spec == DEMO
            self.personal.open(self._usual_profile())
        self.feed.open(spec)

    def go_to(self, page: Page) -> None:
        index, self.page = self._section_of(page), page
        self.rail.point_at(index)
        self.header.show_section(index)
        self.header.tabs[index].choose(self.sections[index].pages.index(page))
        self._splitters["left"].setVisible(page.beside_picture)
        self._fill_under_picture()
        dress(page)
        self._stack.setCurrentWidget(page)
        self._frame_picture()
        self.notice.place()
        # Qt would hand the focus to the page's first control, which may swallow Space.
        if not any(bar.isAncestorOf(self.focusWidget()) for bar in (self.header, self.rail)):
            (self.review.gallery if page is self.review else self).setFocus()

    def showEvent(self, event: QShowEvent) -> None:
        if event.spontaneous():  # back from being minimised
            return
        for name, splitter in self._splitters.items():  # a hidden splitter has no size to share
            splitter.setSizes(_SHARES[name])
            splitter.restoreState(self.settings.layout(name))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        # As a shortcut, Space would be taken away from a button that has the focus.
        if event.key() == Qt.Key.Key_Space and self.picture.isVisible():
            self.picture.hold.click()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(any(url.isLocalFile() for url in event.mimeData().urls()[:1]))

    def dropEvent(self, event: QDropEvent) -> None:
        self.open(event.mimeData().urls()[0].toLocalFile())

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.notice.place()

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self.isVisible():
            return
        self.go_to(self.live)  # a hidden part would be remembered with no width
        self.settings.setValue("geometry", self.saveGeometry())
        for name, splitter in self._splitters.items():
            self.settings.setValue(name, splitter.saveState())
        self.settings.sync()
        self.hide()  # at once, though a fit or a save may take a moment longer
        self.feed.close()
        self.overview.close()
        self.outlets.close()
        self.personal.close()
        for page in self.pages:
            page.finish()

    def _lay_out(self) -> None:
        self._stack = QStackedWidget()
        for page in self.pages:
            self._stack.addWidget(page)
        self._under_picture = QStackedWidget()
        self._under_picture.addWidget(self.course)
        self._under_picture.addWidget(self.look_back.summary)
        left = _split(Qt.Orientation.Vertical, self.picture, self._under_picture)
        body = _split(Qt.Orientation.Horizontal, left, self._stack)
        body.setStyleSheet("QSplitter::handle { background: transparent; }")
        right = column(self.header, spacing=0)
        right.addWidget(body, 1)
        self.setLayout(row(self.rail, right, spacing=0))
        self._splitters = {"body": body, "left": left}

    def _fill_under_picture(self) -> None:
        # Teaching wants a large face, and no video read again after each label.
        teaching = self.calibrate in self.sections[self._section_of(self.page)].pages
        summing_up = self.page is self.look_back and self.overview.available
        self._under_picture.setVisible(not teaching)
        self._under_picture.setCurrentWidget(self.look_back.summary if summing_up else self.course)
        self.overview.pause(not self._under_picture.isVisibleTo(self))

    def _restore_geometry(self) -> None:
        self.resize(self.screen().availableSize().boundedTo(QSize(1280, 720)))
        self.restoreGeometry(self.settings.layout("geometry"))

    def _connect_state(self) -> None:
        self.personal.failed.connect(self.notice.warn)
        self.personal.unusable.connect(self.feed.disable)
        once = Qt.ConnectionType.SingleShotConnection
        self.personal.fitted.connect(lambda: self._dressing.take(self._dress()), once)
        self.personal.switched.connect(self._introduce_profile)
        self.personal.switched.connect(self._remember_profile)
        self.personal.edited.connect(self._remember_profile)
        self.personal.undone.connect(self.notice.tell)
        self.outlets.failed.connect(self.notice.warn)
        self.outlets.saved.connect(self.look_back.reopen.show)
        self.overview.failed.connect(self.notice.warn)
        self.feed.changed.connect(self._remember_camera)
        self.feed.changed.connect(self._fill_under_picture)
        self.feed.ended.connect(self._report_shortfall)
        QGuiApplication.styleHints().colorSchemeChanged.connect(self._apply_view)

    def _connect_controls(self) -> None:
        header = self.header
        for index, (entry, tabs) in enumerate(zip(self.rail.buttons, header.tabs, strict=True)):
            entry.clicked.connect(lambda _, index=index: self._enter(index))
            tabs.chosen.connect(lambda _, index=index: self._enter(index))
        header.source.source_wanted.connect(self.open)
        header.source.recording_wanted.connect(self.output.choose_recording)
        header.profile.told.connect(self.notice.tell)
        header.view.changed.connect(self._apply_view)
        header.record.clicked.connect(self.output.toggle_recording)
        header.mark.clicked.connect(self.output.mark)
        self.picture.source_wanted.connect(self.open)
        self.picture.video_wanted.connect(header.source.choose_video)
        self.course.frame_wanted.connect(self.picture.scrub)
        shortcut(self, "Ctrl+O", header.source.choose_video)
        shortcut(self, "Ctrl+Tab", self._turn_page)
        shortcut(self, "Ctrl+Z", self.personal.undo)
        shortcut(self, "Ctrl+Shift+Z", self.personal.redo)
        shortcut(self, "Ctrl+Q", self.close)

    def _connect_pages(self) -> None:
        for page in self.pages:
            page.told.connect(self.notice.tell)
            page.warned.connect(self.notice.warn)
        self.live.calibration_wanted.connect(lambda: self.go_to(self.calibrate))
        self.live.quick_start_wanted.connect(self._start_quickly)
        for teacher in (self.live, self.calibrate):
            teacher.labelling_wanted.connect(lambda: self.go_to(self.label))
        for viewer in (self.live, self.look_back):
            viewer.correction_wanted.connect(self._correct)
        self.look_back.frame_wanted.connect(self.picture.scrub)
        self.look_back.video_wanted.connect(self.header.source.choose_video)
        self.look_back.recording_wanted.connect(self.output.choose_recording)
        self.look_back.reopen.clicked.connect(lambda: self._reopen(self.output.last))
        self.label.corrected.connect(lambda: self.go_to(self._corrected_from))
        self.label.marked.connect(self.picture.slider.show_marks)
        self.calibrate.live_wanted.connect(lambda: self.go_to(self.live))
        self.calibrate.review_wanted.connect(lambda: self.go_to(self.review))
        self.calibrate.gesture_taught.connect(self._conclude_teaching)
        self.control.teaching_wanted.connect(self._teach)
        self.map.frame_chosen.connect(self._relabel)
        self.map.proposed.connect(self._propose)
        self.output.opening_wanted.connect(self._reopen)

    def _section_of(self, page: Page) -> int:
        return next(index for index, each in enumerate(self.sections) if page in each.pages)

    def _enter(self, section: int) -> None:
        """At the page where it was left."""
        page = self.sections[section].pages[self.header.tabs[section].index]
        if page is not self.page:
            self.go_to(page)

    def _turn_page(self) -> None:
        pages = self.sections[self._section_of(self.page)].pages
        self.go_to(pages[(pages.index(self.page) + 1) % len(pages)])

    def _start_quickly(self) -> None:
        self.go_to(self.calibrate)
        self.calibrate.quick_start()

    def _conclude_teaching(self) -> None:
        self.go_to(self.control)
        self.control.conclude_teaching()

    def _correct(self) -> None:
        self._corrected_from = self.page
        self.go_to(self.label)
        self.label.correct()

    def _teach(self, prompts: Sequence[Prompt]) -> None:
        self.go_to(self.calibrate)
        self.calibrate.start(prompts, gesture=True)

    def _relabel(self, sample_id: str) -> None:
        self.go_to(self.review)
        self.review.open_frame(sample_id)

    def _propose(self, samples: Sequence[Sample]) -> None:
        self.go_to(self.review)
        self.review.propose(samples)

    def _reopen(self, table: str) -> None:
        self.go_to(self.look_back)
        self.open(table)

    def _apply_view(self) -> None:
        use_theme(THEMES.get(self.settings.text("theme")) or THEMES[system_theme_name()])
        if self.isVisible():
            self._dressing.take(self._dress())
        else:
            for part in self._parts_in_view():
                dress(part)
        self._frame_picture()

    def _parts_in_view(self) -> tuple[QWidget, ...]:
        return self.rail, self.header, self._splitters["left"], self.page, self.notice

    def _dress(self) -> Iterator[object]:
        """A part at a time: first what is in view, and then the other pages, so they open fast."""
        yield from filter(dress, self._parts_in_view())
        for page in filter(QWidget.isHidden, self.pages):
            if not dress(page):
                continue
            yield None
            yield from page.prepare()
            page.resize(self._stack.size())
            yield page.grab()  # lays it out, and loads its fonts and icons

    def _frame_picture(self) -> None:
        close_up = self.page is self.label and self.label.close_up
        self.picture.preview.zoomed = close_up or self.settings.flag("zoom", False)
        self.picture.preview.dotted = not close_up
        self.picture.mirror = self.settings.flag("mirror", True)
        self.picture.refresh()

    def _usual_camera(self) -> str:
        """The remembered one if it is there, else the first."""
        names = [camera.name for camera in devices.list_cameras()]
        remembered = self.settings.text("camera", "0")
        return remembered if remembered in names or not names else names[0]

    def _profile_key(self) -> str:
        return "demo_profile" if self.personal.for_demo else "profile"

    def _usual_profile(self) -> str:
        return self.settings.text(self._profile_key(), self.personal.first_name)

    def _remember_camera(self) -> None:
        if self.feed.is_camera and self.feed.name != "Camera" and not self.feed.problem:
            self.settings.setValue("camera", self.feed.name)

    def _introduce_profile(self) -> None:
        """A mistyped name, or a file on a disk that is not there, must not pass unnoticed."""
        name = self.personal.name
        if name != self.personal.first_name and not profile_path(name).exists():
            self.notice.tell(f"“{self.personal.title}” is a new profile, and still empty.")

    def _remember_profile(self) -> None:
        if self.personal.wanted and self.personal.name != self._usual_profile():
            self.settings.setValue(self._profile_key(), self.personal.name)

    def _report_shortfall(self) -> None:
        if self.feed.file and self.feed.file.shortfall:
            self.notice.warn(self.feed.file.shortfall)


def _split(orientation: Qt.Orientation, *parts: QWidget) -> QSplitter:
    splitter = QSplitter(orientation, childrenCollapsible=False, handleWidth=10)
    for part in parts:
        splitter.addWidget(part)
    return splitter
