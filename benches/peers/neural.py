"""Times Keras and PyTorch on SCM with MMA pooling, the CNN and the LSTM, in texts a second.

Usage: python neural.py SEQUENCES.json

The file is {"vocabulary": N, "sequences": [[ids from 1], ..], "labels": [class ids]}. The result is
one JSON object, {"scm": {"keras": {"train": .., "predict": ..}, "pytorch": {..}}, ..}, for scm, cnn
and lstm, and for scm-full, cnn-full and lstm-full on texts that fill the whole length. Those are
the sequences joined end to end and cut every 50 ids, with the labels taken in order.

The peers get every advantage: all the cores, graph building and warm-up untimed, no per-step
bookkeeping, the median step rather than the mean, and the faster of the ways tried.
"""

import json
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import cycle
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

LENGTH = 50
BATCH = 64
PREDICTION_BATCH = 256
NETWORKS = ("scm", "cnn", "lstm")
SCM_FILTERS = (512, 256, 128, 64)
CNN_WIDTHS = (3, 4, 5)
# Each timing takes at least this many steps and this many seconds.
STEPS = 5
SECONDS = 0.3

Ids = NDArray[np.int64]
Rates = dict[str, dict[str, float]]


@dataclass
class Texts:
    """Ids followed by zeros, and labels."""

    ids: Ids
    labels: Ids

    def batches(self, size: int) -> list[tuple[Ids, Ids]]:
        """Up to 16 whole batches in a shuffled order; a small set repeats its texts."""
        count = min(16, max(1, len(self.ids) // size))
        order = np.resize(np.random.default_rng(0).permutation(len(self.ids)), (count, size))
        return [(self.ids[rows], self.labels[rows]) for rows in order]


@dataclass
class Corpus:
    rows: int
    classes: int
    # By the suffix of their results' names.
    variants: dict[str, Texts]


def read(path: str) -> Corpus:
    given = json.loads(Path(path).read_text(encoding="utf-8"))
    labels = np.array(given["labels"], dtype=np.int64)
    padded = np.array([(ids + [0] * LENGTH)[:LENGTH] for ids in given["sequences"]], dtype=np.int64)
    joined = np.array([word for ids in given["sequences"] for word in ids], dtype=np.int64)
    full = np.resize(joined, (max(1, len(joined) // LENGTH), LENGTH))
    variants = {"": Texts(padded, labels), "-full": Texts(full, np.resize(labels, len(full)))}
    return Corpus(given["vocabulary"] + 1, int(labels.max()) + 1, variants)


def rate(step: Callable[..., object], batches: Sequence[Sequence[Any]]) -> float:
    """Texts a second at the median step, after one step of warm-up."""
    step(*batches[-1])
    times: list[float] = []
    for batch in cycle(batches):
        if len(times) >= STEPS and sum(times) >= SECONDS:
            break
        start = time.perf_counter()
        step(*batch)
        times.append(time.perf_counter() - start)
    return round(len(batches[0][0]) / statistics.median(times), 1)


def keras_model(name: str, corpus: Corpus) -> Any:
    import keras
    from keras import layers

    ids = keras.Input((LENGTH,), dtype="int64")
    size = 256 if name == "cnn" else 128
    x = layers.Embedding(corpus.rows, size, mask_zero=name == "lstm")(ids)
    if name == "scm":
        for filters in SCM_FILTERS:
            x = layers.Conv1D(filters, 3, activation="relu")(x)
        x = layers.Average()([layers.MaxPooling1D(2)(x), layers.AveragePooling1D(2)(x)])
        x = layers.Dropout(0.5)(layers.Dense(32, activation="relu")(x))
        x = layers.Flatten()(layers.Dropout(0.5)(layers.BatchNormalization()(x)))
    elif name == "cnn":
        windows = [layers.Conv1D(512, width, activation="relu")(x) for width in CNN_WIDTHS]
        peaks = [layers.GlobalMaxPooling1D()(window) for window in windows]
        x = layers.Dropout(0.5)(layers.Concatenate()(peaks))
    else:
        x = layers.LSTM(196, dropout=0.2)(x)
    model = keras.Model(ids, layers.Dense(corpus.classes, activation="softmax")(x))
    model.compile(keras.optimizers.Adam(0.001), "sparse_categorical_crossentropy")
    return model


def time_keras(corpus: Corpus) -> Rates:
    import tensorflow as tf

    rates = {}
    for name in NETWORKS:
        model = keras_model(name, corpus)
        # The graphs that fit and predict run, without the Python that they run around each step.
        train, predict = tf.function(model.train_step), tf.function(partial(model, training=False))
        for suffix, texts in corpus.variants.items():
            rates[name + suffix] = {
                "train": rate(lambda *batch, step=train: step(batch), texts.batches(BATCH)),
                "predict": rate(predict, [(ids,) for ids, _ in texts.batches(PREDICTION_BATCH)]),
            }
    return rates


def pytorch_model(name: str, corpus: Corpus) -> tuple[Any, Callable[[Any], Any]]:
    """The layers, and the function from ids to logits."""
    import torch
    from torch import Tensor, nn
    from torch.nn import functional

    embedding = nn.Embedding(corpus.rows, 256 if name == "cnn" else 128, padding_idx=0)
    if name == "scm":
        sizes = zip((128, *SCM_FILTERS), SCM_FILTERS, strict=False)
        stack = nn.Sequential(*[m for i, o in sizes for m in (nn.Conv1d(i, o, 3), nn.ReLU(True))])
        head = nn.Sequential(
            *(nn.Conv1d(64, 32, 1), nn.ReLU(True), nn.Dropout(0.5), nn.BatchNorm1d(32, eps=1e-3)),
            *(nn.Dropout(0.5), nn.Flatten(), nn.Linear(32 * ((LENGTH - 8) // 2), corpus.classes)),
        )

        def scm(ids: Tensor) -> Any:
            x = stack(embedding(ids).transpose(1, 2))
            return head((functional.max_pool1d(x, 2) + functional.avg_pool1d(x, 2)) / 2)

        return nn.ModuleList([embedding, stack, head]), scm

    if name == "cnn":
        widths = nn.ModuleList([nn.Conv1d(256, 512, width) for width in CNN_WIDTHS])
        head = nn.Sequential(nn.ReLU(), nn.Dropout(0.5), nn.Linear(3 * 512, corpus.classes))

        def cnn(ids: Tensor) -> Any:
            longest = max(*CNN_WIDTHS, int(ids.count_nonzero(1).max()))
            x = embedding(ids[:, :longest]).transpose(1, 2).contiguous()
            return head(torch.cat([convolve(x).amax(2) for convolve in widths], 1))

        return nn.ModuleList([embedding, widths, head]), cnn

    dropout, cell = nn.Dropout(0.2), nn.LSTM(128, 196, batch_first=True)
    output = nn.Linear(196, corpus.classes)

    def lstm(ids: Tensor) -> Any:
        lengths = ids.count_nonzero(1).clamp(min=1)
        x = embedding(ids[:, : int(lengths.max())])
        x = x * dropout(torch.ones_like(x[:, :1]))
        if name == "lstm-packed":
            packed = nn.utils.rnn.pack_padded_sequence(x, lengths, True, enforce_sorted=False)
            return output(cell(packed)[1][0][0])
        return output(cell(x)[0][torch.arange(len(ids)), lengths - 1])

    return nn.ModuleList([embedding, dropout, cell, output]), lstm


def time_pytorch_model(name: str, corpus: Corpus, texts: Texts) -> dict[str, float]:
    import torch

    layers, logits = pytorch_model(name, corpus)
    adam = torch.optim.Adam(layers.parameters(), 0.001, fused=True)

    def train(ids: Ids, labels: Ids) -> None:
        adam.zero_grad()
        scores = logits(torch.from_numpy(ids))
        torch.autograd.backward(torch.nn.functional.cross_entropy(scores, torch.from_numpy(labels)))
        adam.step()

    def predict(ids: Ids, _: Ids) -> None:
        with torch.inference_mode():
            logits(torch.from_numpy(ids))

    trained = rate(train, texts.batches(BATCH))
    layers.eval()
    predicted = max(rate(predict, texts.batches(size)) for size in (BATCH, PREDICTION_BATCH))
    return {"train": trained, "predict": predicted}


def time_pytorch(corpus: Corpus) -> Rates:
    rates = {
        name + suffix: time_pytorch_model(name, corpus, texts)
        for name in NETWORKS
        for suffix, texts in corpus.variants.items()
    }
    packed = time_pytorch_model("lstm-packed", corpus, corpus.variants[""])
    rates["lstm"] = {work: max(value, packed[work]) for work, value in rates["lstm"].items()}
    return rates


PEERS = {"keras": time_keras, "pytorch": time_pytorch}


def main(arguments: list[str]) -> None:
    if len(arguments) == 2 and arguments[1] in PEERS:
        print(json.dumps(PEERS[arguments[1]](read(arguments[0]))))
        return
    if len(arguments) != 1:
        sys.exit(__doc__)
    environment = {key: value for key, value in os.environ.items() if "OPENBLAS" not in key}
    environment |= {"KERAS_BACKEND": "tensorflow", "TF_CPP_MIN_LOG_LEVEL": "3"}
    results: dict[str, Rates] = {}
    for peer in PEERS:
        # A process each, so that one's idle threads do not spin on the other's cores.
        command = [sys.executable, __file__, arguments[0], peer]
        for name, rates in json.loads(subprocess.check_output(command, env=environment)).items():
            results.setdefault(name, {})[peer] = rates
    print(json.dumps(results))


if __name__ == "__main__":
    main(sys.argv[1:])
