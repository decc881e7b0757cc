import numpy as np
import pytest

from wordkin.analysis.duplicates import encode_token_lists, find_duplicates


def generate_texts(count, length=30):
    return np.random.default_rng(0).integers(500, size=(count, length)).astype(str).tolist()


def find_in_texts(texts):
    """Return the duplicates, and the tokens that are boilerplate."""
    token_ids, indptr, words = encode_token_lists(texts)
    duplicates = find_duplicates(token_ids, indptr)
    return duplicates, [words[word_id] for word_id in token_ids[duplicates.is_boilerplate]]


def test_exact_duplicates_share_an_id_in_order_of_first_occurrence():
    duplicates, _ = find_in_texts([["b", "a"], [], ["a", "b"], ["b", "a"], [], ["b"]])
    assert duplicates.cluster_ids.tolist() == [0, 1, 2, 0, 1, 3]
    assert duplicates.duplicate_count == 2


def test_no_documents():
    assert find_in_texts([])[0].duplicate_count == 0


def test_unrelated_texts_have_no_repetition():
    duplicates, boilerplate = find_in_texts(generate_texts(2000))
    assert duplicates.duplicate_count == 0
    assert not boilerplate


@pytest.mark.parametrize(
    "edit",
    [lambda text: [*text[:9], "new", *text[10:]], lambda text: ["update", *text], lambda text: text[:-6]],
    ids=["replacement", "insertion", "truncation"],
)
def test_edited_copy_joins_its_original(edit):
    texts = generate_texts(200)
    duplicates, _ = find_in_texts(texts + list(map(edit, texts)))
    assert duplicates.cluster_ids.tolist() == 2 * list(range(200))


def test_short_similar_texts_are_distinct():
    duplicates, _ = find_in_texts([["a", "very", "good", "little", noun] for noun in ("camera", "lens")])
    assert duplicates.duplicate_count == 0


def test_text_that_is_reposted_often_is_one_cluster():
    original, *others = generate_texts(300)
    reposts = [[*original[:15], f"edit{index}", *original[16:]] for index in range(60)]
    assert find_in_texts(others + reposts)[0].duplicate_count == 59


def test_short_answers_on_a_form_are_distinct():
    (question,) = generate_texts(1)
    assert find_in_texts([question + answer for answer in generate_texts(100, 4)])[0].duplicate_count == 0


@pytest.mark.parametrize("length", [3, 5, 8, 100])
def test_signature_is_boilerplate_and_makes_no_duplicates(length):
    signature = [f"signature{index}" for index in range(length)]
    texts = [text if index % 10 else text + signature for index, text in enumerate(generate_texts(300))]
    duplicates, boilerplate = find_in_texts(texts)
    assert boilerplate == 30 * signature
    assert duplicates.duplicate_count == 0


def test_common_phrase_is_not_a_signature():
    phrase = ["easy", "to", "use"]
    texts = [text + phrase if index % 2 else phrase + text for index, text in enumerate(generate_texts(100))]
    assert not find_in_texts(texts)[1]


def test_exact_copies_are_not_boilerplate():
    assert not find_in_texts(generate_texts(20) * 15)[1]


def test_representatives_are_random():
    duplicates, _ = find_in_texts(generate_texts(200) * 2)
    is_selected = duplicates.select_representatives(np.random.default_rng(0)).reshape(2, 200)
    assert (is_selected.sum(0) == 1).all()
    assert 80 < is_selected[0].sum() < 120
