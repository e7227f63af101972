"""Writes recorded/published.json: what transformers makes of three published encoders.

It needs torch and transformers, and the data sets under MASHAIR_DATA.
"""

import json
import os
from pathlib import Path
from typing import Any

import torch
from transformers import AutoModel, AutoTokenizer

HERE = Path(__file__).parent / "recorded"
MODELS = [
    "google-bert/bert-base-multilingual-cased",
    "FacebookAI/xlm-roberta-base",
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
]
FILES = ["arsarcasm-v2/testing_data.csv", "reviews/PROD.csv", "tunizi/TUNIZI_V1.txt"]


def record(name: str) -> dict[str, Any]:
    tokenizer, model = AutoTokenizer.from_pretrained(name), AutoModel.from_pretrained(name).eval()
    sums = {}
    for file in FILES:
        lines = (Path(os.environ["MASHAIR_DATA"]) / file).read_bytes().decode().split("\n")
        texts = tokenizer(lines, verbose=False)["input_ids"]
        sums[file] = sum(at * id for ids in texts for at, id in enumerate(ids, 1))
    means = []
    with torch.inference_mode():
        for text in (HERE / "texts.txt").read_text(encoding="utf-8").splitlines():
            tokens = model(**tokenizer(text, return_tensors="pt")).last_hidden_state[0]
            means += [round(value, 6) for value in tokens.mean(0)[:8].tolist()]
    return {"ids": sums, "means": means}


if __name__ == "__main__":
    answers = {name: record(name) for name in MODELS}
    (HERE / "published.json").write_text(json.dumps(answers) + "\n", encoding="utf-8")
