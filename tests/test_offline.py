"""A whole run of the app, in a process that reports each network socket it opens."""

import subprocess
import sys
from pathlib import Path

# Python's sockets are caught as they open, and a native library's while they are open.
WATCHED_RUN = """
import signal, socket, sys
import psutil, pytest

def audit(event, arguments):
    if event == "socket.__new__" and arguments[1] in (socket.AF_INET, socket.AF_INET6):
        print("SOCKET", event)
    elif event.startswith(("socket.getaddrinfo", "socket.gethostby")):
        print("SOCKET", event)
sys.addaudithook(audit)

from gpde_app.cli import main
from gpde_app.pipeline import Pipeline
from tests.cameras import FakeCameras
from tests.faces import demo_pixels

FakeCameras(pytest.MonkeyPatch()).plug(pixels=demo_pixels())
read, predictions = Pipeline.read, []

def watched(pipeline, scene):
    results = read(pipeline, scene)
    for connection in psutil.Process().net_connections("inet"):
        print("SOCKET", connection)
    predictions.append(results[0].prediction.expression)
    if len(predictions) == 10:
        {extra}
        print("PREDICTED")
        signal.raise_signal(signal.SIGTERM)
    return results

Pipeline.read = watched
main()
"""


def watched_run(extra=""):
    command = [sys.executable, "-c", WATCHED_RUN.format(extra=extra)]
    root = Path(__file__).parents[1]
    run = subprocess.run(command, cwd=root, capture_output=True, text=True, timeout=60)
    assert run.returncode == 0, run.stderr
    assert "PREDICTED" in run.stdout
    return run.stdout


def test_a_default_run_opens_no_network_socket():
    assert "SOCKET" not in watched_run()


def test_the_watch_would_notice_one():
    assert "SOCKET" in watched_run("socket.socket().close()")
