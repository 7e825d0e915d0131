"""Stopping and resuming, and the command line's errors."""

import shutil
import signal

import invented
import pytest
import torch

from framelet_train import data, network, training
from framelet_train.checkpoint import Checkpoint
from framelet_train.data import Sentence, Word
from framelet_train.network import Network


def interrupt_after(monkeypatch, batches):
    losses, calls = Network.losses, []

    def counted(*arguments):
        calls.append(None)
        if len(calls) == batches:
            signal.raise_signal(signal.SIGINT)
        return losses(*arguments)

    monkeypatch.setattr(Network, "losses", counted)
    return calls


def test_an_interrupted_run_resumes_to_the_same_weights(run, inputs, tmp_path, monkeypatch):
    # A checkpoint does not hold the state of the random numbers.
    monkeypatch.setattr("framelet_train.layers._mask", lambda _, size: torch.ones(1).expand(size))
    monkeypatch.setattr("random.random", lambda: 0)
    monkeypatch.setattr(network, "PIECE_DROPOUT", 0)
    monkeypatch.setattr("framelet_train.epochs.BATCH_PIECES", 100)
    handler = signal.getsignal(signal.SIGINT)
    call, options = ("train", inputs / "prepared"), ("--encoder", inputs / "bert", "--steps", 9)
    assert run(*call, tmp_path / "whole", *options)[0] == 0

    calls = interrupt_after(monkeypatch, 5)
    status, message = run(*call, tmp_path / "parts", *options)
    assert status == 130 and "at 55.6%: run again" in message
    assert run(*call, tmp_path / "parts", *options)[0] == 0
    assert len(calls) == 9

    whole, parts = Checkpoint.load(tmp_path / "whole"), Checkpoint.load(tmp_path / "parts")
    assert (parts.progress, parts.epoch, parts.batch) == (1, whole.epoch, whole.batch)
    assert parts.epoch > 0
    torch.testing.assert_close(parts.average, whole.average)
    assert signal.getsignal(signal.SIGINT) is handler


def test_an_interrupted_fine_tuning_packs_nothing_until_it_ends(run, model, tmp_path, monkeypatch):
    domain, output = tmp_path / "domain", tmp_path / "output"
    data.write(domain, invented.zorbing(2, 0))
    call = ("fine-tune", model, domain, "--output", output, "--steps", 4)
    calls = interrupt_after(monkeypatch, 2)
    assert run(*call)[0] == 130 and not output.exists()
    assert run(*call)[0] == 0 and len(calls) == 4
    assert sorted(tmp_path.iterdir()) == [domain, output]


def test_minutes_are_the_length_of_the_whole_run(run, inputs, tmp_path):
    assert training.Recipe(minutes=10).advanced(0.5, seconds=60) == pytest.approx(0.6)
    options = ("--encoder", inputs / "bert", "--minutes", 1e-3, "--bf16")
    assert run("train", inputs / "prepared", tmp_path / "run", *options)[0] == 0
    assert Checkpoint.load(tmp_path / "run").progress == 1


def test_a_run_does_not_resume_on_labels_that_it_lacks(run, inputs, checkpoint, tmp_path):
    prepared = shutil.copytree(inputs / "prepared", tmp_path / "prepared")
    data.write(prepared / "ewt-train.jsonl", invented.zorbing(1, 0))
    status, message = run("train", prepared, checkpoint)
    assert status == 1 and "lacks: remove it" in message
    status, message = run("train", prepared, tmp_path / "next", "--model", checkpoint)
    assert status == 1 and "lacks: pack it" in message


def test_a_sentence_past_the_window_is_named(run, model, tmp_path):
    data.write(tmp_path / "in", [*invented.zorbing(1, 0), Sentence([Word("rice")] * 255)])
    status, message = run(
        "fine-tune", model, tmp_path / "in", "--output", tmp_path / "out", "--steps", 1
    )
    assert status == 0 and f"{tmp_path / 'in'}:2: a sentence of over 256" in message


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        ("prepare . out", "lacks UD_English-EWT-2.16/*.conllu, "),
        ("train . out", "run `framelet-train prepare` first"),
        ("train prepared notes", "notes is not a whole checkpoint"),
        ("train prepared out --encoder cased", "is cased"),
        ("train prepared out --encoder .", "config.json"),
        ("train prepared out --adapters", "--adapters needs --encoder"),
        ("train prepared out --model model --int8", "--int8 needs an encoder with adapters"),
        ("train prepared out --model model --teacher notes", "notes is not a whole model file"),
        ("mean notes model model", "choose another output"),
        ("export absent out", "absent"),
        ("export model out", "model is not a whole checkpoint"),
        ("export notes notes", "choose another output"),
        ("fine-tune model notes --output notes", "choose another output"),
        ("fine-tune model notes --output prepared", "choose another output"),
        ("fine-tune model notes --output out", "notes:1: the line is not one JSON object"),
        ("fine-tune model empty --output out", "no sentence"),
        ("fine-tune notes empty --output out", "notes is not a whole model file"),
        ("fine-tune model empty --output out --engine ./absent", "give --engine PATH"),
    ],
)
def test_bad_input_gets_one_line_and_loses_nothing(
    run, inputs, model, tmp_path, monkeypatch, call, cause
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "prepared").symlink_to(inputs / "prepared")
    (tmp_path / "model").symlink_to(model)
    (tmp_path / "notes").write_text("my notes")
    (tmp_path / "empty").touch()
    (shutil.copytree(inputs / "bert", tmp_path / "cased") / "vocab.txt").write_text("the\nThe\n")
    before = set(tmp_path.iterdir())
    status, message = run(*call.split())
    assert status == 1 and cause in message and message.count("\n") == 1
    assert set(tmp_path.iterdir()) == before and (tmp_path / "notes").read_text() == "my notes"


@pytest.mark.parametrize("call", ["", "train a b --minutes 0", "train a b --minutes nan", "tune a"])
def test_a_wrong_call_exits_with_2(run, call):
    with pytest.raises(SystemExit, match="2"):
        run(*call.split())
