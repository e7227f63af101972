"""Prints what scikit-learn computes from mashair's tokens and folds, as JSON."""

import json
from typing import Any

import numpy as np
from common import OWN_TOKENS, objective, read_input, words_and_chars
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_predict
from sklearn.naive_bayes import BernoulliNB, ComplementNB, MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC


def main() -> None:
    given = read_input()
    tokens, all_labels = np.array(given["tokens"], dtype=object), given["labels"]
    train_rows, test_rows = given["splits"][0]
    vectorizer = words_and_chars(**OWN_TOKENS)
    train, labels = vectorizer.fit_transform(tokens[train_rows]), all_labels[train_rows]
    test = vectorizer.transform(tokens[test_rows])
    names = vectorizer.get_feature_names_out()
    results: dict[str, Any] = {
        "tfidf": [dict(zip(names[row.indices], row.data, strict=True)) for row in test]
    }
    for bayes in (MultinomialNB, BernoulliNB, ComplementNB):
        probabilities = bayes().fit(train, labels).predict_proba(test)
        results[bayes.__name__.removesuffix("NB")] = probabilities[:, 1].tolist()
    svm = LinearSVC(tol=1e-6).fit(train, labels)
    results["svm"] = objective([svm], train, labels, logistic=False)
    logistic = LogisticRegression(C=10, solver="liblinear", tol=1e-6).fit(train, labels)
    results["logistic"] = objective([logistic], train, labels, logistic=True)
    forest = make_pipeline(TfidfVectorizer(**OWN_TOKENS), RandomForestClassifier(random_state=0))
    predicted = cross_val_predict(forest, tokens, all_labels, cv=given["splits"], n_jobs=-1)
    results["forest"] = float((predicted == all_labels).mean())
    print(json.dumps(results))


if __name__ == "__main__":
    main()
