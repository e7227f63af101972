import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone, is_classifier
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import mashair

SIDES = ["negative", "neutral", "positive"]


@pytest.mark.parametrize(
    "own",
    [
        [2, 0, 1],
        [-1, 0, 1],
        [1.0, 3.0, 5.0],
        [False, False, True],
        ["سلبي", "محايد", "إيجابي"],
        ["POS", "pos", "positive"],
        ["", "NA", "none"],
    ],
)
def test_it_gives_back_the_callers_own_labels(sample, own):
    y = np.array([own[SIDES.index(label)] for label in sample["label"]])
    model = mashair.sklearn.SentimentClassifier("svm").fit(sample["text"], y)
    predicted = model.predict(sample["text"])
    assert predicted.dtype == y.dtype
    assert (predicted == y).mean() > 0.95
    assert list(model.classes_) == sorted(set(own))


def test_it_works_in_pipelines_and_searches(sample):
    frame = pd.DataFrame(sample)
    steps = FunctionTransformer(lambda rows: rows[["text"]]), mashair.sklearn.SentimentClassifier()
    pipeline = make_pipeline(*steps)
    assert is_classifier(clone(pipeline))
    grid = {
        "sentimentclassifier__recipe": ["nb", "svm"],
        "sentimentclassifier__settings": [{"features.ngrams.min_df": np.int64(2)}],
    }
    search = GridSearchCV(pipeline, grid, cv=2, error_score="raise").fit(frame, frame.label)
    assert search.best_score_ > 0.5
    model = mashair.sklearn.SentimentClassifier("nb")
    y = frame.label == "positive"
    assert min(cross_val_score(model, frame.text, y, cv=2, scoring="roc_auc", n_jobs=2)) > 0.7


def test_a_text_that_cannot_be_judged_gets_the_training_shares(sample):
    model = mashair.sklearn.SentimentClassifier("nb")
    with pytest.raises(NotFittedError):
        model.predict(["جيد"])
    model = pickle.loads(pickle.dumps(model.fit(sample["text"], sample["label"])))
    shares = [sample["label"].count(side) / len(sample["label"]) for side in SIDES]
    assert model.predict_proba([None])[0] == pytest.approx(shares)
