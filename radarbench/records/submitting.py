"""`submit`: a row's records, copied for publication with nothing of the machine that they were made on."""

import re
import shutil
import sys
from dataclasses import dataclass
from importlib.metadata import packages_distributions, version
from pathlib import Path
from typing import Any

from ..boards.rows import one_for_each_seed, row_key
from ..codehash import libraries
from ..data import cache
from ..errors import InputError
from .files import public_files, seal
from .schema import CHECKSUMS, RECORD, SOURCE, SUBMISSION, Record, Submission
from .store import RunName, Store, folder_name, is_installed
from .verifying import damage

PATH = re.compile(r"(?<![\w/:.])(?:[A-Za-z]:|~|\.{1,2})?[/\\](?:[^/\\,\[\]'\"\n=]+[/\\])+")
"""The folders of an absolute path, or of one from the home or working folder."""

IN_A_HOME = re.compile(r"[/\\](?:home|Users)[/\\]+\w+")


@dataclass(frozen=True)
class Submitted:
    """`folders` are new; `kept` were there before. `public` says what they tell."""

    folders: list[str]
    kept: list[str]
    public: list[str]


def submit(
    run: RunName,
    to: str | Path = "results",
    *,
    author: str = "",
    paper: str = "",
    code: str = "",
    runs: str | Path | None = None,
) -> Submitted:
    """Copy every seed of the run's row into `to`, without weights. No file that is there already is changed."""
    store, target = Store(runs), Path(to).expanduser().absolute()
    named = store.find(run)
    if is_installed(target):
        raise InputError(f"--to {target} is inside radarbench or another installed package. Name a folder of your own.")
    if wrong := [link for link in (paper, code) if link and not re.fullmatch(r"https?://\S+", link)]:
        raise InputError(f"'{wrong[0]}' is not a link. Give --paper and --code as https:// addresses.")
    # All seeds that were run, so that nobody can publish only the lucky ones by accident.
    records = one_for_each_seed([named, *(record for record in store.records() if row_key(record) == row_key(named))])
    for record in records:
        if problems := damage(record):
            raise InputError(f"{record.path} cannot be submitted: {problems[0]}")
    sources = {
        name: (named.folder / name).read_text("utf-8")
        for name in public_files(named.folder)
        if name.startswith(f"{SOURCE}/")
    }
    for name, text in sources.items():
        if found := IN_A_HOME.search(text) or re.search(rf"['\"]{re.escape(str(Path.home()))}[/\\]\w", text):
            line = text.count("\n", 0, found.start()) + 1
            raise InputError(
                f"{name}, line {line}, would make a path in a home folder public. Remove it, and run again."
            )
    about = Submission(author=author, paper=paper, code=code, requirements=_requirements(sources))

    new = [record for record in records if not (target / folder_name(record)).exists()]
    for record in new:
        with cache.new_folder(target / folder_name(record)) as draft:
            for name in set(public_files(record.folder)) - {RECORD, CHECKSUMS}:
                (draft / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(record.folder / name, draft / name)
            (draft / SUBMISSION).write_bytes(about.model_dump_json(indent=1).encode() + b"\n")
            seal(draft, _without_paths(record))
    public = [
        f"{named.model.label} on {named.dataset.title}, seeds {', '.join(str(record.seed) for record in records)}: "
        "scores, settings, curves, the audit's findings and the names of the classes and tags.",
        f"Its predictions for {named.dataset.counts['test']:,} test samples, by name. No samples, labels or weights.",
        "Library versions, the kind of processor, the date, times and memory. No user name, host name or folder.",
        *([f"The adapter's source: {', '.join(sources)}."] if sources else []),
        *(f"{key}: {value}" for key, value in about.model_dump().items() if value),
    ]
    folders = [
        [str(target / folder_name(record)) for record in records if (record in new) == is_new]
        for is_new in (True, False)
    ]
    return Submitted(folders[0], folders[1], public)


def _requirements(sources: dict[str, str]) -> list[str]:
    """The installed version of each library that the adapter imports."""
    own = {name.split("/")[1].removesuffix(".py") for name in sources}
    imported = libraries(sources.values()) - own - set(sys.stdlib_module_names) - {"radarbench"}
    known = packages_distributions() if imported else {}
    return sorted({f"{name}=={version(name)}" for module in imported for name in known.get(module, ())})


def _without_paths(record: Record) -> Record:
    """Of a file that a setting names, only the last part is kept."""
    own = [record.model.params, *(step.params for step in record.model.steps)]
    named = {
        value for params in own for value in params.values() if isinstance(value, str) and re.search(r"[/\\]", value)
    }
    files = {
        value: re.split(r"[/\\]", value.rstrip("/\\"))[-1]
        for value in named
        if Path(value).suffix or Path(value).exists()
    }

    def clean(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: own if key == "group_by" else clean(own) for key, own in value.items()}
        if not isinstance(value, str):
            return [*map(clean, value)] if isinstance(value, list) else value
        for path, name in files.items():
            value = value.replace(path, name)
        return PATH.sub("", value)

    return Record.model_validate(clean(record.to_json()))
