"""Times scikit-learn, fastText and imbalanced-learn, and prints the seconds as JSON."""

import json
import tempfile
import timeit
from collections.abc import Callable
from functools import partial
from typing import Any

import fasttext
from common import OWN_TOKENS, objective, read_input, words_and_chars
from imblearn.over_sampling import SMOTE
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_predict
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC


def best_of(runs: int, work: Callable[[], Any]) -> float:
    return min(timeit.repeat(work, number=1, repeat=runs))


def fasttext_model(texts: list[str], labels: Any) -> Any:
    lines = [" ".join(text.split()) for text in texts]
    with tempfile.NamedTemporaryFile("w", encoding="utf-8") as file:
        file.writelines(f"__label__{y} {line}\n" for y, line in zip(labels, lines, strict=True))
        file.flush()
        return fasttext.train_supervised(
            file.name, wordNgrams=2, minn=2, maxn=5, dim=50, thread=2, verbose=0
        )


def fasttext_rate(texts: list[str], labels: Any) -> float:
    lines, model = [" ".join(text.split()) for text in texts], fasttext_model(texts, labels)
    return len(lines) / best_of(5, lambda: model.predict(lines))


def main() -> None:
    given = read_input()
    texts, tokens, labels = given["texts"], given["tokens"], given["labels"]
    pipeline = make_pipeline(words_and_chars(), LinearSVC(C=0.5))
    folds = partial(cross_val_predict, pipeline, texts, labels, cv=given["splits"], n_jobs=-1)
    results = {
        "fit": best_of(2, lambda: pipeline.fit(texts, labels)),
        "folds": best_of(1, folds),
        "predict": fasttext_rate(texts, labels),
    }

    tfidf = partial(TfidfVectorizer, sublinear_tf=True, **OWN_TOKENS)
    bigrams = tfidf(ngram_range=(1, 2)).fit_transform(tokens)
    svm = LinearSVC()
    results["svm"] = best_of(5, lambda: svm.fit(bigrams, labels))
    results["svm_objective"] = objective([svm], bigrams, labels, logistic=False)
    for dual in (False, True):
        logistic = OneVsRestClassifier(LogisticRegression(C=10, solver="liblinear", dual=dual))
        seconds = best_of(5, partial(logistic.fit, bigrams, labels))
        if seconds < results.get("logistic", float("inf")):
            reached = objective(logistic.estimators_, bigrams, labels, logistic=True)
            results |= {"logistic": seconds, "logistic_objective": reached}

    unigrams = tfidf().fit_transform(tokens)
    forest = RandomForestClassifier(100, n_jobs=-1, random_state=0)
    results["forest"] = best_of(1, lambda: forest.fit(unigrams, labels))
    results["smote"] = best_of(3, lambda: SMOTE(random_state=0).fit_resample(unigrams, labels))
    print(json.dumps(results))


if __name__ == "__main__":
    main()
