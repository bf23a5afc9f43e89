import numpy as np
import pytest

import msops
import msops.dataset as ds
from msops.dataset import text

VOCAB = text.Vocab.from_list(["un", "##able", "##know", "cafe", "京", "!"], ["[UNK]", "[CLS]"])


@pytest.mark.parametrize(
    "transform, given, expected",
    [
        (text.WhitespaceTokenizer(), " a\u3000b\tc ", ["a", "b", "c"]),
        (text.WhitespaceTokenizer(), "  ", [""]),
        (text.UnicodeCharTokenizer(), np.array("é京".encode()), ["é", "京"]),
        (text.UnicodeScriptTokenizer(), "ab北京, да", ["ab", "北京", ",", "да"]),
        (text.RegexTokenizer(r"\s+|\x{4EAC}", r"\p{Han}"), "a b京c", ["a", "b", "京", "c"]),
        (text.BasicTokenizer(), "Don't$ 北京[unused2]", ["Don", "'", "t", "$", "北", "京", "[unused2]"]),
        (text.BasicTokenizer(True, True, preserve_unused_token=False), "É  [CLS]", ["e", "  ", "[", "cls", "]"]),
        (text.WordpieceTokenizer(VOCAB), ["unknowable", "unx"], ["un", "##know", "##able", "[UNK]"]),
        (text.WordpieceTokenizer(VOCAB, "##", 5, ""), ["unable"], ["unable"]),
        (text.BertTokenizer(VOCAB, lower_case=True), "[CLS] Café京!", ["[CLS]", "cafe", "京", "!"]),
        (text.PythonTokenizer(str.split), np.array(["a b", "c d"]), [["a", "b"], ["c", "d"]]),
        (text.CaseFold(), ["Straße", "Ａ\u00adb"], ["strasse", "ab"]),
        (text.NormalizeUTF8(text.NormalizeForm.NFD), "é", "e\u0301"),
        (text.RegexReplace(r"(\d)", r"\$$1", replace_all=False), "1 2", "$1 2"),
        (text.Ngram([2, 9], ("<", 3), separator="-"), ["a", "b"], ["<-a", "a-b", ""]),
        (text.SlidingWindow(2), [1, 2, 3], [[1, 2], [2, 3]]),
        (text.SlidingWindow(4), [1, 2, 3], []),
        (text.ToNumber(msops.int8), ["-128", " 1.9"], [-128, 1]),
        (text.ToNumber(msops.float32), "2.5e1 kg", 25),
        (text.Lookup(VOCAB, "[UNK]"), [["un", "other"]], [[2, 0]]),
        (text.Lookup(VOCAB, unknown=9), "other", 9),
    ],
)
def test_a_transform(transform, given, expected):
    assert transform(given).tolist() == expected


def test_offsets_count_bytes():
    columns = text.BertTokenizer(VOCAB, with_offsets=True)("京 unable")
    assert [column.tolist() for column in columns] == [["京", "un", "##able"], [0, 4, 6], [3, 6, 10]]


@pytest.mark.parametrize("lengths, kept", [((5, 5), [3, 2]), ((1, 9), [1, 4]), ((9, 1), [4, 1]), ((2, 2), [2, 2])])
def test_the_longer_sequence_is_truncated(lengths, kept):
    assert list(map(len, text.TruncateSequencePair(5)(*map(np.arange, lengths)))) == kept


def test_a_vocabulary_from_a_data_set():
    data = ds.NumpySlicesDataset(list("ccbbaddd"), ["word"])
    vocab = text.Vocab.from_dataset(data, "word", (2, None), 2, ["<pad>"], special_first=False)
    assert vocab.vocab() == {"d": 0, "b": 1, "<pad>": 2}
    assert (vocab.tokens_to_ids(["b", "a"]), vocab.ids_to_tokens(2)) == ([1, -1], "<pad>")


def test_a_vocabulary_from_a_file_with_a_bom_and_crlf(tmp_path):
    (tmp_path / "words").write_bytes("\ufeffé,7\r\nb\r\nc\r\n".encode())
    assert text.Vocab.from_file(tmp_path / "words", ",", 2).vocab() == {"é": 0, "b": 1}


def test_word_vectors(tmp_path):
    (tmp_path / "words.vec").write_text("2 2\na 1 2\nb 3 4\n")
    to_vectors = text.ToVectors(text.FastText.from_file(tmp_path / "words.vec"), [9, 9], lower_case_backup=True)
    assert to_vectors(["B", "c"]).tolist() == [[3, 4], [9, 9]]


def test_sentencepiece_is_trained_saved_and_loaded(tmp_path):
    (tmp_path / "corpus").write_text("aa b\naa aa b\n")
    model = text.SentencePieceVocab.from_file([tmp_path / "corpus"], 6, 1.0, text.SentencePieceModel.CHAR, {})
    text.SentencePieceVocab.save_model(model, tmp_path, "m.model")
    assert text.SentencePieceTokenizer(model, text.SPieceTokenizerOutType.STRING)("ab").tolist() == ["▁", "a", "b"]
    by_id = text.SentencePieceTokenizer(tmp_path / "m.model", text.SPieceTokenizerOutType.INT)
    assert by_id("ab").tolist() == [4, 3, 5]  # by frequency, after three special ids


@pytest.mark.parametrize("mode, words", [("MP", "北京 天 气 a 1"), ("HMM", "北 京 天气 a1"), ("MIX", "北京 天气 a1")])
def test_jieba_uses_the_given_dictionary_and_model(tmp_path, mode, words):
    model = ["# first, next, emitted", *["0 0 0 0"] * 5, "天:0", "气:0", "中:0", "北:0,京:0"]
    (tmp_path / "model").write_text("\n".join(model), "utf-8")
    (tmp_path / "dictionary").write_text("中国 9 n", "utf-8")
    (tmp_path / "more").write_text("北京 5", "utf-8")
    tokenizer = text.JiebaTokenizer(tmp_path / "model", tmp_path / "dictionary", text.JiebaMode[mode])
    tokenizer.add_dict(tmp_path / "more")
    assert tokenizer("北京天气a1").tolist() == words.split()


def test_strings_of_either_kind_convert():
    assert text.to_str(np.array(["é"])) == text.to_str(text.to_bytes(np.array(["é"]))) == ["é"]


@pytest.mark.parametrize(
    "error, cause, misuse",
    [
        (ValueError, "twice", lambda: text.Vocab.from_list(["a"], ["a"])),
        (ValueError, "id", lambda: text.Vocab.from_dict({"a": -1})),
        (ValueError, "left_pad", lambda: text.Ngram(2, ("<", -1))),
        (TypeError, "numbers", lambda: text.ToNumber(msops.string)),
        (RuntimeError, "not in the vocabulary", lambda: text.Lookup(VOCAB)("other")),
        (RuntimeError, "out of the range", lambda: text.ToNumber(msops.uint8)("256")),
        (RuntimeError, "not a number", lambda: text.ToNumber(msops.float32)("many")),
        (RuntimeError, "0 axes", lambda: text.WhitespaceTokenizer()(["a", "b"])),
        (RuntimeError, "UTF-8", lambda: text.CaseFold()(np.array(b"\xff"))),
        (RuntimeError, "regular expression", lambda: text.RegexTokenizer("(")),
    ],
)
def test_a_misuse_is_named(error, cause, misuse):
    with pytest.raises(error, match=cause):
        misuse()
