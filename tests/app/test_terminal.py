"""What a person sees, on a pseudo-terminal of 12 rows and 60 columns."""

import contextlib
import fcntl
import os
import pty
import re
import select
import struct
import subprocess
import termios
import unicodedata

import pytest

ROWS, COLUMNS = 12, 60
ENVIRONMENT = {"TERM": "xterm", "NO_COLOR": "1"}


@pytest.fixture
def terminal():
    screen, device = pty.openpty()
    fcntl.ioctl(device, termios.TIOCSWINSZ, struct.pack("HHHH", ROWS, COLUMNS, 0, 0))
    yield screen, device
    os.close(screen)


def shown(miner, terminal, *args):
    screen, device = terminal
    chunks = []
    with subprocess.Popen(miner.command(*args), stdout=device, env=ENVIRONMENT) as process:
        os.close(device)
        with contextlib.suppress(OSError):  # The end of a pseudo-terminal reads as EIO.
            while chunk := os.read(screen, 65536):
                chunks.append(chunk)
    assert process.returncode == 0
    return b"".join(chunks).decode().replace("\r\n", "\n")


def width(line):
    return sum(2 if unicodedata.east_asian_width(character) == "W" else 1 for character in line)


def test_a_table_fits_and_counts_what_it_left_out(miner, terminal):
    path = miner.file("in.txt", " ".join("寿司" * 20 + str(number) for number in range(6)))
    lines = shown(miner, terminal, "itemsets", path, "--min-count", 1).splitlines()
    assert len(lines) < ROWS
    assert max(map(width, lines)) <= COLUMNS
    assert lines[2].endswith("…")
    assert f"{63 - (len(lines) - 3)} more rows left out" in lines[-1]


def test_a_cut_table_is_the_top_of_the_whole_one(miner, terminal):
    path = miner.file("in.txt", miner.run("generate", "baskets", "--count", 300).stdout)
    query = ("itemsets", path, "--min-count", 3)
    cut = shown(miner, terminal, *query).splitlines()[:-1]
    assert cut == miner.run(*query).stdout.splitlines()[: len(cut)]


def test_a_live_frame_draws_over_the_last(miner, terminal):
    path = miner.file("in.txt", "a b\nc\nd\n")
    query = ("itemsets", path, "--window", 1, "--every", 1, "--min-count", 1)
    first, up, second, up_again, third = re.split(
        r"\r\x1b\[(\d+)A", shown(miner, terminal, *query, "--live", "--pace", 0)
    )
    assert (int(up), int(up_again)) == (first.count("\n"), second.count("\n"))
    assert third.endswith("█  d\n\x1b[J")


def test_live_needs_a_terminal(miner):
    assert "terminal" in miner.error(2, "itemsets", "-", "--window", 1, "--every", 1, "--live")


def test_progress_shows_on_a_terminal_and_is_erased(miner, terminal):
    screen, device = terminal
    command = miner.command("itemsets", "-", "--min-count", 1)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, **pipes, stderr=device, env=ENVIRONMENT) as process:
        process.stdin.write(b"first\nsecond\n")
        process.stdin.flush()
        seen = b""
        while b"2 records" not in seen:
            assert select.select([screen], [], [], 60)[0]
            seen += os.read(screen, 65536)
        assert b"\x1b" not in process.communicate()[0]
    os.close(device)
    with contextlib.suppress(OSError):
        while chunk := os.read(screen, 65536):
            seen += chunk
    assert seen.endswith(b"\r\x1b[K")
