import json
import pickle

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from sklearn.metrics import cohen_kappa_score

import mashair

FRAMES = [dict, pd.DataFrame, pl.DataFrame, pa.table]


@pytest.mark.parametrize("frame", FRAMES)
def test_frames_lists_and_files_give_one_model(sample, svm, frame):
    assert mashair.train(frame(sample), recipe="svm").to_bytes() == svm.to_bytes()


def test_a_model_file_is_the_same_from_python_and_the_command(svm, command, sample, tmp_path):
    ours, theirs = tmp_path / "ours.mashair", tmp_path / "theirs.mashair"
    svm.save(ours)
    command("train", "sample", "--recipe", "svm", "-o", theirs)
    assert ours.read_bytes() == theirs.read_bytes()
    texts = sample["text"]
    assert mashair.Classifier.load(theirs).predict_batch(texts) == svm.predict_batch(texts)


def test_saving_replaces_no_other_kind_of_file(svm, tmp_path):
    (rows := tmp_path / "rows.csv").write_text("text\n")
    with pytest.raises(mashair.Error, match="not a model"):
        svm.save(rows)
    assert rows.read_text() == "text\n"


def test_a_model_that_reads_other_columns_takes_the_frame(sample):
    frame = pd.DataFrame(sample).assign(hint=sample["label"])
    settings = {"features.extra": [{"column": "hint"}]}
    model = mashair.train(frame, recipe="svm", settings=settings, label_column="label")
    assert model.predict_batch(frame.assign(text="الخدمة")).labels == sample["label"]


def test_rows_with_no_label_are_noted(sample):
    labels = pd.Series(sample["label"]).map({"positive": 1, "negative": 0})
    with pytest.warns(mashair.Note, match="label"):
        assert mashair.train(sample["text"], labels, recipe="nb").labels == ["0", "1"]


def test_cross_validation_is_the_commands(sample, command):
    vary = {"analyzer.stemmer": ["none", "khoja"]}
    ours = mashair.cross_validate("sample", recipe="nb", folds=3, vary=vary, seed=4)
    flags = [
        "--recipe",
        "nb",
        "--folds",
        "3",
        "--vary",
        "analyzer.stemmer=none,khoja",
        "--seed",
        "4",
    ]
    assert ours == json.loads(command("evaluate", "sample", *flags, "--json"))
    assert str(ours).split() == command("evaluate", "sample", *flags).split()
    assert list(ours.to_pandas().accuracy) == [result.accuracy for result in ours.results]
    assert str(pickle.loads(pickle.dumps(ours))) == str(ours)


def test_groups_are_a_column_or_its_name(sample):
    named = mashair.cross_validate(sample, recipe="nb", folds=3, groups="dialect")
    given = mashair.cross_validate(
        sample["text"], sample["label"], recipe="nb", folds=3, groups=sample["dialect"]
    )
    assert named.results == given.results


def test_evaluation_counts_the_right_labels(svm, sample):
    texts, labels = sample["text"][:40], sample["label"][:30] + sample["label"][:10]
    right = sum(a == b for a, b in zip(svm.predict_batch(texts).labels, labels, strict=True))
    assert svm.evaluate(texts, labels).results[0].accuracy == pytest.approx(right / 40)


@pytest.mark.parametrize("zone", [None, "UTC"])
def test_satisfaction_is_the_commands(sample, command, zone):
    frame = pd.DataFrame(sample).assign(date=lambda f: pd.to_datetime(f.date).dt.tz_localize(zone))
    ours = mashair.satisfaction(frame, by="company", date_column="date")
    flags = ["--by", "company", "--date-column", "date", "--json"]
    assert ours.groups == json.loads(command("satisfaction", "sample", *flags))["groups"]
    assert list(ours.to_polars()["name"]) == [group.name for group in ours.groups]
    assert "<svg" in ours.to_html()
    assert ours._repr_html_().count("<") == 2


def test_satisfaction_by_a_model_is_corrected_by_a_sample(sample):
    labelled = {name: cells[:200] for name, cells in sample.items()}
    plain = mashair.satisfaction(sample["text"], language="ar")
    assert plain.overall.corrected is None
    assert 'dir="rtl"' in plain.to_html()
    assert mashair.satisfaction(sample["text"], labelled=labelled).overall.corrected.labelled > 100


def test_agreement_equals_scikit_learns(sample, tmp_path):
    first, second = sample["label"], sample["label"][:300] + sample["label"][:120]
    frame = pd.DataFrame({"text": sample["text"], "a": first, "b": second})
    ours = mashair.agreement(frame, ["a", "b"])
    assert ours.pairs[0].cohen_kappa == pytest.approx(cohen_kappa_score(first, second))
    assert ours.majority == [a if a == b else None for a, b in zip(first, second, strict=True)]
    frame.to_csv(tmp_path / "rated.csv", index=False)
    assert mashair.agreement(tmp_path / "rated.csv", ["a", "b"]).to_dict() == ours.to_dict()


def test_a_chat_model_teaches_within_the_budget(sample, endpoint):
    student = mashair.teach(sample["text"], "llm:any", budget=100, recipe="nb")
    assert len(endpoint.texts) == sum(label is not None for label in student.teacher_labels) == 100
    assert student.agreement.rows == 10
    assert student.model.labels == ["negative", "positive"]


def test_topics_are_taught(sample, builtin):
    student = mashair.teach(sample["text"], builtin, topics=["network", "price"], recipe="nb")
    assert student.model.topics().names == ["network", "price"]


def test_topics_are_learned_and_saved(tmp_path):
    things = {"المواقف": "parking", "القهوة": "coffee"}
    words = {"ممتازة": "positive", "رائعة": "positive", "سيئة": "negative", "زفت": "negative"}
    rows = [
        (f"{thing} {word} {when}", [topic], label)
        for thing, topic in things.items()
        for word, label in words.items()
        for when in ("اليوم", "امس", "دائما", "هنا", "عندهم")
    ]
    mashair.train_topics(*zip(*rows, strict=True), recipe="svm").save(tmp_path / "topics.mashair")
    [opinion] = mashair.Topics.load(tmp_path / "topics.mashair").find("القهوة سيئة")
    assert (opinion.topic, opinion.label) == ("coffee", "negative")
    texts, topics, labels = zip(*rows, strict=True)
    scores = mashair.cross_validate(texts, labels, topics=topics, recipe="svm", folds=2)
    assert scores.results[0].topic_f1 > 0.9


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda: mashair.train(["جيد", "سيء"], ["a"]), mashair.Error, "1 of `labels`"),
        (lambda: mashair.train(["جيد", "سيء"]), mashair.Error, "`label_column`"),
        (lambda: mashair.train("sample", recipe="none"), mashair.Error, "named recipe"),
        (lambda: mashair.train("sample", settings={"x": 1}), mashair.Error, "`x`"),
        (lambda: mashair.train("sample", seed="1"), TypeError, "`seed`"),
        (lambda: mashair.train("sample", epochs=1), TypeError, "epochs"),
        (lambda: mashair.train("no-such.csv"), FileNotFoundError, "no-such"),
        (lambda: mashair.train({}), mashair.Error, "column"),
        (lambda: mashair.satisfaction("sample", period="year"), mashair.Error, "`period`"),
        (lambda: mashair.satisfaction(["جيد", "سيء"], [1, 0]), mashair.Error, "`map_labels"),
        (lambda: mashair.cross_validate("sample", holdout="x"), mashair.Error, "`holdout`"),
        (lambda: mashair.satisfaction("sample", by="\ud800"), mashair.Error, "surrogate"),
        (lambda: mashair.agreement("sample"), mashair.Error, "`raters"),
    ],
)
def test_errors_name_keywords(call, error, words):
    with pytest.raises(error, match=words) as raised:
        call()
    assert "--" not in str(raised.value)
