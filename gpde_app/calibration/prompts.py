"""What the guide asks for, and the labels that each request implies."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum, auto

from gpde_app.outputs import AUS
from gpde_app.profile import Profile


class Kind(Enum):
    """Which frames of a hold are worth keeping."""

    REST = auto()  # the most typical ones
    PEAK = auto()  # those farthest from rest
    TALK = auto()  # the most varied ones
    TURN = auto()  # the most varied ones, and the head may be turned


@dataclass(frozen=True)
class Prompt:
    key: str
    text: str
    kind: Kind
    frames: int
    expression: str | None = None
    labels: Mapping[str, bool] = field(default_factory=dict)  # whatever is left out is unknown

    @property
    def movements(self) -> tuple[str, ...]:
        """The bank's movements that picture it."""
        if self.expression not in (None, "neutral") and self.key == self.expression:
            return (self.key,)
        return tuple(au for au in AUS if self.labels.get(au))


def _prompt(
    key: str,
    text: str,
    frames: int,
    expression: str | None = None,
    present: tuple[int, ...] = (),
    unknown: tuple[int, ...] = (),
    kind: Kind = Kind.PEAK,
) -> Prompt:
    """AUs that often come along unasked are `unknown`. The rest are absent."""
    labels = {au: int(au[2:]) in present for au in AUS if int(au[2:]) not in unknown}
    return Prompt(key, text, kind, frames, expression, labels)


PROMPTS = (
    _prompt("rest", "Relax your face and look at the screen", 3, "neutral", kind=Kind.REST),
    _prompt("turn", "Stay relaxed and turn your head a little, left and right", 2, "neutral", (), (43,), Kind.TURN),
    _prompt("talk", "Count aloud, and blink as you always do", 2, "neutral", (), (25, 26, 43), Kind.TALK),
    _prompt("smile", "Smile with your lips closed", 2, "happiness", (12,), (6, 7)),
    _prompt("happiness", "Look delighted: smile widely and show your teeth", 2, "happiness", (6, 12, 25), (7, 10, 26)),
    _prompt("brows", "Raise your eyebrows", 2, None, (1, 2), (5,)),
    _prompt("jaw", "Let your jaw drop", 1, None, (25, 26)),
    _prompt("surprise", "Look surprised: brows up, eyes wide, mouth open", 2, "surprise", (1, 2, 5, 25, 26)),
    _prompt("frown", "Frown: pull your eyebrows down and together", 2, None, (4,), (7,)),
    _prompt("squint", "Narrow your eyes, as if in bright sun", 1, None, (7,), (4, 6, 9, 43)),
    _prompt("anger", "Look angry: frown hard and glare", 2, "anger", (4,), (5, 7, 9, 10, 17, 25)),
    _prompt("nose", "Wrinkle your nose", 1, None, (9,), (4, 6, 7, 10, 17, 25)),
    _prompt("disgust", "Look disgusted: screw up your face and raise your upper lip", 2, "disgust", (4, 7, 10), (6, 9, 15, 17, 25, 43)),
    _prompt("pout", "Pout: push your chin and lower lip up", 1, None, (17,), (4, 15)),
    _prompt("sadness", "Look sad: turn the corners of your mouth down", 2, "sadness", (15,), (1, 4, 7, 17, 43)),
    _prompt("fear", "Look afraid: eyes wide, lips apart and stretched sideways", 2, "fear", (5, 20, 25), (1, 2, 4, 26)),
    _prompt("eyes", "Close your eyes gently, and open them after a slow count to five", 1, "neutral", (43,)),
)  # fmt: skip

_GESTURE_TAKES = 3


def gesture_prompts(name: str) -> tuple[Prompt, ...]:
    """A few takes of a gesture, between examples of what must not set it off."""
    rest, turn, talk = (
        Prompt(f"gesture-{prompt.key}", prompt.text, prompt.kind, 3, labels={name: False})
        for prompt in PROMPTS[:3]
    )
    takes = (
        Prompt(
            f"gesture-{take}",
            f"Show “{name}” and hold it ({take} of {_GESTURE_TAKES})",
            Kind.PEAK,
            2,
            labels={name: True},
        )
        for take in range(1, _GESTURE_TAKES + 1)
    )
    first, second, third = takes
    return rest, first, talk, second, turn, third


def missing_prompts(profile: Profile) -> tuple[Prompt, ...]:
    """Those of which the profile has no frame: where an interrupted calibration goes on."""
    shown = {prompt_key(sample.group) for sample in profile.samples}
    return tuple(prompt for prompt in PROMPTS if prompt.key not in shown)


def pose_group(prompt: Prompt, run: str) -> str:
    return f"{prompt.key}:{run}"


def prompt_key(group: str) -> str:
    return group.partition(":")[0]
