"""Each shortcut against the plain form of what it computes."""

import math
import random
from dataclasses import replace
from itertools import pairwise, product

import invented
import numpy as np
import pytest
import torch

from framelet_train import matching
from framelet_train.batch import items
from framelet_train.checkpoint import Checkpoint
from framelet_train.data import Argument, Element, Frame, Sentence, Word
from framelet_train.framenet import EXPERT_WIDTH, EXPERTS, MoeGcn, Target
from framelet_train.layers import Labels
from framelet_train.lexicon import Lexicon, Roleset
from framelet_train.propbank import BEGINS, INSIDE, OUTSIDE, argument_spans
from framelet_train.trees import Tree, spanning_tree


@torch.no_grad()
def test_moe_gcn_equals_the_papers_equations():
    torch.manual_seed(0)
    graph, words = MoeGcn(32).eval(), torch.randn(8, 32)
    texts = ("Yes .", "Mia bought rice from a farmer")
    _, item = items([Sentence([Word(word) for word in text.split()]) for text in texts])
    item.tree = Tree([1, 1, 1, 5, 5, 1], [0] * 6)
    item.tags = ["PROPN", "VERB", "NOUN", "ADP", "DET", "NOUN"]
    stars = [
        (Target(item, [1], [Argument("A", (0, 1)), Argument("B", (3, 6))]), [[0], [3, 4, 5]]),
        (Target(item, [1], []), []),
        (Target(item, [3]), [[1], [5]]),
        (Target(item, [4, 5]), [[1], [3]]),
    ]
    found = graph(words, [target for target, _ in stars])
    for row, (target, leaves) in zip(found, stars, strict=True):
        nodes = graph.nodes(
            torch.stack([words[2:][its].mean(0) for its in (target.words, *leaves)])
        )
        adjacency = torch.eye(len(nodes))
        adjacency[0, :] = adjacency[:, 0] = 1
        root = torch.diag(adjacency.sum(1) ** -0.5)
        gates, mixed = graph.gate(nodes[0]).softmax(0), 0
        for expert in range(EXPERTS):
            its = slice(expert * EXPERT_WIDTH, (expert + 1) * EXPERT_WIDTH)
            layer = root @ adjacency @ root @ nodes @ graph.experts.weight[its].T
            mixed += gates[expert] * (layer + graph.experts.bias[its]).relu()[0]
        torch.testing.assert_close(row, torch.cat([nodes[0], mixed]))


def is_tree(heads):
    tops = list(range(len(heads)))
    for _ in heads:
        tops = [heads[word] for word in tops]
    return len(set(tops)) == 1 and heads[tops[0]] == tops[0]


@pytest.mark.parametrize("words", range(1, 6))
def test_spanning_tree_equals_brute_force(words):
    trees = np.array(list(filter(is_tree, product(range(words), repeat=words))))
    for scores in np.random.default_rng(words).standard_normal((100, words, words), np.float32):
        assert spanning_tree(scores) == list(trees[scores[range(words), trees].sum(1).argmax()])


def test_argument_spans_equal_brute_force():
    chance = random.Random(0)
    for _ in range(300):
        words = chance.randint(2, 7)
        scores = [[chance.gauss() for _ in range(3)] for _ in range(words)]
        predicate, *heads = chance.sample(range(words), chance.randint(1, min(words, 4)))
        heads.sort()
        totals = {}
        for spans in product(*(product(range(h + 1), range(h + 1, words + 1)) for h in heads)):
            if all(a[1] <= b[0] for a, b in pairwise(sorted([*spans, (predicate, predicate + 1)]))):
                tags = [OUTSIDE] * words
                for start, end in spans:
                    tags[start:end] = [BEGINS] + [INSIDE] * (end - start - 1)
                totals[spans] = sum(row[tag] for row, tag in zip(scores, tags, strict=True))
        best = dict(zip(heads, max(totals, key=totals.get), strict=True))
        assert argument_spans(scores, heads, [predicate]) == best


@torch.no_grad()
def test_element_loss_is_a_softmax_over_every_span(checkpoint):
    network = Checkpoint.load(checkpoint).averaged()
    batch = items(sorted(invented.everyday(6, 0), key=lambda it: len(it.words))[::5])
    assert [len(item) for item in batch] == [5, 6]
    words = network.words(batch)
    network.syntax.analyse(words, batch, network.syntax(words, batch))
    targets = network.targets(words, [(item, [1]) for item in batch])
    frame = Frame("Commerce_buy", "buy.v", [1], [Element("Goods", (0, 3))])
    expected = 0
    for target in targets:
        [starts], [ends] = network.framenet.element_scores(words, [target], [frame.frame])
        spans = [(a, b) for a, b in product(range(len(target.item)), repeat=2) if a <= b]
        for start, end in zip(starts, ends, strict=True):
            expected += math.log(1 + sum(math.exp(start[a] + end[b]) for a, b in spans))
        expected -= float(starts[1, 0] + ends[1, 2])
    found = network.framenet.element_loss(words, targets, [frame, frame])
    assert float(found) == pytest.approx(expected, rel=1e-4)


def test_frame_labels_are_smoothed_over_the_units_own_frames(checkpoint, monkeypatch):
    head = Checkpoint.load(checkpoint).network.framenet
    head.lexicon.units["buy.v"] = {"Commerce_buy": 5, "Filling": 2}
    chances = {"Commerce_buy": 0.5, "Filling": 0.3, "Removing": 0.2}
    logits = torch.tensor([[chances[name] for name in head.frames.names]]).log()
    monkeypatch.setattr(head, "frame_scores", lambda *_: logits)
    monkeypatch.setattr("framelet_train.framenet.LABEL_SMOOTHING", 0.2)
    [item] = items([Sentence([Word("buy")], meta={"partial": True})])
    found = head.frame_loss(None, [Target(item, [0])], [Frame("Filling", "buy.v", [0], None)])
    with_lexicon = -0.9 * math.log(3 / 8) - 0.1 * math.log(5 / 8)
    without = -0.9 * math.log(0.3) - 0.1 * math.log(0.5)
    assert found.item() == pytest.approx(with_lexicon + without / 2, rel=1e-5)


def test_a_new_label_starts_as_the_mean_of_its_kind():
    labels = Labels(["a", "new", "b", "c"], 1, [("verb",), ("verb",), ("noun",), ("verb",)])
    labels.own.data.zero_()
    labels.adopt({"c": torch.tensor([4.0]), "a": torch.tensor([2.0]), "b": torch.tensor([-7.0])})
    assert labels.table()[:, 0].tolist() == [2, 3, -7, 4]


def test_matching_features():
    sentence = next(invented.everyday(1, 0))
    sentence.words[2] = Word("From", "from", "ADP", 3, "case")
    roleset = Roleset("", {"ARG0": "", "ARG1": "", "ARG2": "", "ARGM-TMP": ""}, {"from": ["ARG1"]})
    found = matching.features(roleset, sentence.propositions[0], sentence)
    assert found == pytest.approx([1, 2, 2 / 3, math.log(2) / 2, 1])


def test_matching_weights_minimise_the_logistic_loss():
    sentences, lexicon = (
        list(invented.everyday(20, 0)),
        Lexicon.from_definitions(invented.DEFINITIONS),
    )
    weights = torch.tensor(matching.fit(lexicon, sentences), requires_grad=True)
    loss = matching.RIDGE * weights.square().sum() / 2
    for sentence, (sense, sign) in product(sentences, (("01", 1), ("02", -1))):
        roleset = lexicon.rolesets[f"{sentence.words[1].lemma}.{sense}"]
        features = matching.features(roleset, sentence.propositions[0], sentence)
        loss -= (sign * weights @ torch.tensor(features, dtype=torch.float)).sigmoid().log()
    loss.backward()
    assert weights.grad.abs().max() < 1e-4 < weights[1]


def test_unmarked_units_are_taught_only_where_nobody_looked_for_frames(checkpoint, monkeypatch):
    monkeypatch.setattr("random.random", lambda: 0)
    network = Checkpoint.load(checkpoint).averaged()
    document = list(invented.everyday(2, 0))[1]
    example, treebank = replace(document, meta={"partial": True}), replace(document, frames=None)
    batch = items([document, example, treebank])
    words = network.words(batch)
    network.syntax.analyse(words, batch, network.syntax.forward(words, batch))
    found = [
        (batch.index(item), word, unit) for item, word, unit in network.framenet.unmarked(batch)
    ]
    verb = document.frames[0].lexical_unit
    assert found == [(1, 3, "lamp.n"), (2, 1, verb), (2, 3, "lamp.n")]

    targets = network.targets(words, [(batch[1], [3])])
    chances = network.framenet.frame_scores(words, targets).softmax(1)[0]
    expected = -chances[network.framenet.frames.numbers["Filling"]].log()
    torch.testing.assert_close(network.framenet.unit_loss(words, targets, ["lamp.n"]), expected)
