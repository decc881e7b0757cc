"""Synthetic reviews whose aspects and opinions are known."""

from datetime import date, timedelta

import numpy as np

PRAISE = ["great", "excellent", "good", "perfect", "amazing"]
COMPLAINTS = ["terrible", "poor", "bad", "awful", "useless"]
ASPECT_NOUNS = {"battery": ["battery"], "screen": ["screen", "display"], "shipping": ["shipping"]}
_CONTEXTS = {"battery": "after charging overnight", "screen": "under direct sunlight", "shipping": "from that courier"}
_FILLERS = [f"filler{index}" for index in range(300)]


def generate_reviews(count=900, seed=0):
    """Return records with `text`, `stars`, `day` and `shop`. "Short" is bad for a battery, and good for shipping."""
    rng = np.random.default_rng(seed)
    records = []
    for index in range(count):
        is_happy = rng.random() < 0.6
        sentences = [f"I bought this {rng.choice(['camera', 'phone'])} for {' '.join(rng.choice(_FILLERS, 6))}."]
        sentences.append(f"This camera is {rng.choice(PRAISE if is_happy else COMPLAINTS)}.")
        for name in rng.choice(list(ASPECT_NOUNS), 2, replace=False):
            opinion = rng.choice(PRAISE if is_happy else COMPLAINTS)
            if name != "screen" and rng.random() < 0.5:
                opinion = "long" if is_happy == (name == "battery") else "short"
            sentences.append(f"The {rng.choice(ASPECT_NOUNS[name])} is {opinion} {_CONTEXTS[name]}.")
        day = str(date(2020, 1, 1) + timedelta(index))
        records.append(
            {"text": " ".join(sentences), "stars": 5 if is_happy else 1, "day": day, "shop": "ab"[index % 2]}
        )
    return records
