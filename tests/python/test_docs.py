import doctest
import re
from pathlib import Path

import pytest

from libminer import _one_call

ROOT = Path(__file__).resolve().parents[2]


def examples(name):
    path = ROOT / name
    return re.findall(r"```python\n(.*?)```", path.read_text(), re.S) if path.exists() else []


def test_the_first_example_of_the_readme_runs(capsys):
    if not (found := examples("README.md")):
        pytest.skip("README.md has no Python example")
    exec(found[0], {})
    assert capsys.readouterr().out


def test_the_examples_of_the_python_page_run_and_print_what_it_shows(capsys):
    names = {}
    for example in examples("docs/python.md"):
        exec(example, names)
    printed = capsys.readouterr().out.splitlines()
    assert printed
    page = (ROOT / "docs/python.md").read_text()
    assert [line for line in printed if line not in page] == []


def test_the_examples_of_the_docstrings_hold():
    failed, tried = doctest.testmod(_one_call)
    assert (failed, tried) == (0, 3)
