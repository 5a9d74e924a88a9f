"""The commands that repeat a record, quoted so that a shell takes every name as text."""

import shlex

from ..text import printable
from .schema import SOURCE, Record

PLACES = {"--data": "PATH", "--labels": "EXPORT", "--meta": "FILE.csv"}


def commands_of(record: Record) -> list[str]:
    info, board, model = record.dataset, record.board, record.model
    places = [word for option in info.options for word in (option, PLACES.get(option, ""))]
    data = ["--task", record.task, "--dataset", info.source + info.label.removeprefix(info.name), *places]
    data += ["--group-by", info.group_by] if info.group_by else []
    data += ["--split", board.split.mode] * (board.split.mode != "safe")
    if model.elsewhere:
        commands = [
            ["verify", record.id[:12], *places],
            ["score", *data, "--predictions", "FILE", "--name", model.name],
        ]
    else:
        data += ["--size", str(info.spec.shape[-1])] * (board.kind == "detection")
        data += ["--epochs", str(board.budget.epochs)] if board.budget.epochs else ["--budget", board.budget.name]
        commands = [["reproduce", record.id[:12], *places]]
        if (record.folder / SOURCE).is_dir():
            commands[0] += ["--model", "ADAPTER.py"]
        elif not model.search:
            commands.append(["run", *data, "--model", model.label, "--seed", str(record.seed)])
    return [shlex.join(["radarbench", *(printable(word).replace("\n", " ") for word in words)]) for words in commands]
