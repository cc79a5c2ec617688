"""The manual's examples that need R."""

import re
import sys

import pytest

from tests.manual import PAGES, blocks

from .conftest import run, succeeded

IN_R = {
    page.name: code
    for page in PAGES
    if (code := "".join(text for language, text in blocks(page) if language == "r"))
}


@pytest.mark.parametrize("page", IN_R)
def test_r_examples_run(page, transports):
    assert re.search("p-?value", succeeded(transports["reticulate"](f"pdf(NULL)\n{IN_R[page]}")))


def test_rpy2_examples_run():
    found = [text for page in PAGES for kind, text in blocks(page) if kind == "python"]
    code = "".join(text for text in found if "rbridge" in text)
    assert "p-value" in succeeded(run(sys.executable, "-c", code))
