"""The studies measure what they say."""

import invented
import lee
import pytest
import torch
import yan

from framelet_train.batch import items
from framelet_train.packed import PackedModel


def test_lees_figures_count_roles_and_whole_propositions():
    gold = [{("ARG0", 0), ("ARGM-TMP", 4)}, {("ARG1", 2)}, set()]
    found = [{("ARG0", 0)}, {("ARG1", 2), ("ARG2", 3), ("ARGM-LOC", 5)}, set()]
    assert lee.figures(gold, found) == pytest.approx([2 / 4, 2 / 3, 4 / 7, 1 / 3])
    assert lee.figures(lee.core(gold), lee.core(found)) == pytest.approx([2 / 3, 1, 4 / 5, 2 / 3])


def test_the_oracle_chooses_among_the_eight_best(model, engine):
    sentences = list(invented.everyday(3, 99))
    ranked = lee.readings(PackedModel(model).restore(), [1, 0, 0, 0], sentences, engine)
    for sentence, its in zip(sentences, ranked, strict=True):
        assert its[0] == {(it.role, it.head) for it in sentence.propositions[0].arguments}
        assert 1 < len(set(map(frozenset, its))) <= 8


def test_yans_head_on_stored_graphs_equals_the_networks(model):
    network = PackedModel(model).restore().network.eval()
    sentences = sorted(invented.everyday(8, 99), key=network.pieces)
    stored = yan.encode(network, sentences, list(network.lexicon.frames), network.lexicon.units)
    head = yan.Head(network.encoder.width, 6, len(network.lexicon.frames)).eval()
    head.graph = network.framenet.graph
    head.frames.load_state_dict({"weight": network.framenet.frames.table()})

    batch = items(sentences)
    words = network.words(batch)
    network.syntax.analyse(words, batch, network.syntax.forward(words, batch))
    targets = network.targets(words, [(it, it.gold.frames[0].target) for it in batch])
    found = head(stored.centres, stored.neighbourhoods(yan.Variant()))
    torch.testing.assert_close(found, network.framenet.frame_scores(words, targets))
    assert stored.neighbourhoods(yan.Variant(kinds=["n"])).equal(stored.centres)
    assert yan.trial(head.train(), yan.Variant(), 1e-3, stored, stored) == [100, 100]
