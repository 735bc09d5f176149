"""The set-up script, which must start on a bare Python and ask before it uses sudo."""

import os
import subprocess
import sys

import pytest

import run

posix = pytest.mark.skipif(os.name == "nt", reason="Windows has no sudo")


@pytest.fixture
def commands(monkeypatch):
    called = []
    monkeypatch.setattr(run.subprocess, "run", lambda command, **_: called.append(command))
    monkeypatch.setattr(run.os, "geteuid", lambda: 1000)
    return called


def answer(monkeypatch, text, terminal=True):
    monkeypatch.setattr(run.sys.stdin, "isatty", lambda: terminal)
    monkeypatch.setattr("builtins.input", lambda prompt: text)


def test_it_needs_only_the_standard_library():
    subprocess.run([sys.executable, "-S", "-c", "import run"], cwd=run.ROOT, check=True)


@posix
def test_sudo_is_used_after_a_yes(monkeypatch, commands):
    answer(monkeypatch, "y")
    run.run_as_root(["dnf", "install", "x"])
    assert commands == [["sudo", "dnf", "install", "x"]]


@posix
@pytest.mark.parametrize(("text", "terminal"), [("", True), ("n", True), ("y", False)])
def test_otherwise_the_command_is_only_shown(monkeypatch, commands, capsys, text, terminal):
    answer(monkeypatch, text, terminal)
    with pytest.raises(SystemExit):
        run.run_as_root(["apt-get", "install", "x"])
    assert commands == []
    assert "sudo apt-get install x" in capsys.readouterr().out
