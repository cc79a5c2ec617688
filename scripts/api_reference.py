"""Write docs/api.md from the signatures and docstrings of everything public."""

import inspect
from importlib import import_module
from pathlib import Path
from types import ModuleType

PAGE = Path(__file__).parent.parent / "docs" / "api.md"
MODULES = ("mwmc", "mwmc.bounds", "mwmc.plot", "mwmc.datasets")
INTRODUCTION = """\
# API reference

Generated from the docstrings. The adapters are in [Other libraries](integrations.md), and
`mwmc.rbridge` is in [R](r.md).
"""


def call(function) -> str:
    """The signature without annotations, which the package itself carries for type checkers."""
    signature = inspect.signature(function)
    kept = [
        p.replace(annotation=p.empty) for p in signature.parameters.values() if p.name != "self"
    ]
    return str(inspect.Signature(kept))


def entry(name: str, member, heading: str = "###") -> str:
    title = name + call(member) if inspect.isfunction(member) else name
    text = f"{heading} `{name}`\n\n```text\n{title}\n\n{inspect.getdoc(member)}\n```\n"
    if not inspect.isclass(member):
        return text
    parts = (
        entry(f"{member.__name__}.{key}", part, "####")
        for key, part in vars(member).items()
        if not key.startswith("_") and (inspect.isfunction(part) or isinstance(part, property))
    )
    return "\n".join([text, *parts])


def render() -> str:
    sections = [INTRODUCTION]
    for module in map(import_module, MODULES):
        members = {name: getattr(module, name) for name in module.__all__}
        names = sorted(members, key=lambda name: (inspect.isclass(members[name]), name))
        sections.append(f"## `{module.__name__}`\n\n{inspect.getdoc(module)}\n")
        sections += [entry(n, members[n]) for n in names if not isinstance(members[n], ModuleType)]
    return "\n".join(sections)


if __name__ == "__main__":
    PAGE.write_text(render(), encoding="utf-8")
