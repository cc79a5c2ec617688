"""Text for users that records which options it mentions.

Each class is a `str` in Python's wording, so it serves as the argument of any exception or warning.
The command line, whose options are spelled otherwise, renders the parts again (`_cli/wording.py`).
"""

from types import EllipsisType
from typing import Self, TypeAlias

OptionValue: TypeAlias = str | int | EllipsisType | None


class Option(str):
    """A keyword argument: `top` without a value, `top=` with `...`, and `top=5` with one."""

    name: str
    value: OptionValue

    def __new__(cls, name: str, value: OptionValue = None) -> Self:
        shown = f'"{value}"' if isinstance(value, str) else "" if value is ... else value
        option = super().__new__(cls, name if value is None else f"{name}={shown}")
        option.name, option.value = name, value
        return option


class Phrase(str):
    """Advice that holds only in Python, with what to say on the command line instead."""

    command_line: str

    def __new__(cls, python: str, command_line: str = "") -> Self:
        phrase = super().__new__(cls, python)
        phrase.command_line = command_line
        return phrase


class Message(str):
    """Its parts, joined. They may be options, phrases, other messages or plain text.

    Examples
    --------
    >>> Message(Option("max_lag"), " needs ", Option("serial", True))
    'max_lag needs serial=True'
    """

    parts: tuple[str, ...]

    def __new__(cls, *parts: str) -> Self:
        message = super().__new__(cls, "".join(parts))
        message.parts = parts
        return message


def message_of(error: BaseException) -> str:
    """The text of an exception or a warning. Unlike `str`, this keeps the parts of a `Message`."""
    return error.args[0] if error.args and isinstance(error.args[0], Message) else str(error)
