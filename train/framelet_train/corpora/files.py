"""Where each corpus lies in the user's folder. README.md says where they come from."""

from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

from ..data import DataError

TREEBANK = "UD_English-EWT-2.16"
OLD_TREEBANK = "UD_English-EWT-2.5"
PROPOSITIONS = "propbank-release/data/google/ewt"
ROLESETS = "propbank-frames-3.1/frames"
ROLESET_EXAMPLES = "propbank-frames-3.4/frames"
FRAMES = "fndata-1.7/frame"
FULL_TEXT = "fndata-1.7/fulltext"
UNITS = "fndata-1.7/lu"

_CONTENTS = {
    **dict.fromkeys((TREEBANK, OLD_TREEBANK), "*.conllu"),
    PROPOSITIONS: "*/*/*.gold_skel",
    **dict.fromkeys((ROLESETS, ROLESET_EXAMPLES, FRAMES, FULL_TEXT, UNITS), "*.xml"),
}


def check(corpora: Path) -> None:
    patterns = (f"{folder}/{files}" for folder, files in _CONTENTS.items())
    if missing := [pattern for pattern in patterns if not any(corpora.glob(pattern))]:
        raise DataError(f"{corpora} lacks {', '.join(missing)}: see train/README.md")


def paths(corpora: Path, folder: str) -> list[Path]:
    return sorted((corpora / folder).glob(_CONTENTS.get(folder, "*.xml")))


def documents(corpora: Path, folder: str) -> Iterator[tuple[str, ElementTree.Element]]:
    """The stem of each XML file's name, and its root."""
    for path in paths(corpora, folder):
        try:
            yield path.stem, ElementTree.parse(path).getroot()
        except ElementTree.ParseError as error:
            raise DataError(f"{path}: {error}") from None
