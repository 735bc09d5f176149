"""A whole study, from its sheet of trials to its tables and its report."""

from __future__ import annotations

from concurrent.futures import CancelledError
from pathlib import Path
from threading import Event
from typing import TYPE_CHECKING

from platformdirs import user_documents_path
from PySide6.QtCore import QTimer, QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QLayout, QLineEdit, QPlainTextEdit, QWidget

from gpde_app.sources import DEMO
from gpde_app.ui.pages.page import Page, plural
from gpde_app.ui.state.feed import Feed
from gpde_app.ui.state.profile_controller import ProfileController
from gpde_app.ui.state.worker import IMPORTING, Worker
from gpde_app.ui.widgets.basics import (
    button,
    card,
    check_box,
    column,
    form,
    label,
    named,
    progress_bar,
    row,
    tip,
)
from gpde_app.ui.widgets.dialogs import choose_file, choose_folder

if TYPE_CHECKING:
    from gpde_app.study.run import StudyResults

_SUFFIXES = (".csv", ".tsv", ".xlsx")
_ABOUT = (
    "From one sheet of participants, files and trial times to a tidy table with a row per trial, "
    "a table of episodes, and a report on data quality and time courses."
)
_COLUMNS = (
    "It needs the columns participant and file. It may have trial, start, end, baseline_start, "
    "baseline_end, profile and face. Other columns, such as a condition, are carried along."
)


class StudyPage(Page):
    title = "Study"
    beside_picture = False

    def __init__(self, feed: Feed, personal: ProfileController, bank: Path | None) -> None:
        super().__init__(feed, personal)
        self._bank = bank
        self._worker = Worker("study", self)
        self._cancel = Event()
        self._done = 0.0, 0  # files, and of how many; the worker assigns it
        self._is_example = False
        self.results: StudyResults | None = None
        self.sheet = named(QLineEdit(placeholderText="A CSV or Excel file"), "Sheet")
        self.folder = named(QLineEdit(placeholderText="Beside the sheet"), "Results folder")
        self.choose_sheet = button("Choose…", self._choose_sheet)
        self.choose_folder = button("Choose…", lambda: choose_folder(self, self.folder.setText))
        self.faces = check_box("Show faces in the report")
        self.overwrite = check_box("Replace an earlier study's results")
        self.overwrite.setToolTip(
            tip("As --overwrite. A file that you have edited is never replaced.")
        )
        self.run = button("", self._toggle, "primary")
        self.example = button(
            "Try an example", self._try_example, hint="It writes its own videos and sheet"
        )
        self.progress = progress_bar("Progress of the study")
        self.status = label(role="heading", wrap=True)
        self.notes = named(QPlainTextEdit(readOnly=True), "Notes")
        self.open_report = button("Open the report", lambda: self._show("report"), "primary")
        self.open_folder = button("Open the folder", lambda: self._show("folder"))
        self.open_sheet = button("Open the sheet", lambda: self._show("sheet"))
        self._ticker = QTimer(self, interval=200)
        self._ticker.timeout.connect(self._show_progress)
        self._worker.idle.connect(self.refresh)
        self.sheet.textChanged.connect(self.refresh)
        self._lay_out()

    def refresh(self) -> None:
        running, sheet = self._worker.busy, self.sheet.text().strip()
        self.run.setText("Stop" if running else "Run the study")
        self.run.setEnabled(not self._cancel.is_set() if running else bool(sheet))
        settings = (self.sheet, self.folder, self.choose_sheet, self.choose_folder, self.faces)
        for setting in (*settings, self.overwrite, self.example):
            setting.setEnabled(not running)
        self.progress.setVisible(running)
        self.status.setVisible(bool(self.status.text()))
        self.notes.setVisible(bool(self.notes.toPlainText()))
        for opener in (self.open_report, self.open_sheet, self.open_folder):
            opener.setVisible(self.results is not None)
        if not running:
            self._ticker.stop()

    def finish(self) -> None:
        self._cancel.set()
        self._worker.close()

    def _lay_out(self) -> None:
        fields: dict[str, QWidget | QLayout] = {
            "Sheet": row(self.sheet, self.choose_sheet),
            "": label(_COLUMNS, "muted", wrap=True),
            "Results": row(self.folder, self.choose_folder),
        }
        content = card(
            label("Run a study", "title"),
            label(_ABOUT, "muted", wrap=True),
            form(fields),
            column(self.faces, self.overwrite),
            row(self.run, self.example, None),
            self.progress,
            self.status,
            row(self.open_report, self.open_sheet, self.open_folder, None),
            self.notes,
            spacing=14,
            margin=24,
        )
        content.setMaximumWidth(820)
        layout = row(None, None)
        layout.insertWidget(1, content, 100)
        self.setLayout(column(layout, None))

    def _choose_sheet(self) -> None:
        kinds = f"Sheets ({' '.join(f'*{suffix}' for suffix in _SUFFIXES)})"
        choose_file(self, "Choose a study's sheet", kinds, self.sheet.setText)

    def _toggle(self) -> None:
        if self._worker.busy:
            self._cancel.set()
            self.refresh()
        else:
            sheet = Path(self.sheet.text().strip()).expanduser().absolute()
            self._start(sheet, sheet.parent / f"{sheet.stem} results")

    def _try_example(self) -> None:
        self._start(DEMO, user_documents_path() / "GPDE example study")

    def _start(self, sheet: Path | str, usual_folder: Path) -> None:
        folder = Path(self.folder.text().strip() or usual_folder).expanduser()
        faces, overwrite = self.faces.isChecked(), self.overwrite.isChecked()

        def work() -> StudyResults | None:
            with IMPORTING:
                from gpde_app.study.run import run_study
            try:
                return run_study(
                    sheet,
                    folder,
                    bank=self._bank,
                    jobs=None,
                    show_faces=faces,
                    overwrite=overwrite,
                    progress=lambda done, total: setattr(self, "_done", (done, total)),
                    cancel=self._cancel,
                )
            except CancelledError:
                return None

        self.results, self._done = None, (0.0, 0)
        self._is_example = sheet == DEMO
        self._cancel.clear()
        self.notes.clear()
        self._worker.run(work, self._conclude, self._fail)
        self._ticker.start()
        self._show_progress()
        self.refresh()

    def _show_progress(self) -> None:
        done, total = self._done
        self.progress.setValue(round(100 * done / max(total, 1)))
        counted = f"{int(done)} of {plural(total, 'file')} done" if total else "Starting…"
        filming = self._is_example and total <= 1  # its files are not counted yet
        self.status.setText("Filming the example's videos…" if filming else counted)

    def _conclude(self, results: StudyResults | None) -> None:
        self.results = results
        if results is None:
            self.status.setText("Stopped. The next run goes on from here.")
            return
        worries = [f"{results.doubtful} of doubtful quality"] * bool(results.doubtful)
        worries += [f"{results.failed} of them with a missing or damaged file"] * bool(
            results.failed
        )
        done = ", ".join([plural(results.count, "trial"), *worries])
        self.status.setText(f"Done: {done}. The results are in {results.report.parent}")
        self.notes.setPlainText("\n".join(results.notes))
        if not self.isVisible():
            self.told.emit(f"The study is done: {done}.")

    def _fail(self, why: str) -> None:
        self.status.setText("The study could not be run.")
        advice = why.replace("--overwrite", f"“{self.overwrite.text()}”")
        self.notes.setPlainText(advice.replace("--out", "results folder"))
        if not self.isVisible():
            self.warned.emit(self.notes.toPlainText())

    def _show(self, what: str) -> None:
        assert self.results
        report = self.results.report.absolute()
        path = {"report": report, "folder": report.parent, "sheet": self.results.sheet}[what]
        if not QDesktopServices.openUrl(QUrl.fromLocalFile(path)):
            self.warned.emit(f"No program here opens {path}. Open it yourself.")
