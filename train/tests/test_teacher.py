"""Distillation, and the choice of examples."""

import shutil
from dataclasses import replace

import invented

from framelet_train import data
from framelet_train.checkpoint import Checkpoint
from framelet_train.data import Word
from framelet_train.epochs import FRAME_EXAMPLES, Epochs
from framelet_train.network import Network
from framelet_train.teacher import Teacher


def frames_only(sentence, partial):
    words = [Word(word.text) for word in sentence.words]
    return replace(sentence, words=words, propositions=None, meta={"partial": partial})


def test_a_teacher_adds_trees_and_propositions_and_nothing_else(engine, model):
    whole, text, example = invented.everyday(3, 99)
    whole.words[0].deprel = "vocative"
    example.frames = None
    given = [frames_only(text, False), whole, frames_only(example, True)]
    taught = Teacher(engine, model).annotate(given)
    assert taught[1] == whole
    for found, truth in ((taught[0], text), (taught[2], example)):
        assert found.words == truth.words
        assert [it.roleset for it in found.propositions] == [truth.propositions[0].roleset]
    assert [(it.frames, it.partial) for it in taught] == [(it.frames, it.partial) for it in given]


def test_training_sees_the_teachers_trees(run, inputs, model, tmp_path, monkeypatch):
    prepared = shutil.copytree(inputs / "prepared", tmp_path / "prepared")
    for name, partial in (("framenet-train", False), ("framenet-examples", True)):
        sentences = [frames_only(it, partial) for it in invented.everyday(6, 0)]
        data.write(prepared / f"{name}.jsonl", sentences)
    losses, seen = Network.losses, []
    monkeypatch.setattr(Network, "losses", lambda *its: seen.extend(its[1]) or losses(*its))
    for name, teacher in (("alone", []), ("taught", ["--teacher", model])):
        seen.clear()
        call = ("train", prepared, tmp_path / name, "--model", model, "--steps", 2, *teacher)
        assert run(*call)[0] == 0
        assert all(it.has_tree for it in seen) == bool(teacher)


def test_a_teacher_must_have_its_pupils_labels(run, inputs, model, tmp_path):
    prepared = shutil.copytree(inputs / "prepared", tmp_path / "prepared")
    data.write(prepared / "ewt-train.jsonl", invented.zorbing(1, 0))
    status, message = run("train", prepared, tmp_path / "a", "--model", model, "--teacher", model)
    assert status == 1 and "the same labels" in message


def test_the_seed_decides_which_examples_are_drawn(checkpoint):
    network = Checkpoint.load(checkpoint).network
    examples = [frames_only(it, True) for it in invented.everyday(60, 0)]
    first, same, other = (
        Epochs(examples, network.lexicon, network.pieces, seed).batches(0) for seed in (0, 0, 1)
    )
    assert first == same != other


def test_the_number_of_examples_scales(checkpoint):
    network = Checkpoint.load(checkpoint).network
    examples = [frames_only(it, True) for it in invented.everyday(60, 0)]
    for count in (1, 3):
        epochs = Epochs(examples, network.lexicon, network.pieces, examples=count / FRAME_EXAMPLES)
        assert sum(map(len, epochs.batches(0))) == count
