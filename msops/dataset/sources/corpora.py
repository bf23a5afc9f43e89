"""Published collections of text."""

import itertools
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np

from ...core.checks import Must
from ...formats.streams import BadFile
from ..files import blaming, lines, read_json, tell, tell_of_marks, text_lines
from ..kinds import TextBaseDataset
from ..rows import Row
from ._published import WORKERS_LAST, Listed, Streamed, ThreeParts, TwoParts, chosen, files_in, whole_numbers
from ._xml import read_xml
from .text import csv_records

__all__ = [
    *("AGNewsDataset", "AmazonReviewDataset", "CoNLL2000Dataset", "DBpediaDataset", "EnWik9Dataset", "IMDBDataset"),
    *("IWSLT2016Dataset", "IWSLT2017Dataset", "Multi30kDataset", "PennTreebankDataset", "SQuADDataset"),
    *("SogouNewsDataset", "UDPOSDataset", "WikiTextDataset", "YahooAnswersDataset", "YelpReviewDataset"),
]

Languages = Annotated[Sequence[str], Must("two different languages", lambda pair: len(set(pair)) == len(pair) == 2)]
TalkSet = Literal["dev2010", "tst2010", "tst2011", "tst2012", "tst2013", "tst2014"]


def _texts(path: Any) -> Iterator[str]:
    return (line.rstrip("\r\n") for line in text_lines(path))


class _Corpus(Streamed, TextBaseDataset):
    """Its records are already the values of a row."""

    def parse(self, record: Sequence[Any]) -> Row:
        return tuple(map(np.array, record))


class _Table(_Corpus):
    """train.csv and test.csv, which have no header. Every column is text."""

    usage: TwoParts = "all"
    order = ("test", "train")

    def file_names(self) -> list[str]:
        return chosen(self.usage, **{part: f"{part}.csv" for part in self.order})

    def records(self, path: str) -> Iterator[list[str]]:
        labels: list[Any] = []
        empty, width = [], len(self.column_names)
        for place, cells in csv_records(path, ","):
            if not any(cells):
                empty.append(place)
                continue
            if len(cells) < width or any(cells[width:]):
                raise BadFile(f"{place}: it must have the {width} cells {self.column_names}, with commas between them")
            if len(labels) < 2:
                labels.append(cells[0].strip().isdecimal())
                if labels == [False, True]:
                    raise BadFile(f"{path} starts with a title or a header, which would pass for a row; remove it")
            yield cells[:width]
        tell("rows of empty cells are left out", empty)


class _PartialTable(_Table):
    """One of which "all" is the files that are there."""

    def file_names(self) -> list[str]:
        names = super().file_names()
        return [name for name in names if any(self.dataset_dir.glob(f"{name}*"))] or names


class AGNewsDataset(_Table):
    """News in four classes."""

    column_names = ("index", "title", "description")


class AmazonReviewDataset(_Table):
    """Reviews of products, with stars or with a polarity."""

    column_names = ("label", "title", "content")


class DBpediaDataset(_PartialTable):
    """Abstracts from Wikipedia in 14 classes."""

    column_names = ("class", "title", "content")


class SogouNewsDataset(_PartialTable, then=WORKERS_LAST):
    """Chinese news, in pinyin."""

    column_names = ("index", "title", "content")
    order = ("train", "test")


class YahooAnswersDataset(_PartialTable):
    """Questions on ten topics, each with its best answer."""

    column_names = ("class", "title", "content", "answer")


class YelpReviewDataset(_Table, then=WORKERS_LAST):
    """Reviews of businesses, with stars or with a polarity."""

    column_names = ("label", "text")
    order = ("train", "test")


class _Lines(_Corpus):
    usage: ThreeParts = "all"
    column_names = ("text",)
    pattern = ""

    def file_names(self) -> list[str]:
        names = [self.pattern.format(part) for part in chosen(self.usage, test="test", train="train", valid="valid")]
        tell_of_marks(list(map(self.find, names)))
        return names

    def records(self, path: str) -> Iterator[tuple[str]]:
        return zip(filter(None, _texts(path)))


class PennTreebankDataset(_Lines):
    """Sentences of the Wall Street Journal, from ptb.train.txt and its kin."""

    pattern = "ptb.{}.txt"


class WikiTextDataset(_Lines):
    """Paragraphs of Wikipedia, from wiki.train.tokens and its kin."""

    pattern = "wiki.{}.tokens"


class EnWik9Dataset(_Corpus):
    """Every line of the file enwik9, the empty ones too."""

    column_names = ("text",)

    def file_names(self) -> list[str]:
        return ["enwik9"]

    def records(self, path: str) -> Iterator[tuple[str]]:
        return zip(_texts(path))


class _Tagged(_Corpus, then=WORKERS_LAST):
    """A line for each word and its tags, and a blank one after each sentence. A row is a sentence."""

    separator = " "

    def records(self, path: str) -> Iterator[Any]:
        words: list[list[str]] = []
        spaced = []
        for number, line in enumerate(_texts(path), start=1):
            if line.strip():
                cells = line.strip(" ").split(self.separator)
                words.append(list(filter(None, cells))[:3])
                spaced += [f"{path}, line {number}"] * ("" in cells[:3])
                if len(words[-1]) < 3:
                    raise BadFile(f"{path}, line {number}: it needs a word and two tags, between {self.separator!r}")
            elif words:
                yield tuple(zip(*words))
                words = []
        tell("several separators count as one; MindSpore gave an empty tag between them", spaced)
        if words:
            tell("the last sentence is read; MindSpore dropped it, since no blank line follows", [path])
            yield tuple(zip(*words))


class CoNLL2000Dataset(_Tagged):
    """Sentences with each word's part of speech and chunk."""

    usage: TwoParts = "all"
    column_names = ("word", "pos_tag", "chunk_tag")

    def file_names(self) -> list[str]:
        return chosen(self.usage, test="test.txt", train="train.txt")


class UDPOSDataset(_Tagged):
    """Sentences with each word's part of speech, in two sets of tags."""

    usage: ThreeParts = "all"
    column_names = ("word", "universal", "stanford")
    separator = "\t"

    def file_names(self) -> list[str]:
        return [f"en-ud-tag.v2.{part}.txt" for part in chosen(self.usage, valid="dev", test="test", train="train")]


class _Translated(_Corpus):
    """Each text's translation is at the same place in a second file, whose name has the other language."""

    column_names = ("text", "translation")

    def paired(self, path: str, read: Any) -> Iterator[tuple[str, str]]:
        own, other = vars(self)["language_pair"]
        name = str(Path(path).relative_to(self.dataset_dir))
        twin = self.find(re.sub(rf"\.{re.escape(own)}(\.xml)?(\.gz)?$", rf".{other}\1", name, flags=re.I))
        for text, translation in itertools.zip_longest(read(path), read(twin)):
            if None not in (text, translation):
                yield text, translation
            elif (text or translation or "").strip():
                raise BadFile(f"{path} and {twin} must have equally many texts")


class Multi30kDataset(_Translated):
    """Captions in English and German."""

    usage: ThreeParts = "all"
    language_pair: Languages = ("en", "de")

    def file_names(self) -> list[str]:
        if set(self.language_pair) != {"en", "de"}:
            raise ValueError(f"'language_pair' must hold 'en' and 'de', but is {self.language_pair}")
        stems = chosen(self.usage, test="mmt16_task1_test/test", train="training/train", valid="validation/val")
        return [f"{stem}.{self.language_pair[0]}" for stem in stems]

    def records(self, path: str) -> Iterator[tuple[str, str]]:
        return filter(any, self.paired(path, _texts))


class _Talks(_Translated, then=WORKERS_LAST):
    """TED talks. The training set has lines of text between lines of tags, and the others are XML."""

    usage: ThreeParts = "all"
    language_pair: Languages = ("de", "en")
    _tags = re.compile("<(url|keywords|talkid|description|reviewer|translator|title|speaker|/?doc)")

    def names(self, directory: str, year: int, valid_set: str, test_set: str) -> list[str]:
        ending = "{0}-{1}.{0}".format(*self.language_pair)
        valid, test = (f"IWSLT{year}.TED.{name}.{ending}.xml" for name in (valid_set, test_set))
        names = chosen(self.usage, train=f"train.tags.{ending}", valid=valid, test=test)
        return [f"texts/{directory}/{name}" for name in names]

    def records(self, path: str) -> Iterator[tuple[str, str]]:
        pairs: Iterable[tuple[str, str]]
        if ".xml" in Path(path).name.lower():
            pairs = self.paired(path, lambda path: (segment.text for segment in read_xml(path).iter("seg")))
        else:
            pairs = (pair for pair in self.paired(path, _texts) if not any(map(self._tags.search, pair)))
        return filter(any, ((text.strip(" "), translation.strip(" ")) for text, translation in pairs))


class IWSLT2016Dataset(_Talks):
    """Talks between English and Arabic, Czech, French or German."""

    valid_set: TalkSet = "tst2013"
    test_set: TalkSet = "tst2014"

    def file_names(self) -> list[str]:
        return self.names("{0}/{1}/{0}-{1}".format(*self.language_pair), 16, self.valid_set, self.test_set)


class IWSLT2017Dataset(_Talks):
    """Talks between any two of Dutch, English, German, Italian and Romanian."""

    def file_names(self) -> list[str]:
        return self.names("{0}/{0}/{0}-{0}".format("DeEnItNlRo"), 17, "dev2010", "tst2010")


class SQuADDataset(_Corpus):
    """Questions about paragraphs, of both versions. One without an answer has the text "" at 2³² - 1."""

    usage: Literal["train", "dev", "all"] = "all"
    column_names = ("context", "question", "text", "answer_start")

    def file_names(self) -> list[str]:
        found = []
        for part in chosen(self.usage, train="train", dev="dev"):
            names = [f"{part}-v{version}.json" for version in ("1.1", "2.0")]
            found += [name for name in names if any(self.dataset_dir.glob(f"{name}*"))] or names
        return found

    def records(self, path: str) -> Iterator[tuple[Any, ...]]:
        with blaming(path):
            for paragraph in (one for article in read_json(path)["data"] for one in article["paragraphs"]):
                for question in paragraph["qas"]:
                    answers = question["answers"] or [{"text": "", "answer_start": 2**32 - 1}]
                    starts = whole_numbers([answer["answer_start"] for answer in answers], np.uint32)
                    texts = [paragraph["context"], question["question"], *(answer["text"] for answer in answers)]
                    if not all(isinstance(text, str) for text in texts):
                        raise ValueError("each context, question and answer must be text")
                    yield texts[0], texts[1], texts[2:], starts


class IMDBDataset(Listed, TextBaseDataset):
    """Reviews of films, a file for each. The label of those in the folder pos is 1, and in neg 0."""

    usage: TwoParts = "all"
    column_names = ("text", "label")

    def load(self) -> list[tuple[Path, int]]:
        parts = itertools.product(chosen(self.usage, train="train", test="test"), [("pos", 1), ("neg", 0)])
        folders = [(self.find(f"{part}/{name}"), label) for part, (name, label) in parts]
        return [(path, label) for directory, label in folders for path in files_in(directory, ".txt")]

    def fetch(self, entry: tuple[Path, int]) -> Row:
        texts = [text for _, text in lines(entry[0])]
        if len(texts) != 1:
            raise BadFile(f"{entry[0]} has {len(texts)} lines, but a review is one; MindSpore kept only the last")
        return np.array(texts[0]), np.array(entry[1], np.int32)

    def labels(self, column: str) -> Sequence[int]:
        return [label for _, label in self.entries]

    def num_classes(self) -> int:
        return 2
