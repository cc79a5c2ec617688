"""Every example in the manual runs. R's are in tests/r; `console` blocks install or benchmark."""

import doctest
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from matplotlib import pyplot

from scripts import api_reference
from tests.manual import PAGES, blocks

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


@each_page
def test_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    names = {}
    for language, code in blocks(page):
        assert language in ("python", "pycon", "sh", "r", "console", "text")
        if language == "python" and "rbridge" not in code:
            exec(compile(code, page.name, "exec"), names)
        elif language == "pycon":
            example = doctest.DocTestParser().get_doctest(code, names, page.name, str(page), 0)
            runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS)
            assert not runner.run(example, clear_globs=False).failed
            names = example.globs
        elif language == "sh":
            subprocess.run(["bash", "-euo", "pipefail", "-c", code], check=True)
    pyplot.close("all")


@each_page
def test_links_lead_somewhere(page):
    prose = re.sub(r"^```.*?^```", "", page.read_text("utf-8"), flags=re.M | re.S)
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


def test_the_api_reference_is_current():
    assert api_reference.PAGE.read_text(encoding="utf-8") == api_reference.render()
