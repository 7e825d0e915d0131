"""Runs the `framelet` command."""

import json
import shutil
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

from . import data
from .checkpoint import Checkpoint
from .data import DataError, Sentence
from .export import LICENSE, About, export


class Engine:
    def __init__(self, command: str = "framelet") -> None:
        if not (found := shutil.which(command)):
            raise DataError(f"there is no command {command!r}: install it, or give --engine PATH")
        self.command = found

    def pack(
        self, state: Checkpoint, model: Path, precision: str = "int8", licence: str = LICENSE
    ) -> None:
        """The model takes its file's name."""
        with TemporaryDirectory() as folder:
            exported = Path(folder, "export.safetensors")
            export(state, exported, About(model.stem, license=licence))
            call = [self.command, "pack", f"--precision={precision}", "--", exported, model]
            done = subprocess.run(list(map(str, call)), capture_output=True)
        if done.returncode:
            raise DataError(done.stderr.decode().strip())

    def parse(self, model: Path, sentences: list[Sentence]) -> list[Sentence]:
        """What `model` makes of each sentence's words. A roleset outside its lexicon is `""`."""
        records = (json.dumps({"words": [word.text for word in it.words]}) for it in sentences)
        done = subprocess.run(
            [self.command, "parse", "--input=jsonl", "--output=jsonl", "--model", model.resolve()],
            input="\n".join(records).encode(),
            capture_output=True,
        )
        lines = done.stdout.splitlines()
        if len(lines) != len(sentences):
            raise DataError(done.stderr.decode().strip())
        return [_analysis(line, it.origin) for line, it in zip(lines, sentences, strict=True)]


def _analysis(line: bytes, origin: str) -> Sentence:
    record = json.loads(line)
    if "error" in record:
        raise DataError(f"{origin}: {record['error']['message']}")
    [sentence], [written] = data.parse(line, origin), record["sentences"]
    for proposition, its in zip(sentence.propositions or (), written["propositions"], strict=True):
        if not its["in_lexicon"]:
            proposition.roleset = ""
    return sentence
