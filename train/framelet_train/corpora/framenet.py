"""FrameNet 1.7: its frames, its annotated documents, and the examples of its lexical units."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from xml.etree.ElementTree import Element as Xml

from ..data import DataError, Element, Frame, Sentence, Span, Word
from . import files
from .splits import HELD_OUT
from .text import is_regular_form, may_be_irregular_form

type Frames = dict[str, dict[str, str]]
"""The coreness of each element of each frame."""

_NS = "{http://framenet.icsi.berkeley.edu}"
_PRACTICE_FRAME = "Test35"


@dataclass
class FullText:
    splits: dict[str, list[Sentence]]
    """Every sentence, with or without targets."""
    ids: set[str]


def definitions(corpora: Path, folder: str = files.FRAMES) -> tuple[Frames, dict[str, list[str]]]:
    """The frames, and the frames that each lexical unit can evoke."""
    frames: Frames = {}
    units: dict[str, set[str]] = {}
    for _, root in files.documents(corpora, folder):
        name = root.attrib["name"]
        if name == _PRACTICE_FRAME:
            continue
        elements = root.findall(f"{_NS}FE")
        frames[name] = {fe.attrib["name"]: fe.attrib["coreType"].lower() for fe in elements}
        for unit in root.findall(f"{_NS}lexUnit"):
            units.setdefault(unit.attrib["name"], set()).add(name)
    return frames, {unit: sorted(names) for unit, names in units.items()}


def full_text(corpora: Path, frames: Frames, folder: str = files.FULL_TEXT) -> FullText:
    """Keeps the targets that open-sesame keeps, so that scores compare with published ones."""
    split_of = {name: split for split, names in HELD_OUT.items() for name in names}
    # Without a held-out document, its copies among the examples would be trained on.
    if missing := split_of.keys() - {path.stem for path in files.paths(corpora, folder)}:
        raise DataError(f"{corpora / folder} lacks {min(missing)}.xml")
    found = FullText({"train": [], "dev": [], "test": []}, set())
    for name, root in files.documents(corpora, folder):
        split = split_of.get(name, "train")
        for node in root.findall(f"{_NS}sentence"):
            found.ids.add(node.attrib["ID"])
            layout = _Layout(node)
            unique: dict[tuple[str, str, tuple[int, ...]], Frame] = {}
            for annotation in node.findall(f"{_NS}annotationSet"):
                unit, frame = annotation.get("luName"), annotation.get("frameName", "")
                is_annotated = annotation.get("status") != "UNANN"
                target = layout.target(annotation)
                if unit and target and frame in frames and (is_annotated or split == "test"):
                    elements = layout.elements(annotation, frames[frame]) if is_annotated else None
                    key = unit, frame, tuple(target)
                    unique.setdefault(key, Frame(frame, unit, target, elements))
            in_order = sorted(unique.values(), key=lambda frame: frame.target)
            found.splits[split].append(Sentence(layout.words, frames=in_order))
    return found


def examples(corpora: Path, frames: Frames, full_text_ids: set[str]) -> Iterator[Sentence]:
    """The sentences of `lu/`, but for its copies of the documents, which include the test set."""
    for _, root in files.documents(corpora, files.UNITS):
        unit, frame = root.attrib["name"], root.attrib["frame"]
        if frame not in frames:
            continue
        for node in root.iter(f"{_NS}sentence"):
            if node.attrib["ID"] not in full_text_ids:
                sentence = _example(node, unit, frame, frames[frame])
                if sentence.frames:
                    yield sentence


def _example(node: Xml, unit: str, frame: str, coreness: dict[str, str]) -> Sentence:
    layout = _Layout(node)
    found: dict[tuple[int, ...], Frame] = {}
    for annotation in node.findall(f"{_NS}annotationSet"):
        target = layout.target(annotation)
        if not target or annotation.get("status") == "UNANN":
            continue
        # With no label at all, not even a null instantiation, the annotator did not get that far.
        elements = layout.elements(annotation, coreness) if _labels(annotation, "FE") else None
        found.setdefault(tuple(target), Frame(frame, unit, target, elements))
        if len(target) == 1:
            word = layout.words[target[0]]
            word.lemma = _lemma(word.text.lower(), unit)
    return Sentence(layout.words, frames=list(found.values()), meta={"partial": True})


def _lemma(word: str, unit: str) -> str | None:
    name, _, pos = unit.lower().rpartition(".")
    lemma = re.sub(r"[ _]*[(\[].*", "", name)  # As in "bank (river).n".
    is_form = is_regular_form(word, lemma) or (pos == "v" and may_be_irregular_form(word, lemma))
    return lemma if lemma and is_form else None


def _labels(annotation: Xml, name: str) -> list[Xml]:
    layers = annotation.findall(f"{_NS}layer")
    wanted = (item for item in layers if item.get("name") == name and item.get("rank", "1") == "1")
    return [label for layer in wanted for label in layer]


def _characters(label: Xml) -> Span | None:
    """None for a null instantiation."""
    start, last = label.get("start"), label.get("end")
    return None if start is None or last is None else (int(start), int(last) + 1)


class _Layout:
    """Where a sentence's words lie among the characters that its labels count."""

    def __init__(self, sentence: Xml) -> None:
        matches = list(re.finditer(r"\S+", sentence.findtext(f"{_NS}text", "")))
        self.words = [Word(match[0]) for match in matches]
        self._places = [match.span() for match in matches]
        tokens = [
            span
            for annotation in sentence.findall(f"{_NS}annotationSet")
            for tagset in ("PENN", "BNC")
            for label in _labels(annotation, tagset)
            if (span := _characters(label))
        ]
        self._token_starts = {start for start, _ in tokens}
        self._token_ends = {end for _, end in tokens}

    def target(self, annotation: Xml) -> list[int]:
        """The words of the target's labels that start and end with one of FrameNet's tokens."""
        words = set()
        for start, end in filter(None, map(_characters, _labels(annotation, "Target"))):
            if start in self._token_starts and end in self._token_ends:
                words.update(self._touched(start, end))
        return sorted(words)

    def elements(self, annotation: Xml, coreness: dict[str, str]) -> list[Element]:
        """The overt elements. Labels with one name are the pieces of one element."""
        pieces = set()
        for label in _labels(annotation, "FE"):
            name, characters = label.attrib["name"], _characters(label)
            if name in coreness and characters and (words := self._touched(*characters)):
                pieces.add(((words[0], words[-1] + 1), name))
        groups: dict[str, int] = {}
        return [
            Element(name, span, groups.setdefault(name, len(groups)), coreness[name])
            for span, name in sorted(pieces)
        ]

    def _touched(self, start: int, end: int) -> list[int]:
        return [i for i, (left, right) in enumerate(self._places) if left < end and start < right]
