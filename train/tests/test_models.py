"""Exporting, packing, restoring and fine-tuning, through the real engine."""

import subprocess

import invented
import labels
import pytest
import torch
from safetensors.torch import load_file

from framelet_train import data
from framelet_train.checkpoint import Checkpoint
from framelet_train.data import DataError, Element, Frame, Sentence, Word
from framelet_train.export import About, export
from framelet_train.packed import PackedModel


def meanings(sentence):
    [proposition], [frame] = sentence.propositions, sentence.frames
    return (
        (proposition.predicate, proposition.roleset),
        [(it.role, it.span) for it in proposition.arguments],
        (frame.target, frame.frame, frame.lexical_unit),
        [(it.name, it.span) for it in frame.elements],
    )


def test_the_exported_model_has_learnt_every_task(run, engine, checkpoint, tmp_path):
    exported, model = tmp_path / "export.safetensors", tmp_path / "model.safetensors"
    assert run("export", checkpoint, exported, "--name", "tiny") == (0, "")
    subprocess.run([engine.command, "pack", exported, model], check=True)
    assert b"tiny, version 1" in subprocess.check_output([engine.command, "info", "--model", model])
    unseen = list(invented.everyday(20, 99))
    for gold, found in zip(unseen, engine.parse(model, unseen), strict=True):
        assert (found.words, meanings(found)) == (gold.words, meanings(gold))


def test_the_engine_makes_the_trainers_decisions_on_scrambled_words(engine, checkpoint):
    torch.manual_seed(0)
    words = [word for sentence in invented.everyday(150, 0) for word in sentence.words]
    words = [words[at] for at in torch.randperm(len(words))]
    sentences = [Sentence(words[at : at + 7]) for at in range(0, 700, 7)]
    counts = labels.compare(Checkpoint.load(checkpoint), sentences, engine)
    assert {"heads", "arguments", "frames", "elements"} < counts.keys()
    for kind, (agreed, made) in counts.items():
        assert labels.CONSTRAINED in kind or agreed >= 0.95 * made, kind


@pytest.mark.parametrize(("precision", "tolerance"), [("int8", 1 / 250), ("f16", 1 / 2000)])
def test_restoring_undoes_packing(engine, checkpoint, tmp_path, precision, tolerance):
    state = Checkpoint.load(checkpoint)
    state.settings["framenet.sharpness"] = [1.25]
    engine.pack(state, tmp_path / "model", precision)
    restored = PackedModel(tmp_path / "model").restore()
    assert restored.network.lexicon == state.network.lexicon
    export(state, tmp_path / "before", About())
    export(restored, tmp_path / "after", About())
    before, after = load_file(tmp_path / "before"), load_file(tmp_path / "after")
    assert before.keys() == after.keys()
    for name, tensor in before.items():
        if name.endswith((".weight", ".rows")):
            steps = tolerance * tensor.abs().amax(1, keepdim=True) + 1e-6
            assert ((after[name] - tensor).abs() <= steps).all(), name
        else:
            assert after[name].tolist() == tensor.tolist(), name


def test_labels_keep_their_rows_when_the_lexicon_grows(model):
    sentences = list(invented.zorbing(1, 0))
    # A new element of the first frame moves the rows of all later frames' elements.
    sentences[0].frames.append(Frame("Commerce_buy", "the.n", [2], [Element("Mood", (0, 1))]))
    sentences[0].words[0] = Word("geese", "goose", deprel="new")
    old = PackedModel(model).restore().network
    new = PackedModel(model).restore(lambda lexicon: lexicon.learn(sentences)).network
    tables = ["syntax.rules", "propbank.rolesets"]
    for name in tables + [f"framenet.{it}" for it in ("units", "frames", "elements")]:
        before, after = old.get_submodule(name), new.get_submodule(name)
        assert len(after.names) > len(before.names)
        kept = [after.numbers[label] for label in before.names]
        torch.testing.assert_close(after.table()[kept], before.table())
    for name in ("syntax.relations.output.weight", "propbank.roles.output.weight"):
        before, after = old.get_parameter(name), new.get_parameter(name)
        assert len(after) > len(before) and after[: len(before)].equal(before)


def test_fine_tuning_learns_a_new_domain_and_keeps_the_old(run, engine, model, tmp_path):
    domain, output = tmp_path / "domain.jsonl", tmp_path / "new folder" / "zorb.safetensors"
    unannotated = [Sentence([Word(w.text) for w in it.words]) for it in invented.everyday(12, 5)]
    data.write(domain, [*invented.zorbing(12, 0), *unannotated])
    assert run("fine-tune", model, domain, "--output", output)[0] == 0
    assert list(output.parent.iterdir()) == [output]
    assert PackedModel(output).licence == "Ours"

    unseen = [*invented.zorbing(10, 99), *invented.everyday(10, 99)]
    found = engine.parse(output, unseen)
    assert list(map(meanings, found)) == list(map(meanings, unseen))
    [proposition], [frame] = found[0].propositions, found[0].frames
    assert proposition.description == "roll in a ball"
    assert [it.description for it in proposition.arguments] == ["zorber", "cargo", None]
    assert [it.coreness for it in frame.elements] == ["core", "peripheral"]


def test_a_new_frame_may_have_no_elements(run, engine, model, tmp_path):
    sentence = next(invented.zorbing(1, 0))
    sentence.frames[0].elements = []
    data.write(tmp_path / "in", [sentence])
    assert (
        run("fine-tune", model, tmp_path / "in", "--output", tmp_path / "out", "--steps", 20)[0]
        == 0
    )
    assert engine.parse(tmp_path / "out", [sentence])[0].frames == sentence.frames


def test_training_from_a_model_counts_its_corpus_once(run, inputs, model, tmp_path):
    assert run("train", inputs / "prepared", tmp_path / "a", "--model", model, "--steps", 2)[0] == 0
    lexicon = PackedModel(model).restore().network.lexicon
    assert Checkpoint.load(tmp_path / "a").network.lexicon == lexicon


def test_a_mean_lies_halfway_and_needs_the_same_labels(run, inputs, model, tmp_path):
    first = PackedModel(model).restore()
    export(first, tmp_path / "first", About())
    assert run("train", inputs / "prepared", tmp_path / "a", "--model", model, "--steps", 4)[0] == 0
    assert run("export", tmp_path / "a", tmp_path / "second")[0] == 0
    assert run("mean", tmp_path / "a", model, tmp_path / "mean.pt")[0] == 0
    assert run("export", tmp_path / "mean.pt", tmp_path / "mean")[0] == 0
    a, b, mean = (load_file(tmp_path / it) for it in ("first", "second", "mean"))
    for name in ("encoder.layers.0.up.weight", "framenet.frames.rows"):
        assert not a[name].equal(b[name])
        torch.testing.assert_close(mean[name] - a[name], b[name] - mean[name])

    PackedModel(model).restore(lambda it: it.learn(invented.zorbing(1, 0))).save(tmp_path / "b")
    status, message = run("mean", tmp_path / "b", model, tmp_path / "mean.pt")
    assert status == 1 and "the same labels" in message


def test_tuning_keeps_the_trained_weights_and_the_matching_model(run, checkpoint, tmp_path):
    before = Checkpoint.load(checkpoint)
    before.settings["propbank.threshold"] = [0.001]
    before.save(tmp_path / "tuned")
    data.write(tmp_path / "dev", invented.everyday(5, 99))
    assert run("tune", tmp_path / "tuned", tmp_path / "dev")[0] == 0
    after = Checkpoint.load(tmp_path / "tuned")
    assert after.settings["propbank.threshold"][0] > 0.1
    assert after.settings["propbank.matching"] == before.settings["propbank.matching"] != [0] * 5
    torch.testing.assert_close(
        after.network.state_dict(), before.network.state_dict(), rtol=0, atol=0
    )


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda model: model[:-100], "not a whole model file"),
        (lambda model: model[:-1] + bytes([model[-1] ^ 1]), "data_checksum"),
        (lambda model: model.replace(b"word_norm.gain", b"word_norm.pain"), "header_checksum"),
        (lambda model: model.replace(b'"format_version":"1"', b'"format_version":"2"'), "format 2"),
        (lambda model: model.replace(b'"framelet"', b'"whatever"'), "`framelet pack` wrote"),
    ],
)
def test_a_damaged_model_is_refused(model, tmp_path, damage, cause):
    (tmp_path / "model").write_bytes(damage(model.read_bytes()))
    with pytest.raises(DataError, match=cause):
        PackedModel(tmp_path / "model")
