"""The profile in use and its model. Every edit is saved and fitted in the background."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from gpde_app.calibration.history import History
from gpde_app.core.profile import Profile
from gpde_app.errors import GpdeError
from gpde_app.storage import store
from gpde_app.storage.rules import MAX_NAME_LENGTH
from gpde_app.ui.state.worker import IMPORTING, Worker

if TYPE_CHECKING:
    from gpde_app.model.bank import Bank
    from gpde_app.model.model import Model

DEFAULT_NAME, DEMO_NAME = "default", "Demo"


@dataclass
class _File:
    """Touched by the disk's thread only. After a failed save, the next one makes up for it."""

    name: str
    saved: Profile = field(default_factory=Profile)

    def save(self, profile: Profile) -> None:
        if profile != self.saved:
            store.save_profile(self.name, profile, self.saved)
            self.saved = profile

    def make(self) -> None:
        if not store.profile_path(self.name).exists():
            store.create_profile(self.name, self.saved)


class ProfileController(QObject):
    settling = Signal()  # the last chance to add what is still unsaved to this profile
    undone = Signal(str)  # or redone, in words
    switched = Signal()  # to another profile
    edited = Signal()  # `profile` is another one, also after a switch
    fitted = Signal()  # `model` has caught up
    failed = Signal(str)
    unusable = Signal(str)  # the bank did not load, so there will be no model

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.name = ""  # or a path; empty until the first profile has loaded
        self.for_demo = False  # the demo's face is kept out of the user's profiles
        self.teaching = False  # the user is copying prompts, so their face commands nothing
        self.history = History(Profile())
        self.generic: Model | None = None
        self.model: Model | None = None
        self._file = self._stand_in = _File(DEFAULT_NAME)
        self._awaited = DEFAULT_NAME
        self._disk, self._fitter = Worker("disk", self), Worker("fit", self)
        self._disk.failed.connect(self.failed)
        self._fitter.failed.connect(self._fit_failed)

    @property
    def profile(self) -> Profile:
        return self.history.profile

    @property
    def aus(self) -> tuple[str, ...]:
        """Those of the bank; none until it has loaded."""
        return self.generic.bank.aus if self.generic else ()

    @property
    def title(self) -> str:
        return Path(self.name).stem if _is_path(self.name) else self.name

    @property
    def first_name(self) -> str:
        return DEMO_NAME if self.for_demo else DEFAULT_NAME

    @property
    def wanted(self) -> bool:
        """False for an unused stand-in for a profile that could not be read."""
        return self._file is not self._stand_in or bool(self.profile.samples)

    @property
    def fitting(self) -> bool:
        return self.model is None or self.model.profile is not self.profile

    @property
    def busy(self) -> bool:
        return self._disk.busy or self._fitter.busy

    def start(self, bank: Path | None) -> None:
        def loaded(generic: Model) -> None:
            self.generic = generic
            self.open(self._awaited)

        self._fitter.run(lambda: _generic_model(bank), loaded, self.unusable.emit)

    def open(self, name: str) -> None:
        """Unlike `switch`, it waits for the bank, and never stays with the present profile."""
        self.settling.emit()
        self._awaited = name
        if self.generic:
            self._disk.run(lambda: _read(name), self._adopt, self._start_afresh)

    def edit(self, change: Callable[[History], object]) -> bool:
        """Whether the change was accepted."""
        before = self.profile
        try:
            change(self.history)
        except GpdeError as error:
            self.failed.emit(str(error))
            return False
        profile, file = self.profile, self._file
        if profile is not before:
            self._disk.run(lambda: file.save(profile) if self._is_latest(file, profile) else None)
            self._fit()
        return True

    def undo(self) -> None:
        self.settling.emit()
        if self.history.can_undo and self.edit(History.undo):
            self.undone.emit("The last change to the profile was undone.")

    def redo(self) -> None:
        self.settling.emit()
        if self.history.can_redo and self.edit(History.redo):
            self.undone.emit("The change was made again.")

    def switch(self, name: str) -> None:
        self.settling.emit()
        self._disk.run(lambda: _read(name), self._adopt)

    def create(self, name: str) -> None:
        self._disk.run(lambda: store.create_profile(name), lambda _: self.switch(name))

    def bring_in(self, path: Path) -> None:
        # A download may be called “Ana (1)”, which is no name for a profile.
        words = re.findall(r"\w+(?:-\w+)*", path.stem[: MAX_NAME_LENGTH - len(" 99")])
        stem = " ".join(words) or "imported"
        self._disk.run(lambda: store.import_profile(path, _free_name(stem)), self.switch)

    def export(self, path: Path, then: Callable[[Path], object]) -> None:
        self.settling.emit()
        file = self._file
        self._disk.run(file.make)
        self._disk.run(lambda: store.export_profile(file.name, path, overwrite=True), then)

    def rename(self, name: str) -> None:
        file = self._file

        def move() -> None:
            file.make()
            store.rename_profile(file.name, name)
            file.name = str(Path(file.name).with_stem(name)) if _is_path(file.name) else name

        self._disk.run(move, lambda _: self._announce())

    def delete(self) -> None:
        self.settling.emit()
        file = self._file

        def remove() -> _File:
            file.make()
            store.delete_profile(file.name)
            others = (n for n in store.list_profiles() if (n == DEMO_NAME) == self.for_demo)
            return _read(next(others, self.first_name))

        def stranded(why: str) -> None:
            if store.profile_path(file.name).exists():
                self.failed.emit(why)
            else:
                self._start_afresh(why)

        self._disk.run(remove, self._adopt, stranded)

    def close(self) -> None:
        """A fit can be made again at the next launch, but what waits to be saved is saved."""
        self.settling.emit()
        self._fitter.forget()
        file, profile = self._file, self.profile
        self._disk.run(lambda: file.save(profile))  # in case the last save failed
        self._disk.close()
        self._fitter.close()

    def _is_latest(self, file: _File, profile: Profile) -> bool:
        """A save may be skipped when a later one to the same file is on its way."""
        return file is not self._file or profile is self.profile

    def _start_afresh(self, why: str) -> None:
        self._stand_in = _File(_free_name())  # a damaged file is left as it is
        self._adopt(self._stand_in)
        self.failed.emit(f"{why} Using the empty profile “{self.name}” instead.")

    def _adopt(self, file: _File) -> None:
        self._file, self.history = file, History(file.saved)
        self._announce()
        self._fit()

    def _announce(self) -> None:
        self.name = self._file.name
        self.switched.emit()

    def _fit(self) -> None:
        assert self.generic
        bank, profile = self.generic.bank, self.profile
        self._fitter.forget()
        self._fitter.run(lambda: _personal_model(bank, profile), self._use)
        self.edited.emit()

    def _use(self, model: Model | None) -> None:
        self.model = model
        self.fitted.emit()

    def _fit_failed(self, why: str) -> None:
        self.failed.emit(f"The profile could not be learnt, so the generic model is in use. {why}")
        self._use(self.generic)


def _generic_model(bank: Path | None) -> Model:
    with IMPORTING:
        from gpde_app.model.model import Model
        from gpde_app.storage.bank_file import load_bank

        return Model(load_bank(bank))


def _personal_model(bank: Bank, profile: Profile) -> Model:
    with IMPORTING:  # throughout, as a first fit imports the optimiser
        from gpde_app.model.model import Model

        return Model(bank, profile)


def _read(name: str) -> _File:
    """A profile that is not there yet starts empty, and is written with its first frame."""
    path = store.profile_path(name)
    name = str(path) if _is_path(name) else name  # the next launch may be from another folder
    return _File(name, store.load_profile(name) if path.exists() else Profile())


def _is_path(name: str) -> bool:
    return name.lower().endswith(store.SUFFIX)


def _free_name(stem: str = DEFAULT_NAME) -> str:
    names = (stem if number == 1 else f"{stem} {number}" for number in count(1))
    return next(name for name in names if not store.profile_path(name).exists())
