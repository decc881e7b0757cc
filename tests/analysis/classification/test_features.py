import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer

from wordkin.analysis.classification.features import FeatureExtractor, encode_texts


def fit_extractor(model, texts, max_vocab_size=10_000):
    extractor = FeatureExtractor(model)
    return extractor, extractor.fit_transform(texts, encode_texts(model, texts), max_vocab_size)


def split_bigrams(text):
    return list(zip(["", *text.split()], text.split(), strict=False))


def split_character_ngrams(text):
    return [f"<{word}>"[start : start + 4] for word in text.split() for start in range(len(word) - 1)]


def test_ngrams_match_scikit_learn(model):
    texts = ["camera zoom zoom", "", "zoom camera tripod", "coffee mug", "camera zoom coffee"]
    _, features = fit_extractor(model, texts)
    analyzers = str.split, split_bigrams, split_character_ngrams
    blocks = [TfidfVectorizer(analyzer=analyzer, sublinear_tf=True).fit_transform(texts) for analyzer in analyzers]
    expected = np.mean([(block @ block.T).toarray() for block in blocks], axis=0)
    np.testing.assert_allclose((features.ngrams @ features.ngrams.T).toarray(), expected, atol=1e-6)


def test_transform_matches_fit_transform(model, texts):
    extractor, features = fit_extractor(model, texts[:50])
    new_features = extractor.transform(texts[10:20])
    np.testing.assert_allclose(new_features.ngrams.toarray(), features.ngrams[10:20].toarray(), atol=1e-6)
    np.testing.assert_allclose(new_features.vectors, features.vectors[10:20], atol=1e-6)


def test_unknown_ngrams_count_toward_the_norm(model):
    extractor, _ = fit_extractor(model, ["camera", "coffee"])
    known, half_known, unknown = extractor.transform(["camera", "camera guitar", "guitar"]).ngrams.power(2).sum(axis=1)
    np.testing.assert_allclose([known, half_known, unknown], [1, 0.5, 0], atol=1e-6)


def test_vocabulary_is_limited(model, texts):
    _, features = fit_extractor(model, texts[:50], max_vocab_size=7)
    assert features.ngrams.shape == (50, 21)
