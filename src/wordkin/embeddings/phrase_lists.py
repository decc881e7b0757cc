"""The candidates for the neighbor list of a phrase: a model's words together with its phrases."""

import numpy as np

from wordkin.embeddings.word_vectors import WordVectors

_MAX_WORD_COUNT = 200_000  # the most frequent, because their vectors are copied

type _Lemmas = tuple[int, ...]


def _contains(whole: _Lemmas, part: _Lemmas) -> bool:
    return any(whole[start : start + len(part)] == part for start in range(len(whole)))


class PhraseVocabulary(WordVectors):
    """A model's words followed by its phrases, as one vocabulary.

    Attributes:
        word_count: The row of the first phrase. The words before it have the same rows as in the model.
    """

    def __init__(self, model: WordVectors) -> None:
        phrases = model.phrase_vectors
        assert phrases is not None
        self.word_count = word_count = min(len(model), _MAX_WORD_COUNT)
        word_lemma_ids = list(range(len(model))) if model.lemma_ids is None else model.lemma_ids.tolist()
        texts = [phrase for phrase in phrases.words if phrase not in model.index]
        phrase_rows = [phrases.index[text] for text in texts]
        phrase_lemmas = [tuple(word_lemma_ids[model.index[word]] for word in text.split(" ")) for text in texts]
        self._lemmas: list[_Lemmas] = [*zip(word_lemma_ids[:word_count]), *phrase_lemmas]

        lemma_ids = None
        if model.lemma_ids is not None:  # "memory card" and "memory cards" get one id, above those of the words
            ids_by_lemmas: dict[_Lemmas, int] = {}
            new_ids = [ids_by_lemmas.setdefault(lemmas, len(model) + len(ids_by_lemmas)) for lemmas in phrase_lemmas]
            lemma_ids = np.r_[model.lemma_ids[:word_count], new_ids]
        super().__init__(
            model.words[:word_count] + texts,
            np.vstack([model.vectors[:word_count], phrases.vectors[phrase_rows]]),
            np.r_[np.asarray(model.counts)[:word_count], phrases.estimated_counts[phrase_rows]],
            tokenizer=model.tokenizer,
            lemma_ids=lemma_ids,
        )

    def are_nested(self, first_row: int, second_row: int) -> bool:
        """Return whether one entry is part of the other, in any inflection.

        "battery" and "long battery life" say nothing about "battery life", so its list omits them.
        """
        first, second = self._lemmas[first_row], self._lemmas[second_row]
        if first == second or set(first).isdisjoint(second):
            return False
        return _contains(first, second) or _contains(second, first)
