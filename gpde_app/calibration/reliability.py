"""How well a profile reads its own poses when each is left out of the fit."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import Enum
from typing import NamedTuple

from gpde_app.core.outputs import EXPRESSIONS, is_au
from gpde_app.core.prediction import Prediction
from gpde_app.core.profile import Profile, Sample
from gpde_app.core.prompts import OPTIONAL_PROMPTS, PROMPTS, Prompt, gesture_prompts, prompt_key
from gpde_app.model.bank import Bank
from gpde_app.model.model import Model

_MAX_FITS = 24  # with more poses than this, several are left out at a time


class Grade(Enum):
    GOOD = "good"
    FAIR = "fair"
    POOR = "poor"
    UNTESTED = "untested"


@dataclass(frozen=True)
class Reliability:
    """One output's record, in frames."""

    name: str
    hits: int
    positives: int
    false_alarms: int
    negatives: int
    testable: bool  # whichever pose is left out, the rest show it both present and absent
    mistakes_before: int  # of the bank alone, on the same frames
    prompts: tuple[Prompt, ...] = ()  # the poses that would help most

    @property
    def misses(self) -> int:
        return self.positives - self.hits

    @property
    def mistakes(self) -> int:
        return self.misses + self.false_alarms

    @property
    def f1(self) -> float:
        return 2 * self.hits / max(2 * self.hits + self.mistakes, 1)

    @property
    def grade(self) -> Grade:
        if not self.testable:
            return Grade.UNTESTED
        return Grade.GOOD if self.f1 >= 0.8 else Grade.FAIR if self.f1 >= 0.5 else Grade.POOR

    @property
    def summary(self) -> str:
        if not (self.positives and self.negatives):
            return f"No frame shows it {'absent' if self.positives else 'present'}."
        if not self.testable:
            return "Taught, but a test needs a second pose or clip."
        return (
            f"Found in {self.hits} of {self.positives} frames; "
            f"a false alarm in {self.false_alarms} of {self.negatives}."
        )

    @property
    def advice(self) -> str:
        if self.grade is Grade.GOOD:
            return ""
        if not self.prompts:
            return "Label more frames that show it."
        return f"Add: {self.prompts[0].text}."


class _Trial(NamedTuple):
    """A sample that was left out, and the outputs that were found in it."""

    sample: Sample
    fold: int
    before: set[str]  # by the bank alone
    after: set[str]  # by a model that never saw its pose


def assess(bank: Bank, profile: Profile) -> list[Reliability]:
    """For every expression, AU and gesture. It fits once per pose, so call it from a worker."""
    trials = list(_trials(bank, profile))
    gestures = [gesture.name for gesture in profile.gestures]
    return [_tally(name, trials) for name in (*EXPRESSIONS, *bank.aus, *gestures)]


def _trials(bank: Bank, profile: Profile) -> Iterator[_Trial]:
    """An accepted frame is no test, as its labels are the model's own."""
    generic, poses = Model(bank), defaultdict(list)
    for sample in profile.samples:
        poses[sample.group or sample.id].append(sample)
    for fold in range(min(len(poses), _MAX_FITS)):
        left_out = {sample for pose in list(poses.values())[fold::_MAX_FITS] for sample in pose}
        kept = tuple(sample for sample in profile.samples if sample not in left_out)
        model = Model(bank, replace(profile, samples=kept))
        for sample in (s for s in profile.samples if s in left_out and not s.accepted):
            (features,) = bank.features.of_kept([sample.face])
            before, after = (_found(each.read(sample.face, features)) for each in (generic, model))
            yield _Trial(sample, fold, before, after)


def _found(seen: Prediction) -> set[str]:
    gestures = (name for name, probability in seen.gestures.items() if probability >= 0.5)
    return {seen.expression, *seen.active_aus, *gestures}


def _tally(name: str, trials: Sequence[_Trial]) -> Reliability:
    present, absent = ([t for t in trials if _label(t.sample, name) == on] for on in (True, False))
    missed = [trial for trial in present if name not in trial.after]
    alarms = [trial for trial in absent if name in trial.after]
    shown, withheld = (len({trial.fold for trial in side}) for side in (present, absent))
    record = Reliability(
        name,
        hits=len(present) - len(missed),
        positives=len(present),
        false_alarms=len(alarms),
        negatives=len(absent),
        testable=min(shown, withheld) > 1,
        mistakes_before=sum(name not in t.before for t in present)
        + sum(name in t.before for t in absent),
    )
    if record.grade is Grade.GOOD:
        return record
    if not (is_au(name) or name in EXPRESSIONS):
        return replace(record, prompts=gesture_prompts(name))
    # Ask for more of the side that fails or is missing, first the very poses that were misread.
    wanted = len(missed) >= len(alarms) if record.testable else shown <= max(withheld, 1)
    misread = Counter(prompt_key(trial.sample.group) for trial in (missed if wanted else alarms))
    helpful = [prompt for prompt in (*PROMPTS, *OPTIONAL_PROMPTS) if _label(prompt, name) is wanted]
    return replace(record, prompts=tuple(sorted(helpful, key=lambda p: -misread[p.key])[:3]))


def _label(labelled: Sample | Prompt, name: str) -> bool | None:
    if name in EXPRESSIONS:
        return None if labelled.expression is None else labelled.expression == name
    return labelled.labels.get(name)
