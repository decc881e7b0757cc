"""Compare a model's text vectors with those of its model2vec export, and of its pretrained source.

python benchmarks/pretrained.py MODEL PAIRS.csv [--source minishlab/potion-base-8M] [--sentence-transformers]

PAIRS.csv has rows of two sentences and a rating, as in the STS Benchmark. Each encoder is scored by Spearman's
correlation, on the sentences as written and as text_embeddings.py normalizes them.
"""

import argparse
import tempfile

from model2vec import StaticModel
from scipy.stats import spearmanr

import wordkin
from text_embeddings import normalize_text, read_csv


def score_encoder(encode, pairs, normalize):
    """Return the correlation of the ratings with the cosines. `encode` returns unit vectors."""
    first_texts, second_texts, ratings = zip(*pairs, strict=True)
    first_vectors = encode(list(map(normalize, first_texts)))
    second_vectors = encode(list(map(normalize, second_texts)))
    return spearmanr((first_vectors * second_vectors).sum(axis=1), list(map(float, ratings))).statistic


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("model")
    parser.add_argument("pairs")
    parser.add_argument("--source", help="also score this model2vec model")
    parser.add_argument("--sentence-transformers", action="store_true", help="also load the export with that library")
    arguments = parser.parse_args()

    model = wordkin.load(arguments.model)
    pairs = read_csv(arguments.pairs)
    with tempfile.TemporaryDirectory() as directory:
        model.save(directory, "model2vec")
        encoders = {"embed": model.embed, "export, model2vec": StaticModel.from_pretrained(directory).encode}
        if arguments.sentence_transformers:
            from sentence_transformers import SentenceTransformer

            encoders["export, sentence-transformers"] = SentenceTransformer(directory, device="cpu").encode
        if arguments.source:
            encoders["source"] = StaticModel.from_pretrained(arguments.source, normalize=True).encode
        for name, encode in encoders.items():
            written_score = score_encoder(encode, pairs, str)
            normalized_score = score_encoder(encode, pairs, normalize_text)
            print(f"{name}: {written_score:.3f} as written, {normalized_score:.3f} normalized", flush=True)


if __name__ == "__main__":
    main()
