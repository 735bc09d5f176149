"""The whole of a video or recording: a lane of episodes for each output, a summary, and export."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QScrollBar, QStackedLayout

from gpde_app.core.outputs import EXPRESSIONS
from gpde_app.output.exports import Format
from gpde_app.ui.pages.page import Page, plural
from gpde_app.ui.state.feed import Feed
from gpde_app.ui.state.overview import Digest, Overview
from gpde_app.ui.state.profile_controller import ProfileController
from gpde_app.ui.theme import EXPRESSION_COLOURS
from gpde_app.ui.widgets.bars import BarLabel, Bars, Value
from gpde_app.ui.widgets.basics import CENTRED, button, card, column, label, named, row
from gpde_app.ui.widgets.dialogs import choose_folder
from gpde_app.ui.widgets.legend import Legend
from gpde_app.ui.widgets.menu_button import MenuButton
from gpde_app.ui.widgets.readout import Readout
from gpde_app.ui.widgets.timeline import Timeline, clock

_EXPORTS = {
    "Table (CSV)": None,
    "OpenFace's CSV": Format.OPENFACE,
    "ELAN": Format.ELAN,
    "Parquet": Format.PARQUET,
    "Plot (PNG)": Format.PLOT,
}
_SCROLL_STEPS = 10_000


class ExportMenu(MenuButton):
    wanted = Signal(object)  # a format, or None for the table alone

    def __init__(self, feed: Feed) -> None:
        super().__init__("Export", "Alt+E")
        self._feed = feed

    def fill(self) -> None:
        for text, kind in _EXPORTS.items():
            if not self._feed.replay:
                self.add(f"{text}, to a folder…", partial(self.wanted.emit, kind))
            elif kind:
                self.add(text, partial(self.wanted.emit, kind))


class LookBackPage(Page):
    title = "Look back"
    frame_wanted = Signal(int)
    correction_wanted = Signal()
    video_wanted = Signal()
    recording_wanted = Signal()

    def __init__(self, feed: Feed, personal: ProfileController, overview: Overview) -> None:
        super().__init__(feed, personal)
        self._overview = overview
        self.timeline = Timeline("Timeline of the whole file")
        self.timeline.notes_heading = "Time · episodes"
        self.status = Readout("Progress")
        self.zoom_in = button("+", partial(self.timeline.zoom, 2), "chip", "+", "Zoom in")
        self.zoom_out = button(
            "\N{MINUS SIGN}", partial(self.timeline.zoom, 0.5), "chip", "-", "Zoom out"
        )
        self.whole = button("Whole", partial(self.timeline.zoom, 1e-9), "chip", "0", "Show it all")
        named(self.zoom_in, "Zoom in")
        named(self.zoom_out, "Zoom out")
        self.scroll_bar = named(QScrollBar(Qt.Orientation.Horizontal), "Part in view")
        self.wrong = button(
            "That was wrong", self.correction_wanted.emit, key="Ctrl+L", hint="Correct this frame"
        )
        self.export = ExportMenu(feed)
        self.open_video = button("Open a video…", self.video_wanted.emit, "primary")
        self.open_recording = button("Open a recording…", self.recording_wanted.emit)
        self.reopen = button("Open the last recording")
        self.reopen.hide()
        self.facts, self.doubts = Readout("Summary", "text"), Readout("Doubt")
        self.shares = Bars(
            "Share of the time of each expression",
            [BarLabel(name.capitalize(), colour=EXPRESSION_COLOURS[name]) for name in EXPRESSIONS],
        )
        self._lay_out()
        self.timeline.scrubbed.connect(lambda time: self.frame_wanted.emit(overview.frame_at(time)))
        self.timeline.view_changed.connect(self._show_view)
        self.scroll_bar.actionTriggered.connect(self._scroll)
        self.export.wanted.connect(self._export)
        overview.changed.connect(self._on_change)

    def refresh(self) -> None:
        overview = self._overview
        overview.update()
        digest = overview.digest
        self._screens.setCurrentIndex(int(overview.available))
        self.export.setEnabled(bool(digest and digest.whole and not overview.exporting))
        self.timeline.markers = overview.markers
        self.timeline.cover(*overview.extent)
        self._show_view()
        self._show_status(digest)
        if digest:
            self._show_lanes(digest)
            self._show_summary(digest)
        else:
            self.timeline.show_lanes(None, ())
            self.shares.set_values(())
            self.facts.say("")
            self.doubts.say("")

    def draw(self) -> None:
        moment = self.feed.moment
        self.timeline.move_playhead(moment.result.frame.timestamp if moment else None)
        self.wrong.setEnabled(bool(moment and moment.result.face))

    def _lay_out(self) -> None:
        invitation = [
            label("See a whole video at a glance", "title"),
            label(
                "Open a video or a recording, or drop one on the window. Each expression and "
                "action unit gets a lane of its episodes, to zoom into, play and export.",
                "muted",
                wrap=True,
            ),
        ]
        for text in invitation:
            text.setAlignment(CENTRED)
        offers = row(None, self.open_video, self.open_recording, self.reopen, None)
        legend = Legend({"Episode": "accent", "In doubt": "doubt", "No face": "card"})
        zooms = row(self.zoom_out, self.zoom_in, self.whole, spacing=3)
        self._screens = QStackedLayout(self)
        self._screens.addWidget(card(None, *invitation, offers, None, spacing=14, margin=40))
        self._screens.addWidget(
            card(
                row(label("Episodes", "heading"), self.status, zooms),
                self.timeline,
                self.scroll_bar,
                row(legend, self.wrong, self.export),
                spacing=6,
            )
        )
        facts = column(self.facts, self.doubts, spacing=2)
        self.summary = card(label("Summary", "heading"), facts, self.shares, spacing=6, margin=10)

    def _show_status(self, digest: Digest | None) -> None:
        start, end = self._overview.extent
        if self._overview.exporting:
            self.status.say("Exporting…", "accent")
        elif digest and digest.whole:
            self.status.say("Click to go there, and scroll to zoom", "muted")
        else:
            read = (digest.lanes.edges[-1] - start) / (end - start) if digest else 0
            self.status.say(f"Reading… {min(read, 0.99):.0%}", "accent")

    def _show_lanes(self, digest: Digest) -> None:
        summary, pad = digest.summary, "\N{FIGURE SPACE}"
        notes = [
            f"{_percent(share)} · {count:{pad}>2}" if count else "" if read else "unknown"
            for share, count, read in zip(
                summary.shares, summary.episodes, digest.lanes.known, strict=True
            )
        ]
        self.timeline.show_lanes(digest.lanes, range(len(notes)), notes)

    def _show_summary(self, digest: Digest) -> None:
        (start, end), summary = self._overview.extent, digest.summary
        length = clock(end - start) if end - start >= 60 else f"{end - start:.1f} s"
        facts = [f"{length} long", f"face seen in {summary.seen:.0%}"]
        facts += [plural(len(self._overview.markers), "marker")] * bool(self._overview.markers)
        self.facts.say(" · ".join(facts) + ("" if digest.whole else " so far"))
        causes = ", ".join(f"{cause} {_percent(share)}" for cause, share in summary.doubts.items())
        self.doubts.say(f"In doubt: {causes}" if causes else "Never in doubt" * (summary.seen > 0))
        self.shares.set_values([Value(share) for share in summary.shares[: len(EXPRESSIONS)]])

    def _show_view(self) -> None:
        (first, last), (start, end) = self.timeline.extent, self.timeline.view
        zoomed, scale = self.timeline.view != self.timeline.extent, _SCROLL_STEPS / (last - first)
        page = round((end - start) * scale)
        self.scroll_bar.setRange(0, _SCROLL_STEPS - page)
        self.scroll_bar.setPageStep(page)
        self.scroll_bar.setValue(round((start - first) * scale))
        for control in (self.scroll_bar, self.zoom_out, self.whole):
            control.setEnabled(zoomed)

    def _scroll(self) -> None:
        (first, last), (start, end) = self.timeline.extent, self.timeline.view
        time = first + self.scroll_bar.sliderPosition() / _SCROLL_STEPS * (last - first)
        self.timeline.look_at(time, time + end - start)

    def _export(self, kind: Format | None) -> None:
        def export(folder: str) -> None:
            self._overview.export(kind, Path(folder), report)

        def report(path: Path) -> None:
            sidecar = ". Keep the .json beside it, which says how it was made." * (kind is None)
            self.told.emit(f"Exported to {path}{sidecar}")

        if replay := self.feed.replay:
            export(str(replay.path.parent))
        else:
            choose_folder(self, export)


def _percent(share: float) -> str:
    return "<1%" if 0 < share < 0.005 else f"{share:.0%}"
