import csv
import shutil
import threading
from concurrent.futures import CancelledError

from PySide6.QtGui import QDesktopServices

from tests.ui.user import wait


def run(user, sheet):
    page = user.window.study
    user.go_to("Study")
    user.click(page.choose_sheet)
    user.answer(sheet)
    user.click(page.run)
    return page


def test_a_sheet_becomes_tables_and_a_report(launch, clip, tmp_path, monkeypatch):
    opened = []
    monkeypatch.setattr(QDesktopServices, "openUrl", opened.append)
    shutil.copy(clip, tmp_path / "a.avi")
    (tmp_path / "plan.csv").write_text("participant,file,start,end\nP1,a.avi,0.4,0.6\n")
    user = launch()

    page = run(user, tmp_path / "plan.csv")
    warnings = []
    page.warned.connect(warnings.append)
    user.click(page.open_report)
    user.click(page.open_sheet)

    with (tmp_path / "plan results" / "trials.csv").open(encoding="utf-8-sig") as file:
        (trial,) = csv.DictReader(file)
    assert float(trial["p_happiness_mean"]) > 0.5
    assert page.status.text().startswith("Done: 1 trial")
    assert [url.fileName() for url in opened] == ["report.html", "plan.csv"]
    assert "report.html. Open it yourself" in warnings[0]  # as no program took it


def test_a_faulty_sheet_is_explained_on_the_page(launch, tmp_path):
    (tmp_path / "plan.csv").write_text("participant,video\nP1,a.avi\n")

    page = run(launch(), tmp_path / "plan.csv")

    wait(lambda: page.notes.isVisible() and page.run.isEnabled())
    assert "file" in page.notes.toPlainText()


def test_a_study_can_be_stopped(launch, tmp_path, monkeypatch):
    def endless(*_, progress, cancel, **__):
        assert threading.current_thread() is not threading.main_thread()
        progress(1.5, 4)
        cancel.wait(60)
        raise CancelledError

    monkeypatch.setattr("gpde_app.study.run.run_study", endless)
    (tmp_path / "plan.csv").touch()
    user = launch()
    page = run(user, tmp_path / "plan.csv")
    wait(lambda: page.status.text() == "1 of 4 files done")

    user.click(page.run)

    wait(lambda: page.status.text().startswith("Stopped") and page.run.text() == "Run the study")
