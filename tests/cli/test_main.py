"""What every command shares."""

import os
import subprocess
import sys

import pytest
from small_photos import put

from crackline.cli import main


def test_a_name_that_the_pipe_cannot_hold_is_spelled_out(tmp_path):
    command = [sys.executable, "-m", "crackline", "inspect", put(tmp_path / "北.jpg"), "-o", "s"]
    windows = os.environ | {"PYTHONIOENCODING": "cp1252"}
    run = subprocess.run(command, cwd=tmp_path, env=windows, capture_output=True)
    assert (run.returncode, run.stderr) == (0, b"")
    assert rb"\u5317" in run.stdout


def test_a_missing_option_points_to_the_help(capsys):
    with pytest.raises(SystemExit, match="2"):
        main(["inspect", "photos"])
    assert "needs a value for --output; see crackline inspect --help" in capsys.readouterr().err


def test_the_package_can_be_browsed_without_the_train_extra():
    code = "import sys; sys.modules['torch'] = None; import crackline; help(crackline)"
    assert b"inspect_files" in subprocess.check_output([sys.executable, "-c", code])
