import numpy as np

import wordkin

SPANISH_STOP_WORDS = ["de", "la", "que", "el", "en", "los", "del", "se", "las", "por", "un", "para", "con", "una", "su"]
SPANISH_CONTENT_WORDS = ["cámara", "pantalla", "precio", "calidad", "envío", "sonido"]


def test_stop_words_of_a_second_language_do_not_label_a_theme(texts):
    """The Spanish words are too rare in the whole corpus for their language to be detected there."""
    rng = np.random.default_rng(0)
    spanish_texts = [" ".join(rng.choice(SPANISH_STOP_WORDS + SPANISH_CONTENT_WORDS, 12)) for _ in range(100)]
    corpus = [*texts[:600], *spanish_texts]
    filler_words = [f"filler{first}{second}" for first in "abcdefghij" for second in "abcdefghij"]
    filler_texts = [" ".join(rng.permutation(filler_words)) for _ in range(100)]
    themes = wordkin.train(corpus + filler_texts, "svd", dim=16).themes(corpus, 7)
    theme_words = {word for theme in themes for word in theme.words}
    assert theme_words & set(SPANISH_CONTENT_WORDS)
    assert not theme_words & set(SPANISH_STOP_WORDS)
