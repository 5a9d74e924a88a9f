"""Content hashes, from which cache keys, fingerprints and ids are made."""

import hashlib
import json
from pathlib import Path
from typing import IO


def digest(*parts: object) -> str:
    """SHA-256 of JSON values, whatever the order of their keys."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True, allow_nan=False).encode()).hexdigest()


def file_digest(path: Path) -> str:
    with path.open("rb", buffering=0) as file:
        return stream_digest(file)


def stream_digest(file: IO[bytes]) -> str:
    own = hashlib.sha256()
    while block := file.read(2**16):  # hashlib.file_digest would clear a large buffer for every small file
        own.update(block)
    return own.hexdigest()
