"""The commands about datasets."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import radarbench as rb

from ..grid import table_of, text
from . import options as o
from .options import call, print_json, show


def audit(
    task: o.TaskName,
    dataset: o.DatasetName = None,
    data: o.Data = None,
    labels: o.Labels = None,
    meta: o.Meta = None,
    group_by: o.GroupBy = None,
    split: o.SplitMode = "safe",
    as_json: o.Json = False,
) -> None:
    """Look for copies, shared sources, runs of frames and other leaks."""
    found = call(rb.audit, locals())
    if as_json:
        print_json(found)
        return
    leak = (
        f"{found.leaked_test_samples:,} test samples leak in its own split"
        if found.has_split
        else "It has no split of its own"
    )
    show(text(f"{found.dataset}: {found.samples:,} samples in {found.groups:,} independent groups. {leak}.", "bold"))
    for finding in found.findings:
        show(text(finding.text), *(text(f"  {'  '.join(names)}", "dim") for names in finding.examples[:3]))
    counts = "A run would train on {train:,} samples, validate on {val:,} and test on {test:,}.".format(**found.counts)
    show(*map(text, [*(f"Repaired: {n:,} {what}." for what, n in found.repairs.items()), *found.notes, counts]))


def show_data(
    task: o.TaskName,
    dataset: o.DatasetName = None,
    data: o.Data = None,
    labels: o.Labels = None,
    meta: o.Meta = None,
    group_by: o.GroupBy = None,
    split: o.SplitMode = "safe",
    size: o.Size = None,
    out: Annotated[Path | None, Option(help="The contact sheet's file. Default: NAME-samples.png.")] = None,
    as_json: o.Json = False,
) -> None:
    """Count the samples and classes, and draw a contact sheet."""
    found = call(rb.show_data, locals())
    print_json(found) if as_json else show(
        *map(text, found.account), "", table_of(found.classes), "", f"Drew {found.sheet}."
    )


def export(
    task: o.TaskName,
    out: Annotated[Path, Option(help="A new folder.")],
    format: Annotated[str | None, Option(help="yolo, coco or voc; npz or csv; or paper, the task's own.")] = None,
    dataset: o.DatasetName = None,
    data: o.Data = None,
    labels: o.Labels = None,
    meta: o.Meta = None,
    group_by: o.GroupBy = None,
    split: o.SplitMode = "safe",
    as_json: o.Json = False,
) -> None:
    """Write a dataset with the split in use, to train on elsewhere."""
    made = call(rb.export_data, locals())
    print_json(made) if as_json else show(
        *made.notes, f"Wrote {made.samples:,} samples to {made.folder}, as {made.format}."
    )


def get(
    dataset: Annotated[str, Argument(help="See `radarbench list datasets`.")],
    to: Annotated[Path | None, Option(help="Default: $RADARBENCH_DATA/NAME, else data/NAME.")] = None,
    as_json: o.Json = False,
) -> None:
    """Fetch a dataset from its authors, or say where to get it."""
    folder = call(rb.get_data, locals())
    print_json({"folder": folder}) if as_json else show(f"It is in {folder}, and its SHA-256 is as expected.")


def heatmaps(
    capture: Annotated[Path, Argument(help=".npy or .mat: complex ([frames,] chirps, antennas, samples).")],
    out: Annotated[Path, Option(help="A new folder.")],
    frequency_ghz: Annotated[float, Option(help="Where a chirp starts.")],
    slope_mhz_us: Annotated[float, Option(help="The chirp's slope.")],
    sample_rate_ksps: Annotated[float, Option(help="Complex samples a millisecond.")],
    chirp_us: Annotated[float, Option(help="Idle time plus ramp time.")],
    tx: Annotated[int, Option(help="Transmitters, which take turns.")] = 1,
    rx: Annotated[int, Option(help="Receivers.")] = 4,
    view: Annotated[str, Option(help="range-azimuth, range-doppler or cartesian.")] = "range-azimuth",
    pixels: Annotated[int, Option(help="The side of a Cartesian heatmap.")] = 128,
    remove_static: Annotated[bool, Option("--remove-static", help="Subtract each frame's mean chirp.")] = False,
    as_json: o.Json = False,
) -> None:
    """Turn raw ADC samples into heatmaps, ready to label."""
    frames = call(rb.make_heatmaps, locals())
    told = f"Wrote {frames:,} frame(s). Label {out / 'renders'}; then give --data {out / 'matrices'} --labels EXPORT."
    print_json({"frames": frames, "folder": out}) if as_json else show(told)
