"""Writes references.json: small seeded problems, and what scikit-learn makes of them.

Run it from any folder with scikit-learn installed. The tests read only the JSON.
"""

import json
from pathlib import Path
from typing import Any

import numpy as np
import sklearn
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import BernoulliNB, ComplementNB, GaussianNB, MultinomialNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC, LinearSVC
from sklearn.tree import DecisionTreeClassifier

Matrix = NDArray[np.float64]
Labels = NDArray[np.int64]
Json = dict[str, Any]

ROWS, HELD_OUT, FEATURES = 80, 6, 16


def make_problem(classes: int) -> tuple[Matrix, Labels]:
    """Sparse, non-negative rows of unequal classes that overlap."""
    rng = np.random.default_rng(classes)
    shares = np.arange(1, classes + 1)
    labels = rng.choice(classes, ROWS + HELD_OUT, p=shares / shares.sum())
    rates = rng.uniform(0.05, 0.6, (classes, FEATURES))
    present = rng.random((len(labels), FEATURES)) < rates[labels]
    # Sixty-fourths are exact in single precision.
    return present * rng.integers(8, 128, present.shape) / 64, labels


def margins(model: Any, x: Matrix, y: Labels) -> Matrix:
    signs = np.where(y[:, None] == model.classes_, 1.0, -1.0)
    scores = model.decision_function(x).reshape(len(y), -1)
    return np.asarray(scores * signs[:, -scores.shape[1] :])


def svm_objective(x: Matrix, y: Labels, c: float, loss: str, weights: str, bias: float) -> float:
    model = LinearSVC(
        C=c,
        loss=loss.replace("-", "_"),
        class_weight=None if weights == "none" else weights,
        fit_intercept=bias > 0,
        intercept_scaling=bias or 1,
        tol=1e-8,
        max_iter=10_000_000,
        random_state=0,
    ).fit(x, y)
    counts = np.bincount(y)
    costs = np.ones((len(y), len(counts)))
    if weights == "balanced":
        own = (len(y) / len(counts) / counts)[y, None]
        # With more than two classes, liblinear leaves "the rest" unweighted.
        costs = own if len(counts) == 2 else np.where(y[:, None] == model.classes_, own, 1.0)
    slack = np.maximum(0, 1 - margins(model, x, y)) ** (1 if loss == "hinge" else 2)
    penalty = (model.coef_**2).sum() + np.sum((model.intercept_ / (bias or 1)) ** 2)
    return float(penalty / 2 + c * (costs[:, : slack.shape[1]] * slack).sum())


def multinomial_objective(x: Matrix, y: Labels, c: float, weights: str) -> float:
    weight = None if weights == "none" else weights
    model = LogisticRegression(C=c, class_weight=weight, tol=1e-10, max_iter=100_000).fit(x, y)
    counts = np.bincount(y)
    costs = (len(y) / len(counts) / counts)[y] if weight else np.ones(len(y))
    loss = -model.predict_log_proba(x)[np.arange(len(y)), y]
    return float((model.coef_**2).sum() / 2 + c * (costs * loss).sum())


def one_vs_rest_objective(x: Matrix, y: Labels, c: float) -> float:
    total = 0.0
    for own in [1] if y.max() == 1 else range(y.max() + 1):
        is_own = (y == own).astype(np.int64)
        model = LogisticRegression(C=c, solver="liblinear", tol=1e-10).fit(x, is_own)
        penalty = (model.coef_**2).sum() + (model.intercept_**2).sum()
        total += penalty / 2 + c * np.logaddexp(0, -margins(model, x, is_own)).sum()
    return float(total)


def objectives(x: Matrix, y: Labels) -> list[tuple[Json, float]]:
    found: list[tuple[Json, float]] = []
    for c in (0.01, 1.0, 30.0):
        for weights in ("none", "balanced"):
            for loss, bias in (
                ("squared-hinge", 1.0),
                ("squared-hinge", 0.0),
                ("hinge", 3.0),
            ):
                learner = {
                    "kind": "svm",
                    "c": c,
                    "loss": loss,
                    "class_weights": weights,
                    "bias": bias,
                }
                if loss == "hinge" and c > 1:
                    learner["max_passes"] = 100_000
                found.append((learner, svm_objective(x, y, c, loss, weights, bias)))
            learner = {"kind": "logistic", "c": c, "class_weights": weights}
            found.append((learner, multinomial_objective(x, y, c, weights)))
        learner = {"kind": "logistic", "c": c, "multiclass": "one-vs-rest"}
        found.append((learner, one_vs_rest_objective(x, y, c)))
        found.append(({"kind": "maxent", "c": c}, multinomial_objective(x, y, c, "none")))
    return found


def probabilities(x: Matrix, y: Labels, new: Matrix) -> list[tuple[Json, list[list[float]]]]:
    one_tree = {"kind": "forest", "trees": 1, "bootstrap": False, "max_features": "all"}
    models: list[tuple[Json, Any]] = [
        ({"kind": "bayes"}, MultinomialNB()),
        (
            {"kind": "bayes", "variant": "bernoulli", "alpha": 0.5},
            BernoulliNB(alpha=0.5),
        ),
        (
            {"kind": "bayes", "variant": "complement", "alpha": 0.1},
            ComplementNB(alpha=0.1),
        ),
        ({"kind": "gaussian-bayes"}, GaussianNB()),
        (
            {"kind": "knn", "k": 7, "weights": "distance"},
            KNeighborsClassifier(7, weights="distance"),
        ),
        ({"kind": "knn", "metric": "cosine"}, KNeighborsClassifier(metric="cosine")),
        (
            {**one_tree, "max_depth": 2, "min_leaf": 8, "class_weights": "balanced"},
            DecisionTreeClassifier(max_depth=2, min_samples_leaf=8, class_weight="balanced"),
        ),
    ]
    return [
        (learner, model.fit(x, y).predict_proba(new).round(8).tolist()) for learner, model in models
    ]


def worst_margins(x: Matrix, y: Labels, new: Matrix) -> list[tuple[Json, list[list[float]]]]:
    """Each class's least one-against-one margin, which is what a kernel SVM scores."""
    models: list[tuple[Json, Any]] = [
        (
            {"kind": "kernel-svm", "c": 2, "class_weights": "balanced"},
            SVC(C=2, class_weight="balanced"),
        ),
        (
            {"kind": "kernel-svm", "kernel": "polynomial", "coef0": 1},
            SVC(kernel="poly", coef0=1),
        ),
    ]
    classes = y.max() + 1
    first, second = np.triu_indices(classes, 1)
    found = []
    for learner, model in models:
        model.set_params(decision_function_shape="ovo", tol=1e-6).fit(x, y)
        pairs = model.decision_function(new).reshape(len(new), -1) * (-1 if classes == 2 else 1)
        table = np.full((len(new), classes, classes), np.inf)
        table[:, first, second], table[:, second, first] = pairs, -pairs
        found.append((learner, table.min(axis=2).round(6).tolist()))
    return found


def main() -> None:
    problems = []
    for classes in (2, 3, 5):
        rows, labels = make_problem(classes)
        x, y, new = rows[:ROWS], labels[:ROWS], rows[ROWS:]
        problem = {
            "rows": x.tolist(),
            "labels": y.tolist(),
            "new_rows": new.tolist(),
            "objectives": objectives(x, y),
            "probabilities": probabilities(x, y, new),
            "worst_margins": worst_margins(x, y, new),
        }
        problems.append(problem)
    text = json.dumps(
        {"scikit_learn": sklearn.__version__, "problems": problems},
        separators=(",", ":"),
    )
    Path(__file__).with_name("references.json").write_text(text + "\n")


if __name__ == "__main__":
    main()
