"""mashair as a scikit-learn estimator."""

import os
from collections.abc import Mapping
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, column_or_1d

from ._columns import cell, named_columns
from ._jobs import train
from ._native import label_names

__all__ = ["SentimentClassifier"]


def _texts(X: Any) -> Any:
    """The one column of a frame or a matrix, as a `ColumnTransformer` may give it."""
    columns = named_columns(X)
    if columns is not None and len(columns) == 1:
        return columns[0][1]
    return X[:, 0] if isinstance(X, np.ndarray) and X.shape[1:] == (1,) else X


def _names(classes: Any) -> list[str]:
    """What the model calls each class. Polarities keep their meaning, which the default recipe
    builds on. If it would merge two classes, or take one as missing, they are numbered."""
    read = [name for name in label_names([cell(one) for one in classes.tolist()]) if name]
    if len(set(read)) == len(classes):
        return read
    return [f"class {number}" for number in range(len(classes))]


class SentimentClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Fits a recipe to raw texts, and answers with the labels that it was given.

    `settings` changes the recipe's dotted keys, as in `{"analyzer.stemmer": "khoja"}`. Scorers
    need a label for every row, so a text that the model cannot judge gets the shares of the
    training labels as its probabilities. After `fit`, `model_` is the `mashair.Classifier`.
    """

    def __init__(
        self,
        recipe: str | os.PathLike[str] = "default",
        settings: Mapping[str, Any] | None = None,
        random_state: int | None = None,
    ) -> None:
        self.recipe = recipe
        self.settings = settings
        self.random_state = random_state

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> "SentimentClassifier":
        """Trains on texts and their labels."""
        y = column_or_1d(y, warn=True)
        if any(cell(label) is None for label in y.tolist()):
            raise ValueError("`y` has missing labels")
        check_classification_targets(y)
        classes, places = np.unique(y, return_inverse=True)
        names = _names(classes)
        self.model_ = train(
            _texts(X),
            [names[place] for place in places.tolist()],
            recipe=self.recipe,
            settings=self.settings,
            weights=sample_weight,
            seed=self.random_state,
            progress=False,
        )
        self.classes_, self._names = classes, names
        self.class_prior_ = np.bincount(places, sample_weight) / np.sum(
            len(y) if sample_weight is None else sample_weight
        )
        return self

    def predict_proba(self, X: Any) -> Any:
        """For each text, the probability of each of `classes_`."""
        check_is_fitted(self)
        columns = self.model_.predict_batch(_texts(X), progress=False).to_dict()
        scores = np.array([columns[f"p_{name}"] for name in self._names], dtype=float).T
        scores[np.isnan(scores).any(axis=1)] = self.class_prior_
        return scores / scores.sum(axis=1, keepdims=True)

    def predict(self, X: Any) -> Any:
        """The likeliest of `classes_` for each text."""
        likeliest = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likeliest]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = tags.input_tags.one_d_array = tags.input_tags.allow_nan = True
        tags.input_tags.two_d_array = False
        return tags
