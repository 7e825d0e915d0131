"""Adapters, and heads that move to another encoder."""

import hashlib
import shutil
from copy import deepcopy

import invented
import pytest
import torch
from safetensors import safe_open
from safetensors.torch import load_file, save_file

from framelet_train import bert, runs
from framelet_train.adapters import Adapted
from framelet_train.batch import items
from framelet_train.checkpoint import Checkpoint
from framelet_train.cli import main
from framelet_train.export import About, export
from framelet_train.transplant import transplant


@pytest.fixture(scope="module")
def adapted(inputs, model):
    path = inputs / "adapted.pt"
    start = ["--model", model, "--encoder", inputs / "bert", "--adapters"]
    assert main(list(map(str, ["train", inputs / "prepared", path, *start, "--steps", 30]))) == 0
    return path


@pytest.mark.parametrize(("int8", "tolerance"), [(False, 1e-5), (True, 0.02)])
def test_an_adapted_layer_acts_as_its_merged_weight_in_both_directions(int8, tolerance):
    torch.manual_seed(0)
    layer = Adapted(torch.nn.Linear(64, 48))
    torch.nn.init.normal_(layer.adapter_out, std=0.02)
    if int8:
        layer.use_int8()
    # Tokens and gradients of very different sizes each need their own scale.
    sizes = torch.logspace(-6, 2, 5)[:, None]
    x, gradient = (torch.randn(3, 5, 64) * sizes).requires_grad_(), torch.randn(3, 5, 48) * sizes
    found = layer(x)
    for ours, exact in (
        (found, x @ layer.merged().T + layer.bias),
        (torch.autograd.grad(found, x, gradient)[0], gradient @ layer.merged()),
    ):
        assert ((ours - exact).norm(dim=2) <= tolerance * exact.norm(dim=2)).all()


def test_transplanted_heads_decide_as_before_on_vectors_in_another_order(checkpoint):
    donor = Checkpoint.load(checkpoint).averaged()
    encoder = deepcopy(donor.encoder)
    forward = encoder.forward
    encoder.forward = lambda *inputs: forward(*inputs).flip(-1)
    moved = transplant(donor, encoder, [list(invented.everyday(40, 0))])

    def analysis(network):
        batch = items(list(invented.everyday(10, 99)))
        words = network.words(batch)
        network.syntax.analyse(words, batch, network.syntax.forward(words, batch))
        targets = network.targets(words, [(it, it.gold.frames[0].target) for it in batch])
        frames = network.framenet.frame_scores(words, targets).argmax(1).tolist()
        return [(it.tags, it.tree.heads) for it in batch], [it.arguments for it in targets], frames

    assert analysis(moved) == analysis(donor)


def test_the_delta_and_the_pretrained_encoder_make_up_the_export(run, inputs, adapted, tmp_path):
    assert run("export", adapted, tmp_path / "whole")[0] == 0
    assert run("export", adapted, tmp_path / "delta", "--delta")[0] == 0
    whole, delta = load_file(tmp_path / "whole"), load_file(tmp_path / "delta")
    pretrained = bert.pretrained(str(inputs / "bert"), adapters=True).state_dict()

    def value(name):
        scales = delta.get(f"{name}.scales")
        return delta[name] if scales is None else delta[name] * scales[:, None]

    assert "encoder.pieces.rows" not in delta
    assert whole["encoder.pieces.rows"].equal(pretrained["pieces.weight"])
    for layer in [name.removesuffix(".adapter_in") for name in delta if name.endswith("_in")]:
        assert f"{layer}.weight" not in delta
        change = whole[f"{layer}.weight"] - pretrained[f"{layer.removeprefix('encoder.')}.weight"]
        stored = value(f"{layer}.adapter_out").T @ value(f"{layer}.adapter_in")
        assert (stored - change).norm() < 0.02 * change.norm()
    for name in whole.keys() & delta.keys():
        error = (value(name).double() - whole[name].double()).norm()
        assert error <= 0.02 * whole[name].double().norm(), name
    assert all(name.startswith("encoder.") for name in whole.keys() - delta.keys())
    digest = hashlib.sha256((inputs / "bert/model.safetensors").read_bytes()).hexdigest()
    with safe_open(tmp_path / "delta", "pt") as file:
        assert file.metadata()["encoder_sha256"] == digest


def test_adapters_train_again_and_their_mean_has_a_delta(run, inputs, adapted, tmp_path):
    again, mean = tmp_path / "again", tmp_path / "mean"
    assert run("train", inputs / "prepared", again, "--model", adapted, "--steps", 4)[0] == 0
    assert run("mean", again, adapted, mean)[0] == 0
    assert run("export", mean, tmp_path / "delta", "--delta")[0] == 0
    a, b, half = (Checkpoint.load(it).averaged().encoder for it in (adapted, again, mean))
    assert half.source == a.source and half.layers[0].up.weight.equal(a.layers[0].up.weight)
    a, b, half = (it.layers[0].up.adapter_out for it in (a, b, half))
    assert not a.equal(b)
    torch.testing.assert_close(half, (a + b) / 2)


def test_a_delta_goes_on_from_the_weights_that_it_stores(
    run, inputs, adapted, tmp_path, monkeypatch
):
    monkeypatch.chdir(inputs)  # The delta names its encoder `bert`.
    delta, again = tmp_path / "delta", tmp_path / "again"
    assert run("export", adapted, delta, "--delta")[0] == 0
    original, restored = Checkpoint.load(adapted), runs.restore(delta)
    assert restored.trained().keys() == original.trained().keys()
    for state, name in ((original, "original"), (restored, "restored")):
        export(state, tmp_path / name, About())
    expected, found = load_file(tmp_path / "original"), load_file(tmp_path / "restored")
    assert found.keys() == expected.keys()
    for name, its in expected.items():
        assert (found[name].double() - its).norm() <= 0.01 * its.double().norm(), name
    for name, its in original.network.encoder.state_dict().items():
        assert (restored.network.encoder.state_dict()[name] - its).norm() <= 0.01 * its.norm(), name
    assert run("train", "prepared", again, "--model", delta, "--steps", 4)[0] == 0
    assert run("mean", again, delta, tmp_path / "mean")[0] == 0


def test_a_delta_refuses_another_encoder_of_the_same_name(
    run, inputs, adapted, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(inputs / "bert", "bert")
    weights = load_file("bert/model.safetensors")
    save_file({name: 2 * it for name, it in weights.items()}, "bert/model.safetensors")
    assert run("export", adapted, "delta", "--delta")[0] == 0
    status, message = run("train", inputs / "prepared", "again", "--model", "delta")
    assert status == 1 and "delta was trained on another bert" in message


def test_a_run_without_adapters_has_no_delta(run, checkpoint, tmp_path):
    status, message = run("export", checkpoint, tmp_path / "delta", "--delta")
    assert status == 1 and "--adapters" in message
