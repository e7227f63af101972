"""Writes recorded/: two tiny classifiers in each file layout, and what transformers makes of them.

It needs torch, transformers, sentencepiece and protobuf.
"""

import io
import json
import shutil
from pathlib import Path
from typing import Any

import sentencepiece
import torch
from safetensors.torch import save_file
from transformers import AutoConfig, AutoModelForSequenceClassification, AutoTokenizer

HERE = Path(__file__).parent / "recorded"
TEXTS = (HERE / "texts.txt").read_text(encoding="utf-8").splitlines()


def write_word_pieces(folder: Path) -> None:
    letters = sorted(set("".join(TEXTS[:4]).lower()) - set(" 😍"))
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "ال", "يفتح", "##ين", "tres", "شكرا"]
    pieces += letters + [f"##{letter}" for letter in letters]
    (folder / "vocab.txt").write_text("\n".join(pieces) + "\n", encoding="utf-8")


def write_sentencepiece(folder: Path) -> None:
    # Two rules of its own, as the usual map of characters is 240 kB.
    rules = folder / "rules.tsv"
    rules.write_text("FEFB\t644 627\nFF12\t32\n", encoding="utf-8")
    model = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(TEXTS[:4] * 3),
        model_writer=model,
        vocab_size=60,
        hard_vocab_limit=False,
        normalization_rule_tsv=str(rules.relative_to(Path.cwd())),
        minloglevel=2,
    )
    rules.unlink()
    (folder / "sentencepiece.bpe.model").write_bytes(model.getvalue())


def record(family: str) -> dict[str, Any]:
    folder = HERE / family
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    (write_word_pieces if family == "bert" else write_sentencepiece)(folder)
    config = AutoConfig.for_model(
        family,
        hidden_size=8,
        intermediate_size=20,
        num_hidden_layers=2,
        num_attention_heads=2,
        max_position_embeddings=48,
        id2label={0: "positive", 1: "negative", 2: "neutral"},
        architectures=[
            ("Bert" if family == "bert" else "XLMRoberta") + "ForSequenceClassification"
        ],
    )
    config.save_pretrained(folder)
    tokenizer = AutoTokenizer.from_pretrained(folder)
    config.vocab_size = len(tokenizer)
    config.save_pretrained(folder)
    tokenizer.backend_tokenizer.save(str(HERE / f"{family}.tokenizer.json"), pretty=False)

    torch.manual_seed(0)
    model = AutoModelForSequenceClassification.from_config(config).eval()
    for name, weight in model.named_parameters():
        weight.data = torch.randn_like(weight) * 0.3 + name.endswith("LayerNorm.weight")
    # BERT in the layout from before PyTorch 1.6, and XLM-R in the one since.
    zipped = family != "bert"
    torch.save(
        model.state_dict(), folder / "pytorch_model.bin", _use_new_zipfile_serialization=zipped
    )

    batch = tokenizer(TEXTS, padding=True, return_tensors="pt")
    output = model(**batch, labels=torch.arange(len(TEXTS)) % 3)
    output.loss.backward()
    gradients = {name: weight.grad for name, weight in model.named_parameters()}
    save_file(gradients, HERE / f"{family}.gradients")
    return {"ids": tokenizer(TEXTS)["input_ids"], "logits": output.logits.flatten().tolist()}


if __name__ == "__main__":
    answers = {family: record(family) for family in ["bert", "xlm-roberta"]}
    (HERE / "answers.json").write_text(json.dumps(answers) + "\n", encoding="utf-8")
