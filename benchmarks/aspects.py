"""Measure the accuracy of aspects and polarity, and the rate of false claims.

    python benchmarks/aspects.py restaurants MODEL SENTENCES.jsonl
    python benchmarks/aspects.py polarity MODEL SENTENCES.txt
    python benchmarks/aspects.py claims MODEL REVIEWS.jsonl [--shuffles N]

A record of SENTENCES.jsonl has `text` and `categories`, each with a `category` and a `polarity`, as in SemEval-2014
Task 4. A line of SENTENCES.txt is 0 or 1, a space and a sentence. A record of REVIEWS.jsonl has `text`, `rating` and
a `date` such as 2024-01-31. A polarity of exactly 0 counts as negative.
"""

import json
import os
from pathlib import Path

import numpy as np

import wordkin
from harness import create_parser, print_table_header, print_table_row

RESTAURANT_SEEDS = {
    "food": "food,dish,menu",
    "service": "service,waiter,staff",
    "price": "price,expensive,cheap",
    "ambience": "ambience,atmosphere,decor",
}
PLANTED_COMPLAINTS = ["The battery is terrible.", "The battery died after a week.", "Poor battery life."]
PLANTED_FRACTION = 0.04  # of the latest third of the reviews


def read_records(path):
    return [json.loads(line) for line in Path(path).read_text("utf-8").splitlines()]


def compute_macro_f1(aspects, records):
    scores = []
    for aspect in aspects:
        predicted = {mention.document for mention in aspect.mentions}
        expected = {
            index
            for index, record in enumerate(records)
            if any(label["category"] == aspect.name for label in record["categories"])
        }
        scores.append(2 * len(predicted & expected) / (len(predicted) + len(expected)))
    return np.mean(scores)


def compute_polarity_accuracy(model, texts, labels):
    return np.mean((model.score_polarity(texts) > 0) == labels)


def measure_restaurants(model, arguments):
    records = read_records(arguments.path)
    texts = [record["text"] for record in records]
    keyword_f1 = compute_macro_f1(model.analyze_aspects(texts, dictionary=RESTAURANT_SEEDS), records)
    expanded_f1 = compute_macro_f1(model.analyze_aspects(texts, RESTAURANT_SEEDS), records)
    polarities = [{label["polarity"] for label in record["categories"]} for record in records]
    rows = [row for row, values in enumerate(polarities) if values in ({"positive"}, {"negative"})]
    labels = ["positive" in polarities[row] for row in rows]
    accuracy = compute_polarity_accuracy(model, [texts[row] for row in rows], labels)
    print_table_header("Macro-F1 of the seeds", "Expanded", "Accuracy of polarity")
    print_table_row(f"{keyword_f1:.3f}", f"{expanded_f1:.3f}", f"{accuracy:.3f}")


def measure_polarity(model, arguments):
    lines = Path(arguments.path).read_text("utf-8").splitlines()
    accuracy = compute_polarity_accuracy(model, [line[2:] for line in lines], [line[0] == "1" for line in lines])
    print(f"Accuracy of polarity: {accuracy:.3f}")


def measure_claims(model, arguments):
    records = sorted(read_records(arguments.path), key=lambda record: record["date"])
    options = {"field": "text", "rating": "rating", "date": "date"}
    rng = np.random.default_rng(0)
    planted = [dict(record) for record in records]
    for record in planted[2 * len(planted) // 3 :]:
        if rng.random() < PLANTED_FRACTION:
            record["text"] += f" {rng.choice(PLANTED_COMPLAINTS)}"
    aspects = model.analyze_aspects(planted, **options)
    print("Trends with a planted rise:", {aspect.name: aspect.trend for aspect in aspects if aspect.trend != "none"})

    dictionary = {aspect.name: aspect.words for aspect in aspects}
    false_run_count = 0
    for _ in range(arguments.shuffles):
        donors = zip(records, rng.permutation(records), rng.permutation(records), strict=True)
        shuffled = [record | {"rating": first["rating"], "date": second["date"]} for record, first, second in donors]
        aspects = model.analyze_aspects(shuffled, dictionary=dictionary, **options)
        false_run_count += any(aspect.rating_differs or aspect.trend != "none" for aspect in aspects)
    print(f"Shuffles with any claim: {false_run_count} of {arguments.shuffles}")


def main():
    benchmarks = {"restaurants": measure_restaurants, "polarity": measure_polarity, "claims": measure_claims}
    parser = create_parser(__doc__)
    parser.add_argument("benchmark", choices=benchmarks)
    parser.add_argument("model", type=os.path.abspath)
    parser.add_argument("path", type=os.path.abspath)
    parser.add_argument("--shuffles", type=int, default=20)
    arguments = parser.parse_args()
    benchmarks[arguments.benchmark](wordkin.load(arguments.model), arguments)


if __name__ == "__main__":
    main()
