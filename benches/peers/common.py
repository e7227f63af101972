"""What the scikit-learn scripts share."""

import json
import sys
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import FeatureUnion

# Settings that leave mashair's tokens as they are.
OWN_TOKENS: dict[str, Any] = {"token_pattern": r"\S+", "lowercase": False}


def read_input() -> dict[str, Any]:
    """The file named on the command line, with its test rows turned into splits."""
    given: dict[str, Any] = json.loads(Path(sys.argv[1]).read_text(encoding="utf-8"))
    given["labels"] = np.array(given["labels"])
    rows = np.arange(len(given["labels"]))
    given["splits"] = [(np.setdiff1d(rows, test), np.array(test)) for test in given["tests"]]
    return given


def words_and_chars(**word_settings: Any) -> Any:
    lowercase = word_settings.get("lowercase", True)
    words = TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True, **word_settings)
    chars = TfidfVectorizer(
        analyzer="char_wb", ngram_range=(2, 5), sublinear_tf=True, lowercase=lowercase
    )
    return FeatureUnion([("word", words), ("char", chars)])


def objective(models: list[Any], matrix: Any, labels: Any, logistic: bool) -> float:
    """What liblinear minimises, summed over the one-against-rest problems."""
    weights = np.vstack([model.coef_ for model in models])
    biases = np.concatenate([model.intercept_ for model in models])
    classes = np.array([1]) if len(biases) == 1 else np.arange(len(biases))
    margins = np.where(labels[:, None] == classes, 1, -1) * (matrix @ weights.T + biases)
    losses = np.logaddexp(0, -margins) if logistic else np.maximum(0, 1 - margins) ** 2
    return float(((weights**2).sum() + (biases**2).sum()) / 2 + models[0].C * losses.sum())
