"""The --html page: its data always, and what a browser makes of it where Chromium is installed."""

import html
import json
import re
import shutil
import subprocess

import pytest
from test_output import AWKWARD, as_baskets

SLIDE = ("itemsets", "-", "--window", 4, "--every", 4, "--min-count", 1)
DRIFT = "old\nold\nold\nnew\n" + "old\nnew\nnew\nnew\n"


def page(miner, *args, **options):
    miner.run(*args, "--html", "page.html", **options)
    return miner.folder / "page.html"


def data_of(path):
    return json.loads(re.search(r'application/json">(.*?)</script>', path.read_text())[1])


def in_browser(path, script):
    """The value of a JavaScript function body, run once the page has drawn itself."""
    if not shutil.which("chromium"):
        pytest.skip("no chromium")
    probe = f"""<script>
        const texts = query => [...document.querySelectorAll(query)].map(node => node.textContent);
        document.body.textContent = "RESULT" + JSON.stringify((() => {{ {script} }})());
        </script>"""
    path.write_text(path.read_text().replace("</body>", probe))
    options = ["--headless", "--no-sandbox", "--disable-background-networking", "--dump-dom"]
    options += ["--host-resolver-rules=MAP * ~NOTFOUND", f"--user-data-dir={path.parent}/profile"]
    done = subprocess.run(
        ["chromium", *options, path.as_uri()], capture_output=True, text=True, timeout=120
    )
    return json.loads(html.unescape(re.search(r"<body>RESULT(.*)", done.stdout)[1].split("<")[0]))


@pytest.mark.parametrize("report", [(), ("--summary",), ("--changes",)])
def test_the_page_holds_each_reports_counts(miner, report):
    data = data_of(page(miner, *SLIDE, *report, stdin=DRIFT))
    counts = [
        {data["patterns"][row[0]]["items"][0]: row[1] for row in each["rows"]}
        for each in data["series"][0]["reports"]
    ]
    assert counts == [{"old": 3, "new": 1}, {"old": 1, "new": 3}]


def test_a_long_replay_is_sampled_evenly_and_keeps_both_ends(miner):
    query = ("itemsets", "-", "--window", 1, "--every", 1, "--min-count", 1)
    [series] = data_of(page(miner, *query, stdin="a\n" * 3000))["series"]
    positions = [report["position"] for report in series["reports"]]
    assert positions == [*range(1, 3000, 16), 3000]
    assert series["made"] == 3000


def test_a_path_that_cannot_be_written_fails_before_the_replay(miner):
    done = miner.run(*SLIDE, "--html", "absent/page.html", stdin=DRIFT, status=1)
    assert "absent/page.html" in done.stderr
    assert done.stdout == ""


def test_a_browser_shows_labels_as_text(miner):
    query = ("itemsets", "-", "--format", "baskets", "--min-count", 1)
    path = page(miner, *query, stdin=as_baskets(AWKWARD))
    assert path.read_text().count("<script") == 2
    title, labels = in_browser(path, "return [document.title, texts('#rows .item')];")
    assert title.startswith("Frequent itemsets")
    assert sorted(labels) == sorted(AWKWARD)


def test_a_browser_charts_sorts_and_searches(miner):
    script = """
        const seen = {rose: texts('#rose td'), fell: texts('#fell td'), rows: texts('#rows .item')};
        document.querySelector('th[aria-sort=descending] button').click();
        seen.sorted = texts('#rows .item');
        seen.lines = texts('#chart path').length;
        document.querySelector('#rows input').click();
        seen.unticked = texts('#legend .item');
        search.value = 'OL';
        search.dispatchEvent(new Event('input'));
        return {...seen, found: texts('#rows .item')};
    """
    assert in_browser(page(miner, *SLIDE, stdin=DRIFT), script) == {
        "rose": ["new", "25% → 75%"],
        "fell": ["old", "75% → 25%"],
        "rows": ["new", "old"],
        "sorted": ["old", "new"],
        "lines": 2,
        "unticked": ["new"],
        "found": ["old"],
    }
