"""No piece of an email address or a phone number reaches a page, a plot, a table or the terminal's findings."""

import json
import random
import re
from pathlib import Path
from typing import NamedTuple

import pytest

import wordkin
from tests.helpers import generate_topic_texts

# Each "#" is a random digit, and each "?" a random letter.
LAYOUTS = [
    "+91 9#### #####",
    "9#### #####",
    "(2##) 555-####",
    "2##.555.####",
    "+1 2## 555 ####",
    "020 7### ####",
    "+44 (0)20 7### ####",
    "030 / 2#### ###",
    "06 ## ## ## ##",
    "+7 (9##) ###-##-##",
    "(11) 9####-####",
    "13# #### ####",
    "090-####-####",
    "+234 80# ### ####",
    "9#########",
    "??????.??????@???????.example",
    "??????_?????@mail.???????.org",
    "?????? @ ??????? . com",
    "??????(at)???????(dot)org",
    "?????? at ??????? dot com",
]
FREQUENT_COUNT = 20  # occurrences; as many as make a word a finding
MIN_PIECE_LENGTH = 4  # a shorter number may also be a count or a coordinate
ORDINARY_NUMBERS = "1957 -- 1959"


class PlantedCorpus(NamedTuple):
    path: Path
    model_path: Path
    tokenizer: str
    pieces: set[str]

    def find_pieces(self, output):
        """Return the pieces that `output` contains, other than in Base64, an SVG path or a decimal."""
        output = re.sub(r'[\w+/]{60,}| d="[^"]*"|(?<![\d.])\d+\.\d+(?![\d.])', " ", output)
        return self.pieces.intersection(re.findall(r"[^\W_]+", output))


def generate_contact(layout, rng):
    alphabets = {"#": "123456789", "?": "bcdfgjkmqvwxz"}
    return "".join(rng.choice(alphabets.get(character, character)) for character in layout)


@pytest.fixture(scope="module", params=["words", "whitespace"])
def planted(request, tmp_path_factory):
    """Reviews in which each layout has one contact that occurs once, and one that occurs often in a single group."""
    rng = random.Random(0)
    texts = generate_topic_texts(600)
    pieces = set()
    for layout in LAYOUTS:
        for count in (1, FREQUENT_COUNT):
            contact = generate_contact(layout, rng)
            pieces.update(re.findall(rf"[^\W_]{{{MIN_PIECE_LENGTH},}}", contact))
            for index in rng.sample(range(0, len(texts), 6), count):  # the texts about cameras
                texts[index] += f" mobile {contact} camera"
    texts[1::6] = [f"{text} mobile from {ORDINARY_NUMBERS} on" for text in texts[1::6]]
    sellers = ["wzqvkb@xkcdjq.example", "qjvbzm@xkcdjq.example"]
    pieces = (pieces - {"mail", "example"}) | {"wzqvkb", "qjvbzm", "xkcdjq"}

    directory = tmp_path_factory.mktemp("contacts")
    path = directory / "reviews.jsonl"
    records = ({"text": text, "seller": sellers[index % 2]} for index, text in enumerate(texts))
    path.write_text("\n".join(map(json.dumps, records)))
    model_path = directory / "m.wordkin"
    wordkin.train(path, dim=16, threads=2, min_count=1, tokenizer=request.param, output=model_path)
    return PlantedCorpus(path, model_path, request.param, pieces)


def run_and_read_outputs(cli, arguments, output_paths):
    """Return what a command prints and writes."""
    result = cli(*arguments, *(item for path in output_paths for item in ("-o", path)), allow_warnings=True)
    assert result.exit_status == 0, result.stderr
    return "\n".join([result.stdout, result.stderr, *(path.read_text("utf-8") for path in output_paths)])


def test_search_for_pieces_finds_them_in_the_corpus(planted):
    assert len(planted.find_pieces(planted.path.read_text())) == len(planted.pieces)


@pytest.mark.parametrize("quote_options", [[], ["--no-quotes"]])
def test_report_has_no_pieces(cli, planted, tmp_path, quote_options):
    arguments = ["report", planted.path, "--tokenizer", planted.tokenizer, "--words", "mobile", *quote_options]
    output = run_and_read_outputs(cli, arguments, [tmp_path / "report.html"])
    assert planted.find_pieces(output) == set()


def test_map_has_no_pieces_but_has_ordinary_numbers(cli, planted, tmp_path):
    output = run_and_read_outputs(cli, ["explore", planted.model_path], [tmp_path / "map.html"])
    assert planted.find_pieces(output) == set()
    assert '"1957"' in output


def test_neighbor_plot_has_no_pieces(cli, planted, tmp_path):
    output = run_and_read_outputs(cli, ["plot", planted.model_path, "mobile"], [tmp_path / "plot.svg"])
    assert planted.find_pieces(output) == set()


@pytest.mark.parametrize("quote_options", [[], ["--no-quotes"]])
def test_contrast_has_no_pieces(cli, planted, tmp_path, quote_options):
    arguments = ["contrast", planted.path, "--by", "seller", "--tokenizer", planted.tokenizer, "--words", "mobile"]
    output_paths = [tmp_path / f"contrast.{suffix}" for suffix in ("html", "csv", "svg")]
    output = run_and_read_outputs(cli, arguments + quote_options, output_paths)
    assert planted.find_pieces(output) == set()
    assert "[e-mail hidden] (2)" in output


def test_axis_has_no_pieces(cli, planted, tmp_path):
    arguments = ["axis", planted.path, "--tokenizer", planted.tokenizer, "--resamples", 20, "--words", "mobile"]
    arguments += ["--poles", "camera:battery,lens:charger"]
    output = run_and_read_outputs(cli, arguments, [tmp_path / "axis.csv", tmp_path / "axis.svg"])
    assert planted.find_pieces(output) == set()


def test_themes_have_no_pieces(cli, planted):
    output = run_and_read_outputs(cli, ["themes", planted.model_path, planted.path, "--k", 8], [])
    assert planted.find_pieces(output) == set()
