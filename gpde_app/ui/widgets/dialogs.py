"""Questions to the user. None blocks: the answer goes to `then`, and a refusal nowhere."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QFileDialog, QInputDialog, QMessageBox, QWidget

Answer = Callable[[str], object]


def choose_file(parent: QWidget, title: str, kinds: str, then: Answer, folder: str = "") -> None:
    dialog = QFileDialog(parent, title, folder, kinds, fileMode=QFileDialog.FileMode.ExistingFile)
    dialog.fileSelected.connect(then)
    _open(dialog)


def choose_folder(parent: QWidget, then: Answer) -> None:
    dialog = QFileDialog(parent, "Choose a folder", fileMode=QFileDialog.FileMode.Directory)
    dialog.fileSelected.connect(then)
    _open(dialog)


def choose_new_file(parent: QWidget, title: str, name: str, suffix: str, then: Answer) -> None:
    """The dialog asks before a file is replaced."""
    dialog = QFileDialog(
        parent, title, "", f"*{suffix}", acceptMode=QFileDialog.AcceptMode.AcceptSave
    )
    dialog.setDefaultSuffix(suffix)
    dialog.selectFile(f"{name}{suffix}")
    dialog.fileSelected.connect(then)
    _open(dialog)


def ask_text(parent: QWidget, title: str, question: str, text: str, then: Answer) -> None:
    dialog = QInputDialog(parent)
    dialog.setWindowTitle(title)
    dialog.setLabelText(question)
    dialog.setTextValue(text)
    dialog.textValueSelected.connect(lambda answer: then(answer.strip()))
    _open(dialog)


def inform(parent: QWidget, title: str, text: str) -> None:
    _open(_message(parent, title, text))


def confirm(parent: QWidget, verb: str, text: str, then: Callable[[], object]) -> None:
    box = _message(parent, verb, text)
    box.addButton(verb, QMessageBox.ButtonRole.DestructiveRole).clicked.connect(lambda: then())
    box.setDefaultButton(box.addButton(QMessageBox.StandardButton.Cancel))
    _open(box)


def _message(parent: QWidget, title: str, text: str) -> QMessageBox:
    box = QMessageBox(parent)
    box.setWindowTitle(title)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText(text)
    return box


def _open(dialog: QDialog) -> None:
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.open()
