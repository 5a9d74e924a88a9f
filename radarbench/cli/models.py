"""The commands about models: what there is, writing one, pricing it, and using it once trained."""

import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

import radarbench as rb

from ..errors import InputError
from ..grid import table, table_of, text
from ..listing import SORTS
from ..settings import written
from . import options as o
from .options import call, print_json, show

LISTED = {"tasks": "kind", "models": "kind", "datasets": "task"}


def list_names(
    sort: Annotated[str | None, Argument(metavar="[tasks|models|datasets]", help="Default: all three.")] = None,
    as_json: o.Json = False,
) -> None:
    """List the tasks, models and datasets that are installed."""
    found = {name: call(rb.list, {"sort": name}) for name in ([sort] if sort else SORTS)}
    if as_json:
        print_json(found[sort] if sort else found)
        return
    for name, entries in found.items():
        rows = [
            (
                entry["name"] + "+" * (entry.get("role") == "step"),
                entry[LISTED[name]] or "any",
                text(entry["summary"])
                + text(f" {written('', entry.get('settings', {}))}".replace(",", ", "), "dim")
                + text(f"Analyses: {', '.join(entry['analyses'])}." if entry.get("analyses") else "", "dim"),
            )
            for entry in entries
        ]
        show(table([name[:-1], LISTED[name], ""], rows), "")


def cost(
    model: Annotated[str, Option(help=o.MODEL_HELP)],
    task: Annotated[str | None, Option(help="Price this task's input. Default: 80 classes at 3x640x640.")] = None,
    classes: Annotated[int | None, Option(help="The number of classes.")] = None,
    size: o.Size = None,
    as_json: o.Json = False,
) -> None:
    """Count a model's parameters and BFLOPs, without training it."""
    counted = call(rb.cost, locals())
    from ..boards.terminal import show_cost

    print_json(counted) if as_json else show(show_cost(counted))


def new(
    sort: Annotated[str, Argument(metavar="model|step|task")],
    name: str,
    like: Annotated[str | None, Option("--from", help="Start from an editable copy of this built-in model.")] = None,
    torch: Annotated[bool, Option("--torch", help="Start from a torch classifier.")] = False,
    as_json: o.Json = False,
) -> None:
    """Write a small plugin that works as it stands."""
    started = call(rb.new, locals())
    print_json(started) if as_json else show(
        f"Wrote {', '.join(started.files)}. Next:", *(f"  {c}" for c in started.next_commands)
    )


def check(
    model: Annotated[str, Argument(help=o.MODEL_HELP)],
    task: Annotated[str | None, Option(help="Check it on samples shaped like this task's.")] = None,
    as_json: o.Json = False,
) -> None:
    """Hold a model or step to the adapter contract."""
    outcomes = call(rb.check, locals())
    lines = (
        f"{'ok    ' if own.passed else 'FAILED'} {own.name}{f': {own.detail}' * bool(own.detail)}" for own in outcomes
    )
    print_json(outcomes) if as_json else show(*lines)
    if not all(own.passed for own in outcomes):
        raise Exit(1)


def export(
    run: o.Run,
    onnx: Annotated[Path, Option(help="The file to write.")],
    model: o.AdapterFile = None,
    runs: o.Runs = None,
    as_json: o.Json = False,
) -> None:
    """Write a trained torch model as ONNX, and check it against onnxruntime."""
    made = call(rb.export, locals())
    shapes = [
        ", ".join(f"{name} {['batch', *shape]}" for name, shape in own.items()) for own in (made.inputs, made.outputs)
    ]
    told = f"Wrote {made.file}: {' to '.join(shapes)}. onnxruntime agrees within {made.largest_difference:.1g}."
    print_json(made) if as_json else show(told.replace("'batch'", "batch"))


def predict(
    run: o.Run,
    files: Annotated[list[Path], Argument(help="Samples, or folders of them.")],
    out: Annotated[Path | None, Option(help="Write the table to this .csv or .json file.")] = None,
    threshold: Annotated[float | None, Option(help="The lowest score to list. Default: validation's best.")] = None,
    model: o.AdapterFile = None,
    device: o.Device = "auto",
    runs: o.Runs = None,
    as_json: o.Json = False,
) -> None:
    """Apply a finished run's model to new files."""
    from ..data.writers import write_rows
    from ..predicting import check_places, predictions

    if out and (out.suffix.lower() not in (".csv", ".json") or not out.parent.is_dir()):
        raise InputError(f"--out {out}: name a .csv or .json file in a folder that exists.")
    check_places(files, out)
    found = call(lambda: predictions(rb.load(run, model=model, device=device, runs=runs), files, threshold), {})
    if found.submission and not out and not as_json:
        out = Path("submission.csv")
        if out.exists():
            raise InputError(f"{out} exists. Give --out {out} to replace it, or another name.")
    if out and out.suffix.lower() == ".json":
        out.write_text(json.dumps(found.as_dictionaries(), indent=1) + "\n", "utf-8")
    elif out:
        write_rows(out, [found.columns, *found.rows])
    if as_json:
        print_json(found.as_dictionaries())
    elif out:
        show(f"{found.summary}, written to {out}.")
    else:
        show(table_of(found.as_dictionaries()), f"{found.summary}.")
