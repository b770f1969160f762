import doctest
import re
from pathlib import Path

from libminer import _one_call

ROOT = Path(__file__).resolve().parents[2]


def examples(name):
    return re.findall(r"```python\n(.*?)```", (ROOT / name).read_text(), re.S)


def test_the_first_example_of_the_readme_runs(capsys):
    exec(examples("README.md")[0], {})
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
