"""Frames in, results out: the one path that the window, the command line and Python share."""

from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

from gpde_app.core.face import Face
from gpde_app.core.frame import Frame
from gpde_app.core.result import Result
from gpde_app.errors import GpdeError
from gpde_app.model.blinks import Blinks
from gpde_app.model.face_state import FaceState
from gpde_app.model.model import Model
from gpde_app.model.owner import owner_of, without_profile
from gpde_app.tracking.tracker import Sighting, Tracker

Faces = int | Literal["one", "all"]  # a number is a `face_id`


class Subject(NamedTuple):
    """A face to be read."""

    face_id: int
    face: Face
    model: Model
    stranger: bool  # to the model's profile


class Scene(NamedTuple):
    """A frame that has been tracked, and is still to be read."""

    frame: Frame
    subjects: list[Subject]
    bystanders: Sequence[Subject] = ()  # in view and not read; their faces may be a second old

    @property
    def face_count(self) -> int:
        return len(self.subjects) + len(self.bystanders)


class Pipeline:
    """For one video or camera. A result never depends on later frames.

    `model` may be replaced at any time, from any thread. `models` has others for some face ids.
    `track` and `read` share no state, so each can run on a thread of its own, in frame order.
    """

    def __init__(
        self,
        model: Model,
        *,
        smoothing: bool = True,
        faces: Faces = "one",
        models: Mapping[int, Model] | None = None,
        check_owner: bool = True,
    ) -> None:
        if faces not in ("one", "all") and not (isinstance(faces, int) and faces >= 0):
            raise GpdeError(f'{faces!r} names no faces. Give "one", "all", or a face_id from 0.')
        self.model = model
        self._models, self._faces = dict(models or {}), faces
        self._smoothing, self._check_owner = smoothing, check_owner
        # An id means the same person as under "all" only if everyone is followed.
        self._tracker = Tracker(everyone=faces != "one")
        self._point: tuple[float, float] | None = None
        self._picked = False
        self._states: dict[int, tuple[FaceState, Blinks]] = {}
        self._last_read: list[int] = []

    def process(self, frame: Frame) -> Result:
        """The result of the followed face. Of several, that of the lowest id."""
        return self.process_all(frame)[0]

    def process_all(self, frame: Frame) -> list[Result]:
        return self.read(self.track(frame))

    def interrupt(self, frame: Frame) -> Result:
        """A result with no face, for a gap in the frames. It ends every held gesture."""
        ends = tuple(event for result in self.read(Scene(frame, [])) for event in result.events)
        return Result(frame, events=ends, aus=self.model.bank.aus)

    def choose_at(self, x: float, y: float) -> None:
        """Follow the face at this pixel of the next frame, if there is one. From any thread."""
        self._point = x, y

    def track(self, frame: Frame) -> Scene:
        tracker = self._tracker
        tracker.track(frame.pixels)
        point, self._point = self._point, None
        if point and (picked := tracker.id_at(frame.pixels, *point)) is not None:
            tracker.choose(frame.pixels, picked)
            self._picked = True
            if isinstance(self._faces, int):
                self._faces = picked
        subjects = self._subjects(tracker.sightings)
        if self._faces == "all":
            return Scene(frame, subjects)
        if self._faces == "one" and not self._picked:
            owners = [subject.face_id for subject in subjects if not subject.stranger]
            if owners and any(s.stranger and s.face_id == tracker.chosen_id for s in subjects):
                tracker.choose(frame.pixels, owners[0])
                subjects = self._subjects(tracker.sightings)
        wanted = tracker.chosen_id if self._faces == "one" else self._faces
        bystanders = [subject for subject in subjects if subject.face_id != wanted]
        return Scene(frame, [s for s in subjects if s.face_id == wanted], bystanders)

    def read(self, scene: Scene) -> list[Result]:
        """A result for each subject, or one with no face.

        Under "all", a face that is lost while it holds a gesture gets a last result that ends it.
        """
        results = [self._read(subject, scene) for subject in scene.subjects]
        keys = [self._key(subject) for subject in scene.subjects]
        model, frame = self.model, scene.frame
        for key in (key for key in self._last_read if key not in keys):
            _, events = self._states[key][0].update(model, None, frame.timestamp)
            if events:
                face_id = key if self._faces == "all" else None
                results.append(Result(frame, None, None, events, model.bank.aus, face_id))
        self._last_read = keys
        return results or [Result(frame, aus=model.bank.aus)]

    def _subjects(self, sightings: list[Sighting]) -> list[Subject]:
        default, likenesses = self.model, [sighting.likeness for sighting in sightings]
        models = [self._models.get(sighting.face_id, default) for sighting in sightings]
        owners = {model: owner_of(model) for model in models if self._check_owner}
        verdicts = {model: owner.strangers(likenesses) for model, owner in owners.items() if owner}
        return [
            Subject(seen.face_id, seen.face, model, model in verdicts and verdicts[model][index])
            for index, (seen, model) in enumerate(zip(sightings, models, strict=True))
        ]

    def _key(self, subject: Subject) -> int:
        """Whoever is the one followed face has the one state, so a single stream of events."""
        return subject.face_id if self._faces == "all" else 0

    def _read(self, subject: Subject, scene: Scene) -> Result:
        key, face, frame = self._key(subject), subject.face, scene.frame
        if key not in self._states:
            self._states[key] = FaceState() if self._smoothing else FaceState(smoothing=0), Blinks()
        state, blinks = self._states[key]
        model = without_profile(subject.model) if subject.stranger else subject.model
        prediction, events = state.update(model, face, frame.timestamp)
        blink = prediction is not None and blinks.update(face, prediction, frame.timestamp)
        return Result(
            frame, face, prediction, events, model.bank.aus, subject.face_id,
            scene.face_count, subject.stranger, blink,
        )  # fmt: skip
