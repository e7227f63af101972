"""Times the Python package and its peers, and prints the figures as JSON."""

import json
import subprocess
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import pandas
import polars
from classical import best_of, fasttext_model
from common import words_and_chars
from nltk.stem.isri import ISRIStemmer
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

import mashair

FIRST_ANSWER = """
import time
start = time.perf_counter()
import mashair
mashair.Classifier.builtin().predict("الخدمة ممتازة").label
print(time.perf_counter() - start)
"""


def each(work: Callable[[str], Any], items: list[str]) -> float:
    """The seconds for one item, in a plain loop."""
    return best_of(5, lambda: [work(item) for item in items]) / len(items)


def main() -> None:
    given = json.loads(Path(sys.argv[1]).read_text(encoding="utf-8"))
    texts, labels, column = given["texts"], given["labels"], given["column"] * given["copies"]
    model, results = mashair.Classifier.builtin(), {}

    def labels_of(values: Any) -> Any:
        return model.predict_batch(values, progress=False).labels

    kinds: dict[str, Any] = {"list": list, "pandas": pandas.Series, "Polars": polars.Series}
    for name, kind in kinds.items():
        results[name] = len(column) / best_of(5, partial(labels_of, kind(column)))
    lines = [" ".join(text.split()) for text in column]
    predict = partial(fasttext_model(texts, labels).predict, lines)
    results["fasttext"] = len(lines) / best_of(3, predict)
    results["one"] = each(model.predict, given["column"])
    first = [sys.executable, "-c", FIRST_ANSWER]
    results["first"] = min(float(subprocess.check_output(first)) for _ in range(5))

    pipeline = make_pipeline(words_and_chars(), LinearSVC(C=0.5))
    results["sklearn"] = best_of(2, lambda: pipeline.fit(texts, labels))
    results["fit"] = best_of(7, lambda: mashair.train(texts, labels, recipe="svm", progress=False))

    words = [word for text in texts for word in mashair.tokenize(text)]
    results["isri"] = 1 / each(ISRIStemmer().stem, words)
    stemmers: list[mashair.Light10 | mashair.Khoja] = [mashair.Light10(), mashair.Khoja()]
    for stemmer in stemmers:
        name = type(stemmer).__name__
        results[f"{name}.stem"] = 1 / each(stemmer.stem, words)
        results[f"{name}.stem_batch"] = len(words) / best_of(5, partial(stemmer.stem_batch, words))
    print(json.dumps(results))


if __name__ == "__main__":
    main()
