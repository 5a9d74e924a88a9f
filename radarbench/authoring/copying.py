"""A built-in model's own source as one file to edit, on the blocks that families share."""

import ast
import inspect
import re
import sys
import textwrap
from dataclasses import dataclass
from importlib import import_module
from importlib.util import resolve_name

from ..definitions import Adapter
from ..errors import InputError


@dataclass(frozen=True)
class Definition:
    """One top-level name: the statement that makes it, and the names which that uses."""

    name: str
    text: str
    uses: set[str]
    module: str = ""
    """For an import, where from."""


def editable_copy(adapter: Adapter, name: str, identifier: str) -> str:
    """The registered function, and of its family's modules only the definitions that it needs."""
    target = adapter.target
    family = sys.modules[target.__module__].__package__ or ""
    if not family.startswith("radarbench.baselines.") or not inspect.isfunction(target):
        raise InputError(f"--from takes a built-in model, which '{adapter.name}' is not.")
    function = ast.parse(textwrap.dedent(inspect.getsource(target))).body[0]
    assert isinstance(function, ast.FunctionDef)
    imports = [node for node in function.body if isinstance(node, ast.Import | ast.ImportFrom)]
    # Families that register in a loop close over the variant's name.
    closed = ast.parse(
        "\n".join(f"{key} = {value!r}" for key, value in inspect.getclosurevars(target).nonlocals.items())
    )
    body = [node for node in function.body[bool(ast.get_docstring(function)) :] if node not in imports]
    docstring = ast.Expr(ast.Constant(f"A copy of {adapter.name}. Unedited, it gives the same predictions."))
    function.body, function.decorator_list, function.returns = [docstring, *closed.body, *body], [], None

    known: dict[str, Definition] = {}
    _collect(imports, "", family, known, visited := {family})
    _collect_module(family, family, known, visited)
    needed, pending = set(), _names_in(function) | {"rb"}
    while pending:
        if (wanted := pending.pop()) in known and wanted not in needed:
            needed.add(wanted)
            pending |= known[wanted].uses
    function.name = f"{identifier}_model" if identifier in needed else identifier
    kept = [own for own in known.values() if own.name in needed]
    settings = "".join(f", {key}={value!r}" for key, value in adapter.training.items())
    heading = f'"""{adapter.name}, to edit. The blocks that it imports from radarbench are public."""'
    code = dict.fromkeys(own.text for own in kept if not own.module)
    registered = f'@rb.model("{name}", kind="{adapter.kind}"{settings})\n{ast.unparse(function)}\n'
    return "\n\n\n".join([f"{heading}\n\n{_import_lines([own for own in kept if own.module])}", *code, registered])


def _collect_module(module: str, family: str, known: dict[str, Definition], visited: set[str]) -> None:
    source = inspect.getsource(import_module(module))
    _collect(ast.parse(source).body, source, family, known, visited)


def _collect(
    nodes: list[ast.stmt] | list[ast.Import | ast.ImportFrom],
    source: str,
    family: str,
    known: dict[str, Definition],
    visited: set[str],
) -> None:
    """Gather definitions in an order in which they can run: a module's before those of one that imports it."""
    lines = source.splitlines()
    for node, following in zip(nodes, [*nodes[1:], None], strict=False):
        if isinstance(node, ast.ImportFrom | ast.Import):
            module = (
                resolve_name("." * node.level + (node.module or ""), family) if isinstance(node, ast.ImportFrom) else ""
            )
            if module.startswith(f"{family}."):
                if module not in visited:
                    visited.add(module)
                    _collect_module(module, family, known, visited)
                continue
            for alias in node.names:
                name = alias.asname or alias.name.partition(".")[0]
                known.setdefault(name, Definition(name, ast.unparse(alias), set(), module or "import"))
        elif names := _defined_by(node):
            first = min([node.lineno, *(own.lineno for own in getattr(node, "decorator_list", ()))])
            explained = isinstance(following, ast.Expr) and isinstance(following.value, ast.Constant)
            text = "\n".join(lines[first - 1 : (following if explained and following else node).end_lineno])
            text = re.sub(r' -> "[\w.]+":', ":", text)  # its type is imported only for type checkers
            text = re.sub(r"(?m)(?<=^ {4}from )\.\S*", lambda relative: resolve_name(relative[0], family), text)
            known |= {name: Definition(name, text, _names_in(node)) for name in names if name not in known}


def _defined_by(node: ast.stmt) -> set[str]:
    if isinstance(node, ast.FunctionDef | ast.ClassDef):
        return {node.name}
    targets = node.targets if isinstance(node, ast.Assign) else [node.target] if isinstance(node, ast.AnnAssign) else []
    return {name for target in targets for name in _names_in(target)}


def _names_in(node: ast.AST) -> set[str]:
    return {own.id for own in ast.walk(node) if isinstance(own, ast.Name)}


def _import_lines(imports: list[Definition]) -> str:
    """The standard library, other libraries, and then radarbench."""
    sections: list[set[str]] = [set(), set(), set()]
    for own in imports:
        names = sorted(other.text for other in imports if other.module == own.module)
        plain = own.module == "import"
        top = (own.text if plain else own.module).split()[0].partition(".")[0]
        line = f"import {own.text}" if plain else f"from {own.module} import {', '.join(names)}"
        sections[0 if top in sys.stdlib_module_names else 2 if top == "radarbench" else 1].add(line)
    return "\n\n".join("\n".join(sorted(lines, key=lambda line: (line[0] == "f", line))) for lines in sections if lines)
