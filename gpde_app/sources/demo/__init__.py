"""A synthetic face for trying the app without a camera. It can follow the guided calibration."""

import math
import threading
import time
from collections.abc import Mapping
from functools import cached_property

import cv2

from gpde_app.arrays import Pixels
from gpde_app.core.frame import Frame
from gpde_app.core.prompts import PROMPTS, Kind, Prompt
from gpde_app.model.bank import Bank
from gpde_app.sources.demo.portrait import Portrait
from gpde_app.sources.live import LiveSource
from gpde_app.storage.bank_file import load_bank

FPS = 30
SIZE = 640, 480
LABEL = "Synthetic demo"

_SHOW = "rest", "happiness", "surprise", "talk", "anger", "disgust", "turn", "sadness", "fear"
_SCENE_SECONDS = 3.0
_EASING_SECONDS = 0.12
_BLINK_EVERY, _BLINK_SECONDS = 3.7, 0.2
_GESTURE = {"AU02": 1.0, "AU17": 1.0}  # what it shows when asked for its own
# Where the bank's mean alone is too mild, or too like another face.
_ACCENTS = {
    "smile": {"AU12": 1.6},
    "happiness": {"AU12": 0.5},
    "surprise": {"AU01": 0.5},
    "jaw": {"AU25": 0.6, "AU04": 0.2},
    "frown": {"AU04": 1.4, "AU07": 0.45, "AU09": 0.6, "anger": 0.3},
    "anger": {"anger": 1.3, "AU04": 0.7, "AU05": 0.5, "AU10": 0.3, "AU25": -0.35},
    "disgust": {"AU04": 0.4, "AU09": 0.3, "AU15": 0.55},
    "sadness": {"sadness": 1.15, "AU01": 0.4, "AU04": 0.3, "AU15": 0.4, "AU17": 0.3},
    "fear": {"fear": 0.5, "AU20": 0.9, "AU04": 0.4, "AU05": 0.3},
}


class Actor:
    """Draws the demo at any rising times, as fast as it is asked to."""

    def __init__(self, bank: Bank) -> None:
        self._portrait = Portrait(bank)
        self._amounts: dict[str, float] = {}
        self._seconds = -math.inf

    def act(self, seconds: float, prompt: Prompt | None = None) -> Pixels:
        """It eases into the prompt's face. Without one, it goes through its own show."""
        wanted = _wanted(prompt or _scene(seconds), seconds)
        ease = 1 - math.exp(-abs(seconds - self._seconds) / _EASING_SECONDS)
        self._seconds = seconds
        self._amounts = {
            name: (1 - ease) * self._amounts.get(name, 0) + ease * wanted.get(name, 0)
            for name in {**self._amounts, **wanted}
        }
        amounts = dict(self._amounts)
        amounts["AU43"] = max(amounts.get("AU43", 0), _blink(seconds))
        turn = amounts.pop("turn", 0) + 0.05 * math.sin(0.9 * seconds)
        seal = amounts.pop("seal", 0)
        return _staged(self._portrait.render(amounts, turn, seal), seconds)


class DemoSource(LiveSource):
    """The actor in real time. Read it from one thread; `follow` and `close` from any."""

    name = LABEL

    def __init__(self) -> None:
        self._prompt: Prompt | None = None
        self._frames = 0
        self._started = self._due = 0.0
        self._closing = threading.Event()

    @cached_property
    def _actor(self) -> Actor:
        return Actor(load_bank())

    @property
    def closed(self) -> bool:
        return self._closing.is_set()

    def follow(self, prompt: Prompt | None) -> None:
        self._prompt = prompt

    def read(self, timeout: float = 0.2) -> Frame | None:
        actor, wait = self._actor, self._due - time.perf_counter()
        if self._closing.wait(min(max(wait, 0), timeout)) or wait > timeout:
            return None
        now = time.perf_counter()
        self._started = self._started or now
        self._due = max(self._due + 1 / FPS, now)
        self._frames += 1
        seconds = now - self._started
        return Frame(actor.act(seconds, self._prompt), self._frames, seconds)

    def close(self) -> None:
        self._closing.set()


def _scene(seconds: float) -> Prompt:
    key = _SHOW[int(seconds / _SCENE_SECONDS + 0.5) % len(_SHOW)]
    return next(prompt for prompt in PROMPTS if prompt.key == key)


def _wanted(prompt: Prompt, seconds: float) -> Mapping[str, float]:
    if prompt.kind is Kind.TURN:
        return {"turn": 0.62 * math.sin(math.tau * seconds / _SCENE_SECONDS)}
    if prompt.kind is Kind.TALK:
        return {"AU25": abs(math.sin(7 * seconds) * math.sin(2.3 * seconds))}
    if prompt.kind is Kind.PEAK and not prompt.movements:
        return _GESTURE
    seal = {"seal": 1.0} if prompt.present and prompt.labels.get("AU25") is False else {}
    return dict.fromkeys(prompt.movements, 1.0) | _ACCENTS.get(prompt.key, {}) | seal


def _blink(seconds: float) -> float:
    into_blink = seconds % _BLINK_EVERY - (_BLINK_EVERY - _BLINK_SECONDS)
    return math.sin(math.pi * into_blink / _BLINK_SECONDS) if into_blink > 0 else 0.0


def _staged(portrait: Pixels, seconds: float) -> Pixels:
    """Head and shoulders, swaying about the chest, under the label."""
    sway = cv2.getRotationMatrix2D((262, 420), 1.2 * math.sin(0.7 * seconds), 1.36)
    sway[0, 2] += 58 + 3 * math.sin(0.5 * seconds)
    sway[1, 2] += 116 + 2 * math.sin(1.3 * seconds)
    frame = cv2.warpAffine(portrait, sway, SIZE)
    cv2.putText(frame, LABEL, (476, 28), cv2.FONT_HERSHEY_DUPLEX, 0.6, (60, 30, 10), 1, cv2.LINE_AA)
    return frame
