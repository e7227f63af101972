import pickle

import pandas as pd
import polars as pl
import pytest

import mashair


def test_normalising_and_tokenising():
    assert mashair.normalize("أَهْلاً، خدمة راااائعة") == "اهلا، خدمه رائعه"
    assert mashair.tokenize("الخِدْمَة في الفرع 👎") == ["الخدمه", "في", "الفرع", "👎"]


def test_an_analyzer_is_the_commands(command, sample):
    analyzer = mashair.Analyzer("asa", "khoja", {"negation.mark": True})
    lines = command(
        "analyze", "sample", *["--preset", "asa", "--stemmer", "khoja", "--mark-negation"]
    )
    expected = [line.split() for line in lines.splitlines()]
    assert [analyzer.tokenize(text) for text in sample["text"]] == expected
    copy = pickle.loads(pickle.dumps(analyzer))
    assert copy.tokenize_batch(pl.Series([*sample["text"], None, ""])) == [*expected, None, []]
    assert copy.normalize_batch([None, "أحمد"]) == [None, "احمد"]


def test_stemmers():
    light, khoja = mashair.Light10(), pickle.loads(pickle.dumps(mashair.Khoja()))
    assert light.stem_batch(pd.Series(["والكتاب", None, "الله"])) == ["كتاب", None, "الله"]
    assert pickle.loads(pickle.dumps(mashair.Light10(strict=True))).stem("والله") == "له"
    assert khoja.stem_batch(["يكتبون", "ok", "\ud800"]) == ["كتب", "ok", "\ud800"]
    assert khoja.root("ok") is None
    with pytest.raises(TypeError, match="item 0 of `words`"):
        khoja.stem_batch([1])
