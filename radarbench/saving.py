"""Saving an adapter: through its own hooks, or else its attributes with skops. Nothing is pickled."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, BadZipFile

from .errors import InputError

STATE = "state.skops"
TRUSTED_LIBRARIES = ("sklearn.", "numpy.dtype", "radarbench.spec.", "radarbench.baselines.")


def save_adapter(adapter: Any, folder: Path) -> str | None:
    """Save `adapter` in the new `folder`. If it cannot be saved, give the reason."""
    folder.mkdir(parents=True)
    if hasattr(adapter, "save"):
        adapter.save(folder)
        return None
    import skops.io

    try:
        state = skops.io.dumps(vars(adapter), compression=ZIP_DEFLATED, compresslevel=1)
        unsafe = _unsafe(skops.io.get_untrusted_types(data=state), adapter)
    except Exception as error:  # skops meets arbitrary objects here, and no failure may cost the run its record
        return f"its attributes cannot be stored ({error!r}); give it save(folder) and load(folder)"
    if unsafe:
        return f"it holds a {unsafe[0]}; give it save(folder) and load(folder)"
    (folder / STATE).write_bytes(state)
    return None


def load_adapter(adapter: Any, folder: Path) -> None:
    """Restore a newly built `adapter` from what `save_adapter` wrote."""
    if hasattr(adapter, "load"):
        adapter.load(folder)
        return
    import skops.io

    try:
        types = skops.io.get_untrusted_types(file=folder / STATE)
    except BadZipFile as error:
        raise InputError(f"{folder / STATE} is damaged: {error}.") from error
    if unsafe := _unsafe(types, adapter):
        raise InputError(f"{folder / STATE} holds a {unsafe[0]}, which is not safe to load.")
    vars(adapter).update(skops.io.load(folder / STATE, trusted=types))


def _unsafe(types: Iterable[str], adapter: Any) -> list[str]:
    """Of the types that skops does not vouch for, those that are neither known to us nor the adapter's own."""
    return [name for name in types if not name.startswith((*TRUSTED_LIBRARIES, f"{type(adapter).__module__}."))]
