"""A hash of the code behind an adapter, found by reading its imports and never by running them.

It covers the adapter's own file, the modules of its own package or folder that it imports, directly or not,
and likewise those of radarbench. Other libraries are left out: a record lists their versions.
"""

import ast
import sys
import uuid
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache
from importlib import import_module
from importlib.util import decode_source, resolve_name
from pathlib import Path
from typing import Any

from .hashing import digest

# Imports are followed neither into the public front nor into the modules that only look names up and
# store results, so that work on those does not make finished runs stale.
NOT_MODEL_CODE = ("radarbench", "radarbench.errors", "radarbench.records.schema", "radarbench.registry")


def code_hash(target: Callable[..., Any], harness: Iterable[str] = ()) -> str:
    """Hash `target`'s code, with the `harness` modules that run it."""
    # Code typed into a notebook cannot be read back, so no earlier run may stand in for it.
    return digest(sorted(_sources(target, harness).values()) or uuid.uuid4().hex)


def own_sources(target: Callable[..., Any]) -> dict[str, str]:
    """The text of a plugin's files, by their paths from where it is imported. Nothing for a built-in."""
    ours = [Path(import_module(name).__path__[0]) for name in _packages("")]
    sources = _sources(target, ())
    own = {path: text for path, text in sources.items() if not any(map(path.is_relative_to, ours))}
    if not own:
        return {}
    package = getattr(sys.modules[target.__module__], "__package__", None) or ""
    top = next(iter(sources)).parents[len(package.split(".")) if package else 0]
    return {path.relative_to(top).as_posix(): text for path, text in own.items()}


def libraries(sources: Iterable[str]) -> set[str]:
    """The top-level names that these sources import."""
    return {name.partition(".")[0] for source in sources for name in _imports(source, "")}


def _sources(target: Callable[..., Any], harness: Iterable[str]) -> dict[Path, str]:
    """`target`'s own file comes first."""
    module = sys.modules.get(target.__module__)
    file = Path(getattr(module, "__file__", None) or "")
    if not file.is_file():
        return {}
    package = getattr(module, "__package__", None) or ""
    homes = {name: Path(import_module(name).__path__[0]) for name in _packages(package)}
    if not package:
        homes[""] = file.parent

    sources: dict[Path, str] = {}
    seen: set[str] = set()
    pending = [*_locate(harness, homes), (file, package)]
    while pending:
        path, package = pending.pop()
        if path not in sources:
            sources[path] = decode_source(path.read_bytes())  # the same on any system's line endings
            pending += _locate(new := set(_imports(sources[path], package)) - seen, homes)
            seen |= new
    return sources


def _packages(own: str) -> list[str]:
    return [name for name in ("radarbench", "radarbench.baselines", "radarbench.tasks", own.split(".")[0]) if name]


def _locate(names: Iterable[str], homes: Mapping[str, Path]) -> Iterator[tuple[Path, str]]:
    """The file and the package of each of the modules `names` that lies in one of `homes`."""
    for name in names:
        within = [home for home in homes if not home or f"{name}.".startswith(f"{home}.")]
        if not within or name in NOT_MODEL_CODE:
            continue
        home = max(within, key=len)
        stem = homes[home].joinpath(*name.removeprefix(home).split("."))
        if (stem / "__init__.py").is_file():
            yield stem / "__init__.py", name
        elif stem.with_suffix(".py").is_file():
            yield stem.with_suffix(".py"), name.rpartition(".")[0]


@cache
def _imports(source: str, package: str) -> tuple[str, ...]:
    """Every name that may be a module which `source` imports, inside functions too."""
    names = []
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and node.level <= len(package.split(".")) * bool(package):
            base = resolve_name("." * node.level + (node.module or ""), package)
            names += [base, *(f"{base}.{alias.name}" for alias in node.names)]
    return tuple(names)
