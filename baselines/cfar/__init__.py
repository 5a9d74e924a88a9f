"""Detection without a network."""

from typing import TYPE_CHECKING, Literal

import radarbench as rb

if TYPE_CHECKING:
    from .detector import CfarDetector


@rb.model("cfar", kind="detection")
def cfar(
    spec: rb.Spec, method: Literal["ca", "os"] = "os", pfa: float = 0.01, guard: int | None = None
) -> "CfarDetector":
    """CFAR, clustering into boxes, and small forests that classify and trim each cluster."""
    from .detector import CfarDetector

    guard = max(2, max(spec.shape[1:]) // 10) if guard is None else guard
    if not 1e-12 <= pfa < 1 or not 1 <= guard <= max(spec.shape):
        raise rb.InputError("cfar: give a pfa from 1e-12 to under 1, and a guard from 1 to the input size.")
    return CfarDetector(spec, method, pfa, guard)
