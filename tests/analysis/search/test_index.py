import datetime
from decimal import Decimal

import pytest

import wordkin
from tests.analysis.helpers import write_jsonl
from tests.helpers import MODELS_DIRECTORY


@pytest.fixture(scope="module")
def records(texts):
    return [
        {"text": f"{text}. {texts[index + 601]}.", "Stars": index % 5, "shop": {"day": f"{index % 28 + 1}/02/2024"}}
        for index, text in enumerate(texts[:300])
    ]


@pytest.fixture(scope="module")
def jsonl_file(records, tmp_path_factory):
    return write_jsonl(tmp_path_factory.mktemp("records") / "records.jsonl", records)


@pytest.fixture(scope="module")
def index_file(model, jsonl_file):
    path = jsonl_file.with_suffix(".index")
    model.build_index(jsonl_file).save(path)
    return path


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"topn": 0},
        {"semantic": True},
        {"sentences": True},
        {"without": "zoom"},
        {"where": "stars>=3"},
        {"where": {"Stars": 1}, "sentences": True, "topn": 0},
        {"where": ["shop.day<2024-02-10", "stars!=0"]},
    ],
    ids=str,
)
def test_saved_index_gives_the_results_of_the_files(model, jsonl_file, index_file, options):
    expected_hits = model.search("zoom kettle", jsonl_file, **options)
    assert expected_hits
    assert wordkin.load_index(index_file).search("zoom kettle", **options) == expected_hits


@pytest.mark.parametrize("sentences", [False, True])
def test_added_documents_give_the_results_of_one_build(model, records, tmp_path, sentences):
    path = tmp_path / "reviews.index"
    new_records = [*records[100:], {"text": "my xj900 zoom", "color": "red"}]
    model.build_index(records[:100], sentences=sentences).save(path)
    index = wordkin.load_index(path, mmap=False)
    index.search("zoom", sentences=sentences)
    index.add_documents(new_records)
    index.save(path)
    expected_hits = model.search("xj900 zoom", records[:100] + new_records, 0, sentences=sentences)
    assert wordkin.load_index(path).search("xj900 zoom", 0, sentences=sentences) == expected_hits


def test_failed_addition_leaves_the_index_unchanged(model, texts, monkeypatch):
    monkeypatch.setattr("wordkin.embeddings.bag_of_words._MAX_BATCH_TEXTS", 10)

    def generate_texts():
        yield from ["a new xj900 lens"] * 2000
        raise RuntimeError("disconnected")

    index = model.build_index(texts[:50])
    expected_hits = index.search("lens", 0)
    with pytest.raises(RuntimeError, match="disconnected"):
        index.add_documents(generate_texts())
    assert len(index) == 50
    assert index.search("lens", 0) == expected_hits


def test_cells_keep_their_types(model):
    cells = {"day": datetime.date(2024, 1, 2), "time": datetime.datetime(2024, 1, 2, 3), "price": Decimal("1.10")}
    assert model.build_index([{"text": "the lens", **cells}]).search("lens")[0].cells == cells


def test_where_names_a_column_of_nested_records(model):
    reviews = [{"text": "the lens is a zoom", "stars": 1}, {"text": "the lens is a lens", "stars": 5}]
    index = model.build_index([{"product": "p1", "reviews": reviews}])
    assert [hit.document for hit in index.search("lens", where="stars=1")] == [0]


def test_custom_tokenizer_is_passed_again(texts, tmp_path):
    model = wordkin.train(texts[:300], "svd", dim=4, tokenizer=str.split)
    model.build_index(["a lens", "a mug"]).save(tmp_path / "a.index")
    assert wordkin.load_index(tmp_path / "a.index", tokenizer=str.split).search("mug")[0].document == 1


def test_append_command_gives_the_results_of_both_files(cli, model_file, records, tmp_path):
    paths = [
        write_jsonl(tmp_path / "a.jsonl", [*records[:50], {"text": ""}]),
        write_jsonl(tmp_path / "b.jsonl", records),
    ]
    index_path = tmp_path / "a.index"
    cli("index", model_file, paths[0], "-o", index_path, allow_warnings=True)
    assert "350 documents" in cli("index", model_file, paths[1], "-o", index_path, "--append").stderr
    options = ["-n", 0, "--where", "stars<2", "-o"]
    cli("search", index_path, "zoom", *options, tmp_path / "index.csv")
    cli("search", model_file, "zoom", *paths, *options, tmp_path / "files.csv", allow_warnings=True)
    assert (tmp_path / "index.csv").read_bytes() == (tmp_path / "files.csv").read_bytes()


def test_append_with_another_model_is_an_error(cli, model, jsonl_file, index_file, tmp_path):
    wordkin.Embeddings(model.words, -model.vectors).save(tmp_path / "other.wordkin")
    cli("index", tmp_path / "other.wordkin", jsonl_file, "-o", index_file, "--append").assert_error("another model")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--where", "color=red"], "no column 'color'"),
        (["--where", "stars=9"], "No record"),
        (["--field", "text"], "--field does not apply"),
        (["more.txt"], "--append"),
    ],
)
def test_invalid_arguments_for_an_index(cli, index_file, arguments, message):
    cli("search", index_file, "zoom", *arguments).assert_error(message)


def test_model_and_index_are_not_interchangeable(cli, model, model_file, jsonl_file, index_file):
    cli("search", model_file, "zoom").assert_error("Pass the corpus")
    cli("similar", index_file, "zoom").assert_error("search index")
    cli("index", model_file, jsonl_file, "-o", model_file).assert_error("would be lost")
    with pytest.raises(wordkin.WordkinError, match="not a search index"):
        wordkin.load_index(model_file)
    with pytest.raises(wordkin.WordkinError, match="would be lost"):
        model.save(index_file, "wordkin")


def test_index_of_format_version_1_opens():
    index = wordkin.load_index(MODELS_DIRECTORY / "v1-search.index")
    assert index.search("xj900")[0].cells == {"stars": 5}
    assert index.search("lens", sentences=True)[0].text == "The lenses broke."


def test_damaged_index_is_an_error(cli, index_file, tmp_path):
    path = tmp_path / "damaged.index"
    path.write_bytes(index_file.read_bytes().replace(b"kettle", b"kittle", 1))
    cli("search", path, "zoom").assert_error("checksum")


def test_later_format_version_is_an_error(cli, index_file, monkeypatch):
    monkeypatch.setattr("wordkin.analysis.search.index_file.FORMAT_VERSION", 0)
    cli("search", index_file, "zoom").assert_error("Upgrade wordkin")
