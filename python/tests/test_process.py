"""Failures, interruptions, and how the command is found."""

import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pyarrow as pa
import pytest

import lakediff


def test_no_answer_is_an_error_with_the_commands_message(scratch):
    twice = pa.table({"id": [1, 1]})
    with pytest.raises(lakediff.Error) as failure:
        lakediff.assert_equal(twice, twice.slice(1), key="id")
    assert "--allow-duplicates" in str(failure.value) and not str(failure.value).startswith("error")
    assert failure.value.result is None and list(scratch.iterdir()) == []


def test_expected_is_the_left_side(scratch):
    fewer, more = pa.table({"id": [1]}), pa.table({"id": [1, 2]})
    lakediff.assert_equal(more, fewer, accept=["added"])
    with pytest.raises(AssertionError, match=r"--- expected \(pyarrow Table\)\n\+\+\+ actual(.|\n)*-1 removed"):
        lakediff.assert_equal(fewer, more, accept=["added"])
    assert list(scratch.iterdir()) == []


def test_notes_are_logged(caplog):
    lakediff.assert_equal(pa.table({"id": [1]}), pa.table({"id": [1]}), where="false")
    assert [(record.name, "--where" in record.message) for record in caplog.records] == [("lakediff", True)]


def test_pytest_shows_the_report_and_no_frame_of_ours(example):
    Path("test_it.py").write_text(
        f"import lakediff\ndef test_differ(): lakediff.assert_equal(*{list(map(str, example))}, key='id')\n"
        "def test_missing(): lakediff.assert_equal('a.parquet', 'b.parquet')\n"
    )
    shown = subprocess.run([sys.executable, "-m", "pytest"], capture_output=True, text=True).stdout
    assert "2 failed" in shown and "address.city: 'Delft' → 'Leiden'" in shown and "lakediff.Error: left side" in shown
    assert "lakediff/_" not in shown and "contextlib" not in shown


@pytest.mark.parametrize("interruption", [signal.SIGINT, signal.SIGTERM], ids=lambda number: number.name)
def test_an_interruption_stops_the_child_and_leaves_nothing(interruption, scratch):
    os.mkfifo("pipe.csv")
    script = """if True:
        import signal, sys, lakediff, pyarrow
        signal.signal(signal.SIGINT, signal.default_int_handler)
        signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))  # As a scheduler's worker does.
        lakediff.diff(pyarrow.table({"a": [1]}), "pipe.csv")
    """
    with subprocess.Popen([sys.executable, "-c", script], stderr=subprocess.PIPE) as python:
        # This waits until the command reads. Only Python gets the signal, as in a notebook.
        with open("pipe.csv", "wb", buffering=0) as pipe:
            assert list(scratch.glob("*/left*"))
            python.send_signal(interruption)
            errors = python.communicate(timeout=60)[1]
            with pytest.raises(BrokenPipeError):
                pipe.write(b"a\n")
    assert (b"KeyboardInterrupt" in errors) == (interruption == signal.SIGINT)
    assert list(scratch.iterdir()) == []


def test_a_full_disk_is_an_error_and_leaves_nothing(scratch):
    script = """if True:
        import resource, lakediff, pyarrow
        resource.setrlimit(resource.RLIMIT_FSIZE, (10_000, 10_000))
        table = pyarrow.table({"a": range(100_000)})
        lakediff.diff(table, table)
    """
    errors = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stderr
    assert errors.splitlines()[-1].startswith("lakediff.Error: left side:") and "too large" in errors
    assert list(scratch.iterdir()) == []


def test_results_that_are_left_open_go_at_exit_but_not_at_that_of_a_fork(scratch, example):
    script = """if True:
        import os, sys, lakediff
        result = lakediff.diff(*sys.argv[1:], key="id")
        if os.fork() == 0:
            sys.exit()
        os.wait()
        assert result.to_json()
    """
    subprocess.run([sys.executable, "-W", "error", "-c", script, *example], check=True)
    assert list(scratch.iterdir()) == []


@pytest.mark.parametrize(
    ("script", "message"), [("kill -9 $$", "ended with code -9"), ("exit 0", "no report"), (None, "cannot run")]
)
def test_a_command_that_dies_never_passes(script, message, monkeypatch):
    if script:
        Path("command").write_text(f"#!/bin/sh\n{script}\n")
        Path("command").chmod(0o700)
    monkeypatch.setenv("LAKEDIFF_BINARY", "command")
    with pytest.raises(lakediff.Error, match=message):
        lakediff.assert_equal("a", "b")


@pytest.mark.parametrize(("site", "scripts"), [("to", "to/bin"), ("prefix/lib/python3/site-packages", "prefix/bin")])
def test_the_module_runs_the_command_that_was_installed_with_it(site, scripts, root, example, monkeypatch):
    shutil.copytree(root / "python/lakediff", Path(site, "lakediff"))
    Path(scripts).mkdir()
    Path(scripts, "lakediff").symlink_to(os.environ["LAKEDIFF_BINARY"])
    monkeypatch.delenv("LAKEDIFF_BINARY")
    monkeypatch.setenv("PYTHONPATH", site)
    done = subprocess.run([sys.executable, "-m", "lakediff", *example], capture_output=True, text=True)
    assert done.returncode == 1 and "+3 added" in done.stdout
