"""Remakes the pictures in this folder by calibrating the demo in the real window.

From the checkout, on a screen of 1280 by 720 or more: `python -m docs.images.remake`
"""

import os
import tempfile
from pathlib import Path

from gpde_app.calibration.guide import Phase
from gpde_app.ui.application import create_application
from tests.ui.user import User, pause, wait

FOLDER = Path(__file__).parent


def main() -> None:
    _application = create_application()
    user = User("demo", "Demo")
    window = user.sees_a_face()
    user.choose(window.header.view, "Dark theme")
    user.click(window.live.calibrate)
    user.click(window.calibrate.begin)
    guide = window.calibrate.guiding.guide
    wait(lambda: guide.prompt.key == "happiness" and guide.phase is Phase.HOLD)
    pause(1.2)
    window.grab().save(str(FOLDER / "calibrating.png"))
    while not guide.done:
        pause(1)
    user.click(window.calibrate.go_live)
    pause(25)  # until the timeline is full of the demo's own show
    wait(lambda: window.live.headline.text == "Happiness")
    pause(0.8)
    window.grab().save(str(FOLDER / "window.png"))
    user.leave()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ["GPDE_HOME"] = home
        main()
