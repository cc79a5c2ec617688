"""Reading and writing dagitty's language (Textor et al. 2016)."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import product

_ARROWS = ("<->", "->", "<-", "--")
_TOKEN = re.compile(r'"(?:\\"|[^"])*"|<->|->|<-|--|[{}\[\]=]|(?:[\w.]|-(?=[\d.]))+|[^\s;,]')
# These marks change what a graph implies.
_UNMEASURED, _SELECTED = {"latent", "unobserved", "l", "u"}, {"selected", "s"}


@dataclass
class Drawing:
    """A graph by name. Each of `links` is a source, one of `->`, `--` and `<->`, and a target."""

    nodes: list[str] = field(default_factory=list)
    links: list[tuple[str, str, str]] = field(default_factory=list)
    unmeasured: set[str] = field(default_factory=set)

    def names(self) -> list[str]:
        return sorted({*self.nodes, *(end for a, _, b in self.links for end in (a, b))})


def written(nodes: Iterable[str], edges: Sequence[tuple[str, str, bool]]) -> str:
    """Edges are a source, a target and whether it is directed."""
    lines = [*map(_quoted, nodes)]
    lines += [f"{_quoted(a)} {'->' if arrow else '--'} {_quoted(b)}" for a, b, arrow in edges]
    kind = "dag" if all(arrow for *_, arrow in edges) else "pdag"
    return f"{kind} {{\n" + "".join(f"  {line}\n" for line in lines) + "}\n"


def parsed(text: str) -> Drawing:
    """`dag { a -> b <- {c d}; u [latent] }`, or only what is between the outer braces."""
    tokens, drawing = _TOKEN.findall(text), Drawing()
    if "{" in tokens[1:3] and tokens[0] in ("dag", "pdag", "mag", "pag", "digraph", "graph"):
        if tokens[0] not in ("dag", "pdag"):
            raise ValueError(f"the graph is a {tokens[0]}, and only a dag or a pdag can be checked")
        tokens = tokens[tokens.index("{") :]
    stack = ["", *reversed(tokens)]
    try:
        _statements(stack, "", drawing)
    except RecursionError:
        raise ValueError("the graph's braces are nested too deeply") from None
    return drawing


def _statements(stack: list[str], end: str, drawing: Drawing) -> list[str]:
    """Takes the tokens up to `end` off the stack, and returns the nodes that they name."""
    named: list[str] = []
    while stack[-1] != end:
        if stack[-2:-1] == ["="]:  # an attribute of the whole graph, such as its bounding box
            _name(stack), stack.pop(), _name(stack)
            continue
        left, alone = _group(stack, drawing), True
        named += left
        while stack[-1] in _ARROWS:
            arrow, right = stack.pop(), _group(stack, drawing)
            for a, b in product(left, right):
                drawing.links.append((b, "->", a) if arrow == "<-" else (a, arrow, b))
            left, alone = right, False
            named += left
        marks = set(_attributes(stack))
        if alone and marks & _SELECTED:
            raise ValueError(f"{left[0]!r} is marked as selected, which cannot be checked")
        if alone and marks & _UNMEASURED:
            drawing.unmeasured.update(left)
    stack.pop()
    return named


def _group(stack: list[str], drawing: Drawing) -> list[str]:
    if stack[-1] == "{":
        stack.pop()
        return _statements(stack, "}", drawing)
    drawing.nodes.append(_name(stack))
    return drawing.nodes[-1:]


def _attributes(stack: list[str]) -> Iterator[str]:
    if stack[-1] != "[":
        return
    stack.pop()
    while stack[-1] != "]":
        yield _name(stack)
        if stack[-1] == "=":
            stack.pop(), _name(stack)
    stack.pop()


def _name(stack: list[str]) -> str:
    token = stack[-1]
    if not re.fullmatch(r'".*"|-?[\w.][\w.-]*', token, flags=re.DOTALL):
        found = f"{token!r} stands" if token else "the text ends"
        raise ValueError(
            f"in the graph, {found} where a name or a closing bracket belongs; write it as in "
            """'dag { a -> b <- c; "two words" -> c }'"""
        )
    stack.pop()
    return token[1:-1].replace(r"\"", '"') if token[0] == '"' else token


def _quoted(name: str) -> str:
    """dagitty has no escape for a control character or a last backslash, so they get a space."""
    return '"' + re.sub(r"[\x00-\x1f\x7f]|(?<=\\)\Z", " ", name).replace('"', r"\"") + '"'
