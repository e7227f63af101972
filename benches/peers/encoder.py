"""Times transformers and ONNX Runtime on a Hugging Face folder, and gives transformers' answers.

The peers get their texts already tokenised and sorted by length, in batches of 16.
"""

import json
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import onnxruntime
import torch
from onnxruntime.quantization import QuantType, quantize_dynamic
from transformers import AutoModelForSequenceClassification, AutoTokenizer

INPUTS = ["input_ids", "attention_mask"]


def seconds(run: Callable[[Any], Any], batches: list[Any]) -> float:
    run(batches[0])
    start = time.perf_counter()
    for batch in batches:
        run(batch)
    return time.perf_counter() - start


def int8_session(model: Any, example: Any, folder: Path) -> Any:
    """Exporting takes a minute, so the file is kept."""
    floats, quantised = folder / "f32.onnx", folder / "int8.onnx"
    if not quantised.exists():
        torch.onnx.export(
            model,
            tuple(example[name] for name in INPUTS),
            str(floats),
            input_names=INPUTS,
            dynamic_axes={name: {0: "texts", 1: "tokens"} for name in INPUTS},
            dynamo=False,
        )
        quantize_dynamic(floats, quantised, per_channel=True, weight_type=QuantType.QInt8)
        floats.unlink()
    return onnxruntime.InferenceSession(quantised)


def tuning_rate(model: Any, batches: list[Any], bf16: bool) -> float:
    """With frozen word embeddings and the fused optimiser, which are PyTorch's quickest."""
    model.train().get_input_embeddings().requires_grad_(False)
    weights = [weight for weight in model.parameters() if weight.requires_grad]
    optimiser = torch.optim.AdamW(weights, lr=3e-5, fused=True)

    def step(batch: Any) -> None:
        with torch.autocast("cpu", enabled=bf16):
            loss = model(**batch, labels=torch.arange(len(batch["input_ids"])) % 3).loss
        loss.backward()
        torch.nn.utils.clip_grad_norm_(weights, 1.0)
        optimiser.step()
        optimiser.zero_grad()

    return sum(len(batch["input_ids"]) for batch in batches) / seconds(step, batches)


def main() -> None:
    given = json.loads(Path(sys.argv[1]).read_text(encoding="utf-8"))
    folder, texts, few = Path(given["folder"]), given["texts"], given["few"]
    tokenizer = AutoTokenizer.from_pretrained(folder)
    model = AutoModelForSequenceClassification.from_pretrained(folder).eval()

    def batches(part: list[str], size: int) -> list[Any]:
        part = sorted(part, key=lambda text: len(tokenizer(text)["input_ids"]))
        runs = [part[start : start + size] for start in range(0, len(part), size)]
        return [tokenizer(run, padding=True, return_tensors="pt") for run in runs]

    session = int8_session(model, batches(texts[:2], 2)[0], folder)

    def onnx(batch: Any) -> Any:
        return session.run(None, {name: batch[name].numpy() for name in INPUTS})

    singles = batches(texts[:few], 1)
    results: dict[str, Any] = {
        "int8": len(texts) / seconds(onnx, batches(texts, 16)),
        "one": seconds(onnx, singles) / few,
    }
    with torch.inference_mode():
        results["f32"] = few / seconds(lambda batch: model(**batch), batches(texts[:few], 16))
        first = tokenizer(texts[:16], padding=True, return_tensors="pt")
        results["probabilities"] = model(**first).logits.softmax(1).flatten().tolist()
    for name in ["f32", "bf16"]:
        results[f"tune-{name}"] = tuning_rate(model, batches(texts[:few], 32), name == "bf16")
    print(json.dumps(results))


if __name__ == "__main__":
    main()
