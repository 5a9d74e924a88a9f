"""Settings, written `name[key=value,...]` and checked against the parameters of what they configure."""

import ast
import inspect
import json
import re
import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, ForwardRef

from .errors import InputError, unknown

SUPPLIED = ("spec", "path", "like", "meta", "reading", "pretrained")
"""Parameters that the harness fills in."""

WORDS = {"true": True, "false": False, "none": None, "null": None}


class Typed(str):
    """A value as the user typed it, whose type is still open."""


def split_outside_brackets(text: str, separator: str) -> list[str]:
    parts, depth = [""], 0
    for character in text:
        depth += (character in "[(") - (character in "])")
        if character == separator and depth == 0:
            parts.append("")
        else:
            parts[-1] += character
    return [part.strip() for part in parts]


def parse(text: str) -> tuple[str, dict[str, Typed]]:
    """The name and the settings in `name[key=value,...]`."""
    if not (match := re.fullmatch(r"([^\[\]]+)(?:\[(.*)\])?", text.strip(), re.DOTALL)):
        raise InputError(f"Cannot read '{text}'. Write a name, or 'name[key=value,...]'.")
    given: dict[str, Typed] = {}
    for pair in filter(None, split_outside_brackets(match[2] or "", ",")):
        key, equals, value = (part.strip() for part in pair.partition("="))
        if not equals or key in given:
            raise InputError(f"Cannot read '{pair}' in '{text}'. Write each setting once, as key=value.")
        given[key] = Typed(value)
    return match[1].strip(), given


def written(name: str, settings: Mapping[str, Any]) -> str:
    """The inverse of `parse`."""
    return f"{name}[{','.join(f'{key}={value}' for key, value in settings.items())}]" if settings else name


def declared(target: Callable[..., Any]) -> Mapping[str, inspect.Parameter]:
    """All of its parameters. An annotation may name what is imported only later, such as `nn.Module`."""
    if sys.version_info >= (3, 14):
        from annotationlib import Format

        return inspect.signature(target, annotation_format=Format.FORWARDREF).parameters
    return inspect.signature(target).parameters


def parameters(target: Callable[..., Any] | None) -> dict[str, inspect.Parameter]:
    found = declared(target).values() if target else ()
    return {p.name: p for p in found if p.name not in SUPPLIED and p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)}


def file_settings(target: Callable[..., Any]) -> list[str]:
    """The parameters of type `Path`. A run hashes those files, and keeps a copy with its model."""
    return [name for name, parameter in parameters(target).items() if _type_of(parameter, target) is Path]


def defaults(target: Callable[..., Any] | None) -> dict[str, Any]:
    """The defaults that a record can hold. Any others are part of the code, and so of its hash."""
    return {name: p.default for name, p in parameters(target).items() if _is_json(p.default)}


def resolve(
    name: str,
    target: Callable[..., Any] | None,
    given: Mapping[str, Any],
    extra: Mapping[str, Any] | None = None,
) -> dict[str, Any]:
    """`target`'s defaults overlaid with `given`, each of its declared type. `extra` types further settings."""
    own = parameters(target)
    types = {**(extra or {}), **{key: _type_of(p, target) for key, p in own.items()}}
    resolved = defaults(target)
    for key, value in given.items():
        if key not in types:
            raise unknown(f"{name} setting", key, types)
        converted = _convert(
            f"{name}[{key}={value}]",
            str(value) if types[key] is Path else value,
            str if types[key] is Path else types[key],
        )
        # A default that is written out stays the default, though 10 and 10.0 hash differently.
        if key not in resolved or resolved[key] != converted:
            resolved[key] = converted
    if missing := [key for key, p in own.items() if p.default is p.empty and key not in resolved]:
        raise InputError(f"{name} needs a setting: write '{name}[{missing[0]}=...]'.")
    return resolved


def _type_of(parameter: inspect.Parameter, target: Any) -> Any:
    if parameter.annotation is parameter.empty:
        return float if isinstance(parameter.default, float) else Any
    if isinstance(parameter.annotation, ForwardRef):
        return Any
    if not isinstance(parameter.annotation, str):
        return parameter.annotation
    try:
        return eval(parameter.annotation, vars(sys.modules[target.__module__]))  # the plugin's own source
    except NameError:
        return Any


def _convert(label: str, value: Any, annotation: Any) -> Any:
    from pydantic import ConfigDict, TypeAdapter, ValidationError

    validator = TypeAdapter(annotation, config=ConfigDict(arbitrary_types_allowed=True))
    problem = "a record holds only finite numbers, text, and lists of them"
    for reading in (_literal(value), str(value)) if isinstance(value, Typed) else (value,):
        try:
            converted = validator.validate_python(reading)
        except ValidationError as error:
            problem = error.errors()[0]["msg"].lower()
        else:
            if _is_json(converted):
                return converted
    raise InputError(f"{label}: {problem}.")


def _literal(text: str) -> Any:
    try:
        return WORDS[text.lower()] if text.lower() in WORDS else ast.literal_eval(text)
    except (ValueError, SyntaxError):
        return str(text)


def _is_json(value: Any) -> bool:
    try:
        json.dumps(value, allow_nan=False)
    except (TypeError, ValueError):
        return False
    return True
