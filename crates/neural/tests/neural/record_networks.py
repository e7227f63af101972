"""Records PyTorch's logits and gradients for small networks, as pytorch.jsonl beside this file.

Usage: python record_networks.py
"""

import json
from collections.abc import Callable
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional

LENGTH, ROWS, SIZE, CLASSES = 15, 9, 3, 3
TEXTS = [[1, 4, 4], [0], [(3 * i + i // 4) % ROWS for i in range(LENGTH)], [8, 2, 7, 5, 1, 0, 6]]
LABELS = [0, 2, 1, 1]


class Weights(dict[str, Tensor]):
    """Weights in the crate's names and shapes, drawn when first asked for."""

    def draw(self, name: str, *shape: int, low: float = -0.8) -> Tensor:
        values = torch.empty(shape, dtype=torch.float64).uniform_(low, 0.8)
        self[name] = values.round(decimals=2).requires_grad_()
        return self[name]

    def convolve(self, name: str, batch: Tensor, width: int, filters: int) -> Tensor:
        kernel = self.draw(f"{name}.kernel", batch.shape[1], width, filters)
        bias = self.draw(f"{name}.bias", filters, low=-0.3)
        return functional.conv1d(batch, kernel.permute(2, 0, 1), bias)


def scm(weights: Weights, batch: Tensor) -> Tensor:
    for index, filters in enumerate([5, 4, 4, 3]):
        batch = weights.convolve(f"conv{index}", batch, 3, filters).relu()
    batch = (functional.max_pool1d(batch, 2) + functional.avg_pool1d(batch, 2)) / 2
    batch = weights.convolve("dense", batch, 1, 4).relu()
    scale, shift = weights.draw("norm.scale", 4), weights.draw("norm.shift", 4)
    weights.draw("norm.mean", 4)
    weights.draw("norm.variance", 4, low=0.1)
    batch = functional.batch_norm(batch, None, None, scale, shift, training=True, eps=1e-3)
    return batch.transpose(1, 2).flatten(1)


def cnn(weights: Weights, batch: Tensor) -> Tensor:
    windows = [weights.convolve(f"conv{i}", batch, w, 3).relu() for i, w in enumerate([2, 5])]
    return torch.cat([functional.max_pool1d(w, w.shape[2]) for w in windows], 1).squeeze(2)


def recurrent(layer: nn.RNNBase) -> Callable[[Weights, Tensor], Tensor]:
    def run(weights: Weights, batch: Tensor) -> Tensor:
        columns, units = layer.get_parameter("weight_hh_l0").shape
        given = {}
        for name, end in [("forward", ""), ("backward", "_reverse")][: 1 + layer.bidirectional]:
            given[f"weight_ih_l0{end}"] = weights.draw(f"{name}.kernel", SIZE, columns).T
            given[f"weight_hh_l0{end}"] = weights.draw(f"{name}.recurrent", units, columns).T
            given[f"bias_ih_l0{end}"] = weights.draw(f"{name}.bias", columns)
            given[f"bias_hh_l0{end}"] = torch.zeros(columns, dtype=torch.float64)
        lengths = [len(text) for text in TEXTS]
        packed = nn.utils.rnn.pack_padded_sequence(
            batch.permute(2, 0, 1), lengths, enforce_sorted=False
        )
        _, state = torch.func.functional_call(layer.double(), given, (packed,))
        return torch.cat(list(state[0] if isinstance(state, tuple) else state), 1)

    return run


def record(
    architecture: dict[str, object], body: Callable[[Weights, Tensor], Tensor], seed: int = 1
) -> str:
    torch.manual_seed(seed)
    weights = Weights()
    table = weights.draw("embedding", ROWS, SIZE)
    batch = torch.stack([functional.pad(table[ids].T, (0, LENGTH - len(ids))) for ids in TEXTS])
    logits = weights.convolve("output", body(weights, batch).unsqueeze(2), 1, CLASSES).squeeze(2)
    torch.autograd.backward(functional.cross_entropy(logits, torch.tensor(LABELS)))
    if any(w.grad is not None and w.grad.abs().max() < 0.002 for w in weights.values()):
        # A layer of dead units has no gradient, and would test nothing.
        return record(architecture, body, seed + 1)

    def flat(tensor: Tensor) -> list[float]:
        return [round(value, 6) for value in tensor.flatten().tolist()]

    case = {
        "config": {
            "embedding_size": SIZE,
            "length": LENGTH,
            "architecture": architecture | {"dropout": 0.0},
        },
        "texts": TEXTS,
        "labels": LABELS,
        "weights": [[name, list(w.shape), flat(w)] for name, w in weights.items()],
        "logits": flat(logits),
        "gradients": {name: flat(w.grad) for name, w in weights.items() if w.grad is not None},
    }
    return json.dumps(case, separators=(",", ":")) + "\n"


def main() -> None:
    both = {"units": 2, "bidirectional": True}
    cases = [
        record({"kind": "scm", "filters": [5, 4, 4, 3], "dense_units": 4}, scm),
        record({"kind": "cnn", "kernel_sizes": [2, 5], "filters": 3}, cnn),
        record({"kind": "lstm", "units": 3}, recurrent(nn.LSTM(SIZE, 3))),
        record({"kind": "lstm", **both}, recurrent(nn.LSTM(SIZE, 2, bidirectional=True))),
        record({"kind": "rnn", **both}, recurrent(nn.RNN(SIZE, 2, bidirectional=True))),
    ]
    Path(__file__).with_name("pytorch.jsonl").write_text("".join(cases))


if __name__ == "__main__":
    main()
