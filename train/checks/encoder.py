"""Checks that the engine's encoder, with f16 weights, is within 5e-3 of `transformers`.

It writes the cases, and runs the test in `src/encoder/tests.rs` on them.
"""

import json
import os
import subprocess
from argparse import ArgumentParser
from pathlib import Path
from tempfile import TemporaryDirectory

import torch
from transformers import BertModel, BertTokenizer

from framelet_train import bert
from framelet_train.checkpoint import Checkpoint
from framelet_train.export import About, export
from framelet_train.lexicon import Lexicon
from framelet_train.network import Network
from framelet_train.runs import ENCODER

TEXTS = [
    "no",
    "mia bought rice from a farmer .",
    "unbelievably , the hydroponically grown kumquats ( $ 4.50 each ) were n't sold by 1999 !",
    "the ferry that we had hoped to catch left early , so we slept on the quay and " * 20,
]


def write_cases(name: str, folder: Path) -> None:
    """The trainer drops pieces, so the two encoders know a piece by different numbers."""
    ours, theirs = bert.pretrained(name), BertModel.from_pretrained(name).eval()
    original = BertTokenizer.from_pretrained(name).get_vocab()
    sentences, expected = [], []
    for text in TEXTS:
        pieces = [piece for word in text.split() for piece in ours.split(word)][: bert.WINDOW - 2]
        sentences.append([ours.ids["[CLS]"], *pieces, ours.ids["[SEP]"]])
        ids = torch.tensor([[original[ours.vocabulary[piece]] for piece in sentences[-1]]])
        expected += theirs(ids).last_hidden_state.flatten().tolist()
    (folder / "cases.json").write_text(json.dumps([sentences, expected]))
    lexicon = Lexicon(frames={"Any": {"Any": "core"}}, units={"any.v": {"Any": 0}})
    export(Checkpoint(Network(ours, lexicon)), folder / "export.safetensors", About())


def main() -> int:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("encoder", nargs="?", default=ENCODER, help="a folder or a Hub name")
    name = parser.parse_args().encoder
    with TemporaryDirectory() as folder:
        write_cases(name, Path(folder))
        test = ["--ignored", "--nocapture", "f16_agrees_with_transformers"]
        done = subprocess.run(
            ["cargo", "test", "--locked", "--lib", "--", *test],
            cwd=Path(__file__).parents[2],
            env=os.environ | {"ENCODER_CASES": folder},
            stdout=subprocess.PIPE,
            text=True,
        )
    print(done.stdout)
    return done.returncode or " 1 passed" not in done.stdout


if __name__ == "__main__":
    raise SystemExit(main())
