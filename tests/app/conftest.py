"""Fixtures that run build/bin/miner, or the program that the variable MINER names."""

import json
import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


class Miner:
    """Runs the app in a scratch folder."""

    def __init__(self, folder):
        self.path = Path(os.environ.get("MINER", ROOT / "build/bin/miner")).resolve()
        self.folder = folder

    def file(self, name, content):
        """Saves text or bytes exactly as given, and returns the path."""
        path = self.folder / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def command(self, *args):
        return [str(self.path), *map(str, args)]

    def run(self, *args, stdin="", status=0, **options):
        """Pipes in `stdin` and checks the exit status. The result's stdout and stderr are text."""
        done = subprocess.run(
            self.command(*args),
            input=stdin.encode() if isinstance(stdin, str) else stdin,
            capture_output=True,
            cwd=self.folder,
            timeout=120,
            **options,
        )
        done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
        assert done.returncode == status, done.stderr
        return done

    def jsonl(self, *args, **options):
        """The objects that the run prints with `--output jsonl`."""
        text = self.run(*args, "--output", "jsonl", **options).stdout
        return [json.loads(line) for line in text.split("\n") if line]

    def error(self, status, *args, **options):
        """The message of a run that must fail with `status`."""
        return self.run(*args, status=status, **options).stderr


@pytest.fixture
def miner(tmp_path):
    return Miner(tmp_path)


@pytest.fixture
def shared():
    """The folder of real data beside the project. A test that asks for it skips without it."""
    folder = ROOT.parent / "shared"
    if not folder.is_dir():
        pytest.skip("no ../shared")
    return folder
