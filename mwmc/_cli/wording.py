"""The library's messages, in the command line's words."""

import re

OPTIONS = (
    *("backend", "categorical", "columns", "date_format", "decimal", "encoding", "header"),
    *("max_depth", "max_lag", "max_qvalue", "missing", "n_resamples", "separator", "serial"),
    *("sheet", "skip_rows", "top"),
)
# Quoted text comes first, so that a column called max_depth keeps its name.
MENTION = re.compile(
    rf"""(?<!\w)'[^']*'|\b({"|".join(OPTIONS)})=("[^"]*"|\w*)"""
    rf"""|\b({"|".join(name for name in OPTIONS if "_" in name)})\b"""
)
PHRASES = {
    "pass them with a categorical type": "name the column in --categorical",
    "rng must": "--seed must",
    "by NaN": "by NA",
}


def as_options(message: str) -> str:
    for phrase, replacement in PHRASES.items():
        message = message.replace(phrase, replacement)
    return MENTION.sub(_option, message)


def _option(mention: re.Match[str]) -> str:
    name, value = mention[1] or mention[3], mention[2]
    if name is None:
        return mention[0]
    name = name.replace("_", "-")
    if value == "False":
        return f"--no-{name}"
    return f"--{name}" if value in (None, "", "True") else f"--{name} {value}"


def one_line(text: str) -> str:
    return printable(
        re.sub(r"\s*\n(- )?\s*", " ", text.replace(":\n- ", ": ").replace("\n- ", " | "))
    )


def printable(text: str) -> str:
    """With control characters spelled out, so that a file's text cannot steer the terminal."""
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", lambda found: repr(found[0])[1:-1], text)
