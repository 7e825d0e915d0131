"""Lee et al.'s Tables 1 and 2, and the oracle of the 8 best, with gold predicates. Prints Markdown.

Each row packs the model again with other weights, and parses through the engine.
"""

import json
import subprocess
from argparse import ArgumentParser
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from framelet_train import data
from framelet_train.checkpoint import Checkpoint
from framelet_train.data import Object, Sentence
from framelet_train.engine import Engine
from framelet_train.packed import PackedModel

type Roles = set[tuple[str, int | None]]

SETTING = "propbank.reranking"
EVERY_READING = 1000


def readings(
    state: Checkpoint, weights: list[float], sentences: list[Sentence], engine: Engine
) -> list[list[Roles]]:
    """For each gold proposition, the roles of every reading, best first."""
    records = (
        {
            "words": [word.text for word in it.words],
            "predicates": [proposition.predicate for proposition in it.propositions or ()],
        }
        for it in sentences
    )
    with TemporaryDirectory() as folder:
        model = Path(folder, "study.safetensors")
        engine.pack(replace(state, settings=state.settings | {SETTING: weights}), model)
        options = ["--input=jsonl", "--layers=propbank", f"--alternatives={EVERY_READING}"]
        output = subprocess.check_output(
            [engine.command, "parse", *options, "--model", model],
            input="\n".join(map(json.dumps, records)).encode(),
        )

    def roles(reading: Object) -> Roles:
        return {(it["role"], it["head"]) for it in reading["arguments"]}

    return [
        [roles(it) for it in (proposition, *proposition["alternatives"])]
        for line in output.splitlines()
        for proposition in json.loads(line)["sentences"][0]["propositions"]
    ]


def figures(gold: list[Roles], found: list[Roles]) -> list[float]:
    """Precision, recall, F1, and the share of perfect propositions."""
    right = sum(len(a & b) for a, b in zip(gold, found, strict=True))
    wanted, given = sum(map(len, gold)), sum(map(len, found))
    perfect = sum(a == b for a, b in zip(gold, found, strict=True))
    return [right / given, right / wanted, 2 * right / (wanted + given), perfect / len(gold)]


def core(propositions: list[Roles]) -> list[Roles]:
    """The numbered roles, as in `framelet eval`."""
    return [{it for it in roles if it[0][-1].isdigit()} for roles in propositions]


def print_row(name: str, values: Iterable[float]) -> None:
    print(f"| {name} | " + " | ".join(f"{100 * it:.2f}" for it in values) + " |", flush=True)


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("dev", type=Path, help="annotated JSON Lines")
    parser.add_argument("--engine", default="framelet")
    call = parser.parse_args()
    state, engine = PackedModel(call.model).restore(), Engine(call.engine)
    sentences = [it for it in data.read(call.dev) if it.propositions]
    gold: list[Roles] = [
        {(it.role, it.head) for it in proposition.arguments}
        for sentence in sentences
        for proposition in sentence.propositions or ()
    ]

    def report(name: str, found: list[Roles]) -> None:
        print_row(name, figures(gold, found) + figures(core(gold), core(found))[:3])

    print("| weights | P | R | F1 | perfect | core P | core R | core F1 |\n|---|" + "--:|" * 7)
    sweep = [[0.4, step / 10, (6 - step) / 10, 0] for step in range(7)]
    for weights in ([1.0, 0, 0, 0], *sweep, state.settings[SETTING]):
        ranked = readings(state, weights, sentences, engine)
        report(", ".join(f"{it:g}" for it in weights), [its[0] for its in ranked])
    nearest = [
        min(its, key=lambda it: len(it ^ right)) for right, its in zip(gold, ranked, strict=True)
    ]
    report("the oracle of the 8 best", nearest)


if __name__ == "__main__":
    main()
