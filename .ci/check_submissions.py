"""Run `check` on each adapter that was added to results/ since the commit given. This runs submitted code."""

import re
import subprocess
import sys
from pathlib import Path

from radarbench.records.files import read_record, read_submission

listed = ["git", "diff", "-z", "--name-only", "--diff-filter=A", f"{sys.argv[1]}...HEAD", "--", "results/*/record.json"]
added = subprocess.run(listed, check=True, capture_output=True, text=True).stdout.split("\0")[:-1]
records = {record.model.code: record for record in (read_record(Path(file).parent) for file in added)}

for record in (record for record in records.values() if not record.model.elsewhere):
    parts = []
    for name in record.model.name.split("+"):
        registered = re.compile(rf"(model|step)\(\s*['\"]{re.escape(name)}['\"]")
        files = [file for file in record.folder.glob("source/*.py") if registered.search(file.read_text("utf-8"))]
        parts.append(f"{files[0]}:{name}" if files else name)
    if (submission := read_submission(record)) and submission.requirements:
        subprocess.run([sys.executable, "-m", "pip", "install", "--", *submission.requirements], check=True)
    subprocess.run([sys.executable, "-m", "radarbench", "check", "--", "+".join(parts)], check=True)
