import json
import pickle

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import mashair

GOOD, BAD = "الخدمة ممتازة", "خدمة سيئة جدا"
TEXTS = [GOOD, None, BAD, ""]
LABELS = ["positive", None, "negative", None]
COLUMNS = {
    "list": list,
    "tuple": tuple,
    "iterator": iter,
    "nan": lambda texts: [np.nan if text is None else text for text in texts],
    "numpy": lambda texts: np.array(texts, dtype=object),
    "pandas object": lambda texts: pd.Series(texts, dtype=object),
    "pandas python": lambda texts: pd.Series(texts, dtype="string[python]"),
    "pandas arrow": lambda texts: pd.Series(texts, dtype="string[pyarrow]"),
    "pandas category": lambda texts: pd.Series(texts, dtype="category"),
    "polars": pl.Series,
    "polars category": lambda texts: pl.Series(texts, dtype=pl.Categorical),
    "polars slice": lambda texts: pl.concat([pl.Series([BAD]), pl.Series(texts)])[1:],
    "arrow": pa.array,
    "arrow slice": lambda texts: pa.array([BAD, *texts])[1:],
    "arrow view": lambda texts: pa.array(texts, pa.string_view()),
    "arrow chunks": lambda texts: pa.chunked_array([texts[:1], [], texts[1:]], pa.large_string()),
    "arrow dictionary": lambda texts: pa.array(texts, pa.string()).dictionary_encode(),
}


@pytest.mark.parametrize("kind", COLUMNS)
def test_a_missing_value_gets_no_label_in_its_place(builtin, kind):
    assert builtin.predict_batch(COLUMNS[kind](TEXTS)).labels == LABELS
    assert builtin.predict_batch(COLUMNS[kind]([None, None])).labels == [None, None]
    assert builtin.predict_batch(COLUMNS[kind]([])).to_pandas().shape == (0, 6)


@pytest.mark.parametrize("kind", ["pandas arrow", "polars", "arrow", "arrow view"])
def test_arrow_strings_do_not_become_python_strings(builtin, kind):
    import tracemalloc

    column = COLUMNS[kind]([GOOD] * 5000)
    builtin.predict_batch(column[:1])
    tracemalloc.start()
    builtin.predict_batch(column)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 8 * len(column)


def test_one_text_a_batch_and_the_command_agree(builtin, sample, command):
    batch = builtin.predict_batch(sample["text"])
    assert batch == [builtin.predict(text) for text in sample["text"]]
    assert batch[-1] == builtin.predict(sample["text"][-1])
    assert batch[1:3] == list(batch)[1:3]
    for text, ours in zip(sample["text"][:3], batch, strict=False):
        theirs = json.loads(command("predict", "--text", text, "--json"))
        assert (ours.label, round(ours.confidence, 4)) == (theirs["label"], theirs["confidence"])


def test_a_batch_turns_into_each_kind_of_frame(builtin):
    batch = builtin.predict_batch(pd.Series(TEXTS, index=[9, 7, 7, 1]))
    assert batch.to_polars().to_dict(as_series=False) == batch.to_dict()
    assert batch.to_arrow().to_pydict() == batch.to_dict()
    frame = batch.to_pandas()
    assert list(frame.index) == [9, 7, 7, 1]
    assert list(frame.label.isna()) == [False, True, False, True]
    assert frame.p_positive[9] == frame.confidence[9] == builtin.predict(GOOD).confidence
    assert pickle.loads(pickle.dumps(batch)).to_pandas().equals(frame)


@pytest.mark.parametrize("before", ["", "😀😀 ", "\ud83d ", "\ud83d\ude00 "])
def test_spans_count_characters(builtin, before):
    text = before + "الأكل حلو بس التوصيل زفت"
    words = builtin.explain(text).words
    assert "زفت" in [text[slice(*word.span)] for word in words]
    assert text[slice(*mashair.Analyzer().analyze(text)[-1].span)] == "زفت"
    opinions = {opinion.topic: opinion for opinion in mashair.Topics.builtin().find(text)}
    assert opinions["delivery"].label == "negative"
    assert opinions["delivery"].span[1] == len(text)


def test_an_explanation_adds_up(svm):
    why = svm.explain(GOOD)
    assert why.label == svm.predict(GOOD).label
    assert why.base + why.to_pandas().weight.sum() == pytest.approx(why.score, abs=1e-3)
    assert svm.explain(None).label is None


def test_topics_of_a_column():
    topics = pickle.loads(pickle.dumps(mashair.Topics.from_keywords("parking: مواقف")))
    found = topics.find_batch(pl.Series([None, "مواقف سيئة", GOOD]))
    assert found.to_polars().select("row", "topic", "label").rows() == [(1, "parking", "negative")]
    assert found == [[], topics.find("مواقف سيئة"), []]


def test_thresholds_narrowing_and_second_opinions_survive_a_pickle(builtin, svm, sample):
    model = builtin.among(["pos", "neg"]).unsure_below(0.7).with_second_opinion(svm, share=0.1)
    ours = model.predict_batch(sample["text"])
    assert pickle.loads(pickle.dumps(model)).predict_batch(sample["text"]) == ours
    assert set(ours.labels) == {"positive", "negative", None}
    assert ours.to_dict()["answered_by"].count("svm") == 42


def test_the_builtin_model_is_still_itself_after_a_pickle(builtin, sample):
    copy = pickle.loads(pickle.dumps(builtin))
    results = [mashair.satisfaction(sample["text"], model=model) for model in (builtin, copy)]
    assert results[0] == results[1]


def test_an_encoder_opens_and_pickles_with_its_precision(tiny_encoder, sample):
    texts = sample["text"][:150]
    model = mashair.Classifier.load(tiny_encoder, precision="f32")
    ours = model.predict_batch(texts)
    assert ours.confidences[-1] == pytest.approx(model.predict(texts[-1]).confidence, abs=1e-5)
    assert pickle.loads(pickle.dumps(model)).predict_batch(texts) == ours


def test_a_chat_model_keeps_to_its_budget(endpoint):
    model = mashair.Classifier.load("llm:any", budget=2)
    assert model.predict_batch(["جيدة", None, "سيء"]).labels == ["positive", None, "negative"]
    assert model.usage.rows == 2
    with pytest.raises(mashair.Error, match="`budget`"):
        model.predict("نص ثالث")
    assert len(endpoint.texts) == 2
    with pytest.raises(TypeError, match="cannot be pickled"):
        pickle.dumps(model)


def test_users_text_stays_text_in_a_notebook():
    model = mashair.train([GOOD, BAD], ["<b>", "<i>"], recipe="nb")
    for result in (model.predict_batch([GOOD] * 30), model.explain(GOOD)):
        assert "&lt;b&gt;" in result._repr_html_()
        assert "<b>" not in result._repr_html_()


def test_bytes_that_are_not_utf8_are_refused(builtin):
    column = pa.array([b"\xd8"], pa.binary()).view(pa.string())
    with pytest.raises(mashair.Error, match="UTF"):
        builtin.predict_batch(column)


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda m: m.predict(5), TypeError, "`text` must be a str"),
        (lambda m: m.predict_batch(GOOD), TypeError, "`texts` must be a list"),
        (lambda m: m.predict_batch([GOOD, b"x"]), TypeError, "item 1 of `texts`"),
        (lambda m: m.predict_batch(pl.Series([1])), TypeError, "item 0 of `texts`"),
        (lambda m: m.predict_batch(pd.DataFrame({"a": []})), TypeError, "not DataFrame"),
        (lambda m: m.unsure_below(2), mashair.Error, "from 0 to 1"),
        (lambda m: m.among(["x", "y"]), mashair.Error, "does not know"),
        (lambda m: m.load("no-such.mashair"), FileNotFoundError, "no-such"),
        (lambda m: m.load("builtin", device="tpu"), mashair.Error, "`device`"),
        (lambda m: m.load("builtin", budget=-1), ValueError, "`budget`"),
        (lambda m: m.from_bytes(b"x"), mashair.Error, "not a mashair model"),
    ],
)
def test_bad_arguments_are_exceptions(builtin, call, error, words):
    with pytest.raises(error, match=words):
        call(builtin)
