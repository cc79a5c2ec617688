"""The library's messages, in the command line's words."""

import re

from .._core.messages import Message, Option, Phrase

# The flags that are not simply the option's name with hyphens.
FLAGS = {"rng": "seed"}


def for_command_line(text: str) -> str:
    """With each option that a `Message` mentions spelled as a flag. Plain text is unchanged."""
    if isinstance(text, Message):
        return "".join(map(for_command_line, text.parts))
    if isinstance(text, Phrase):
        return text.command_line
    return _flag(text) if isinstance(text, Option) else text


def mentions(text: str, option: str) -> bool:
    if isinstance(text, Message):
        return any(mentions(part, option) for part in text.parts)
    if isinstance(text, Phrase):
        return f"--{option}" in text.command_line
    return isinstance(text, Option) and text.name == option


def _flag(option: Option) -> str:
    name = FLAGS.get(option.name, option.name.replace("_", "-"))
    match option.value:
        case False:
            return f"--no-{name}"
        case str():
            return f'--{name} "{option.value}"'
        case int() if option.value is not True:
            return f"--{name} {option.value}"
    return f"--{name}"


def one_line(text: str) -> str:
    """For standard error. The items of a list of reasons are set apart by bars."""
    lines = text.replace(":\n- ", ": ").replace("\n- ", " | ").split("\n")
    return printable(" ".join(filter(None, map(str.strip, lines))))


def printable(text: str) -> str:
    """With control characters spelled out, so that a file's text cannot steer the terminal."""
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", lambda found: repr(found[0])[1:-1], text)
