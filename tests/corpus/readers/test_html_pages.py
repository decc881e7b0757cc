import pytest

from tests.corpus.helpers import read_tokens


def read_page(tmp_path, body, **options):
    path = tmp_path / "page.html"
    path.write_text(f"<!doctype html><html><body>{body}</body></html>")
    return " ".join(read_tokens(path, **options))


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("<p>one</p><div hidden><p>two<br></p>three</div><p>four</p>", "one | four |"),
        ('one <span style="color: red; DISPLAY: none">two</span> three', "one three |"),
        ("<dialog>one</dialog><dialog open>two</dialog>", "two |"),
        ('<p aria-hidden="true" class="hidden">one</p><p hidden="until-found">two</p>', "one | two |"),
        ("<figure>one</figure><fieldset>two</fieldset><ul>three</ul>", "one | two | three |"),
        ("<x-card>one</x-card><x-card>two</x-card> <b>th</b>r<wbr>ee", "one two three |"),
    ],
)
def test_page_yields_visible_text(tmp_path, body, expected):
    assert read_page(tmp_path, body) == expected


@pytest.mark.parametrize("boundary", ["document", "sentence", "paragraph", "file"])
def test_decoded_text_is_not_parsed_as_markup(tmp_path, boundary):
    body = "<p>open &lt;script&gt;</p><p>middle &lt;!-- note --&gt;</p><p>close &lt;/script&gt;</p>"
    words = read_page(tmp_path, body, boundary=boundary).replace("|", "").split()
    assert words == ["open", "script", "middle", "note", "close", "script"]
