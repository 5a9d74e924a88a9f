"""Touchstone files, as network analysers write them."""

import io
import re
import warnings

import numpy as np

from ..contract import Array
from ..errors import InputError
from .members import Member

SUFFIXES = (".s1p", ".s2p", ".s3p", ".s4p")
LARGEST = 2**26


def read_touchstone(member: Member, parameter: str) -> tuple[Array, Array]:
    """The frequencies in Hz, and the complex values of one S-parameter such as "S21"."""
    from skrf import Network

    if not (ports := re.fullmatch(r"[Ss]([1-4])([1-4])", parameter)):
        raise InputError(f"'{parameter}' is not an S-parameter. Write S11, S21 or the like.")
    file, network = io.StringIO(member.text(LARGEST), newline=None), Network()
    file.name = f"sweep{member.suffix}"
    try:
        with warnings.catch_warnings(action="ignore"):
            network.read_touchstone(file)  # Network(path) would first try to unpickle it
    except Exception as error:  # the parser meets arbitrary text
        raise InputError(f"{member.place} cannot be read as Touchstone: {error}.") from error
    if not len(network.f) or (np.diff(network.f) <= 0).any():
        raise InputError(f"{member.place} holds no sweep of rising frequencies.")
    row, column = int(ports[1]) - 1, int(ports[2]) - 1
    if max(row, column) >= network.nports or not network.s[:, row, column].any():
        held = [f"S{a + 1}{b + 1}" for a, b in np.argwhere(network.s.any(0))]
        raise InputError(
            f"{member.place} has no {parameter.upper()}; it holds {', '.join(held) or 'only zeros'}. "
            "Choose one, as in --dataset 'files[parameter=S21]'."
        )
    return network.f, network.s[:, row, column]
