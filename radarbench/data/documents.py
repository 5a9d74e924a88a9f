"""JSON files, read into declared types."""

import re
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec

from ..errors import InputError
from .members import member_at

LARGEST = 2**31
NOT_FINITE = re.compile(rb"(?<=[:\[,\s])-?(?:NaN|Infinity)(?=[,\]}\s])")


def read_json(path: Path, sort: Any) -> Any:
    """Numbers may be written as text. NaN, which Python writes though JSON has none, reads as null."""
    data = member_at(path).read(LARGEST).removeprefix(b"\xef\xbb\xbf")
    try:
        with suppress(msgspec.DecodeError):
            return msgspec.json.decode(data, type=sort, strict=False)
        return msgspec.json.decode(NOT_FINITE.sub(b"null", data), type=sort, strict=False)
    except (msgspec.MsgspecError, UnicodeDecodeError, RecursionError) as error:
        raise InputError(f"{path} cannot be read: {error}.") from error


def as_id(value: object) -> str:
    """An id as text, in which 1, 1.0 and "1" are the same."""
    return str(int(value)) if isinstance(value, float) and value.is_integer() else str(value).strip()
