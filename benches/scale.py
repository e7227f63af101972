"""Times the command, start-up and files included, on ever larger inputs.

Usage: python scale.py PATH_TO_MASHAIR

A row joins the first half of one real text to the second half of another, so nearly all differ.
"""

import csv
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

SIZES = (1, 1_000, 100_000, 1_000_000)
# Each command, with the fewest rows that it is given.
COMMANDS = [
    ("predict in.csv -o out.csv", 1),
    ("predict in.csv -o out.xlsx", 1),
    ("predict in.csv -o out.csv --explain", 1),
    ("predict in.csv -o out.csv --topics", 1),
    ("analyze in.csv --stemmer light10", 1),
    ("clean in.csv -o out.csv", 1),
    ("annotate in.csv -o out.xlsx", 1),
    ("agreement in.csv --raters label,second", 1),
    ("explore in.csv --by company --report out.html", 1),
    ("satisfaction in.csv --by company --model builtin --report out.html", 1),
    ("evaluate in.csv --model builtin", 1_000),
    ("train in.csv -o model --recipe svm", 1_000),
    ("train in.csv -o model", 1_000),
    ("evaluate in.csv --recipe svm", 1_000),
]


def real_rows(program: str, names: list[str]) -> list[tuple[list[str], str]]:
    rows = []
    for name in names:
        command = [program, "predict", name, "--json"]
        for line in subprocess.check_output(command, stderr=subprocess.DEVNULL).splitlines():
            row = json.loads(line)
            text = max((cell for cell in row.values() if isinstance(cell, str)), key=len)
            rows.append((text.split(), row["label"] or "neutral"))
    return rows


def write_input(path: Path, rows: list[tuple[list[str], str]], size: int) -> None:
    draw = random.Random(size)
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["id", "text", "label", "second", "company"])
        for number in range(size):
            (first, label), (second, other) = draw.choices(rows, k=2)
            words = first[: len(first) // 2 + 1] + second[len(second) // 2 :]
            writer.writerow([10**18 + number, " ".join(words), label, other, draw.choice("ABCD")])


def measure(program: str, arguments: str, folder: str) -> str:
    # GNU time is small, so the peak that it reports is the command's and not this script's.
    command = ["time", "--format=%M", program, *arguments.split()]
    start = time.perf_counter()
    done = subprocess.run(
        command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, check=True
    )
    seconds = time.perf_counter() - start
    # A command may read the file that it is about to replace.
    for output in Path(folder).glob("out.*"):
        output.unlink()
    return f"{seconds:.2f} s, {int(done.stderr.split()[-1]) // 1024} MB"


def main(program: str) -> None:
    for kind, names, sizes in [
        ("tweets", ["marsa-social", "marsa-tech", "emoji-tweets"], SIZES),
        ("long reviews", ["res1"], (10_000, 100_000)),
    ]:
        rows, cells = real_rows(program, names), {command: "" for command, _ in COMMANDS}
        with tempfile.TemporaryDirectory() as folder:
            for size in sizes:
                write_input(Path(folder, "in.csv"), rows, size)
                for command, fewest in COMMANDS:
                    figures = measure(program, command, folder) if size >= fewest else ""
                    cells[command] += f" {figures} |"
        print(f"\n| {kind} |" + "".join(f" {size:,} |" for size in sizes))
        print("|---" * (len(sizes) + 1) + "|")
        for command, figures in cells.items():
            print(f"| `{command}` |{figures}", flush=True)


if __name__ == "__main__":
    main(os.path.abspath(sys.argv[1]))
