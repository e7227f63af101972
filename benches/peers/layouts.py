"""Copies published encoders into each file layout, and gives what transformers makes of them.

Each copy gets a random head. A text's ids are given as one number.
"""

import json
import shutil
import sys
from pathlib import Path
from typing import Any

import torch
from huggingface_hub import hf_hub_download
from transformers import AutoModelForSequenceClassification, AutoTokenizer

MULTILINGUAL_BERT = "google-bert/bert-base-multilingual-cased"
XLM_R = "FacebookAI/xlm-roberta-base"
MINI_LM = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
LAYOUTS = [
    (MULTILINGUAL_BERT, "old pickle", "vocab.txt"),
    (XLM_R, "zipped pickle", "sentencepiece.bpe.model"),
    (MINI_LM, "safetensors", "tokenizer.json"),
]


def make_copy(name: str, weights: str, vocabulary: str, folder: Path) -> Any:
    torch.manual_seed(0)
    model = AutoModelForSequenceClassification.from_pretrained(name, num_labels=3).eval()
    for part, weight in model.named_parameters():
        # So that the probabilities are far from equal, and show a fault.
        weight.data *= 10 if part in ("classifier.weight", "classifier.out_proj.weight") else 1
    if weights == "safetensors":
        model.save_pretrained(folder)
    else:
        model.config.architectures = [type(model).__name__]
        model.config.save_pretrained(folder)
        zipped = weights == "zipped pickle"
        path = folder / "pytorch_model.bin"
        torch.save(model.state_dict(), path, _use_new_zipfile_serialization=zipped)
    for file in [vocabulary, "tokenizer_config.json"]:
        shutil.copy(hf_hub_download(name, file), folder / file)
    return model


def main() -> None:
    given = json.loads(Path(sys.argv[1]).read_text(encoding="utf-8"))
    results = []
    for name, weights, vocabulary in LAYOUTS:
        folder = Path(given["folder"]) / weights
        model = make_copy(name, weights, vocabulary, folder)
        tokenizer = AutoTokenizer.from_pretrained(folder)
        with torch.inference_mode():
            logits = model(**tokenizer(given["few"], padding=True, return_tensors="pt")).logits
        texts = tokenizer(given["texts"], return_attention_mask=False, verbose=False)["input_ids"]
        results.append(
            {
                "name": f"{name}: {weights}, {vocabulary}",
                "folder": str(folder),
                "ids": [sum(at * id for at, id in enumerate(ids, 1)) for ids in texts],
                "probabilities": logits.softmax(1).flatten().tolist(),
            }
        )
    print(json.dumps(results))


if __name__ == "__main__":
    main()
