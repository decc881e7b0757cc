"""Files that the analysis commands read and write, and corpora with nothing to find."""

import csv
import json

import numpy as np


def write_jsonl(path, records):
    path.write_text("\n".join(map(json.dumps, records)))
    return path


def read_csv_rows(path, **options):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file, **options))


def generate_random_texts(count, length=20, seed=0):
    """Return texts of independent words, whose frequencies follow Zipf's law."""
    weights = 1 / np.arange(10, 310)
    word_ids = np.random.default_rng(seed).choice(len(weights), (count, length), p=weights / weights.sum())
    return [" ".join(f"w{word_id}" for word_id in row) for row in word_ids]


def generate_product_records():
    """Return 12 consecutive records for each of 60 products. A product has a word of its own and a random side."""
    sides = np.random.default_rng(0).integers(2, size=60).tolist()
    return [
        {"text": f"model{index // 12} {text}", "product": index // 12, "side": sides[index // 12]}
        for index, text in enumerate(generate_random_texts(720))
    ]


REPETITIONS = {
    "tripled": lambda texts: texts * 3,
    "reposts": lambda texts: texts + [f"w{index} {text}" for text in texts[::20] for index in range(8)],
    "signature": lambda texts: [f"{text} sent from my phone" for text in texts[:30]] + texts[30:],
    "repeated lines": lambda texts: texts + ["buy cheap pills now", "visit our online shop"] * 25,
}
