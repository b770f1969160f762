import os
import re
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def test_the_commands_of_the_readme_run_and_find_patterns(miner):
    (block,) = re.findall(r"```sh\n(.*?)```", (ROOT / "README.md").read_text(), re.S)
    path = f"{miner.path.parent}{os.pathsep}{os.environ['PATH']}"
    for line in block.splitlines():
        printed = subprocess.check_output(
            ["bash", "-o", "pipefail", "-c", line], cwd=miner.folder, env={"PATH": path}, text=True
        )
        assert ">" in line or re.search(r"\d%", printed), line


def test_every_link_between_the_pages_leads_to_a_file():
    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
        for target in re.findall(r"\]\(([^)#:]+)(?:#[^)]*)?\)", page.read_text()):
            assert (page.parent / target).exists(), f"{page.name} links to {target}"
