"""Which existing files `plot`, `explore` and `report` overwrite."""

import pytest

UNRELATED_FILE_CONTENTS = {".pdf": b"%PDF-1.7 a thesis", ".html": b"<!doctype html><title>Home</title>"}


@pytest.mark.parametrize(
    ("command_line", "extension"),
    [("plot camera", ".pdf"), ("plot --loss", ".pdf"), ("explore", ".html"), ("report", ".html")],
)
def test_overwriting_unrelated_file_requires_force(command_line, extension, model_file, texts, cli, tmp_path):
    command, *extra_arguments = command_line.split()
    corpus_path = tmp_path / "text.txt"
    corpus_path.write_text("\n".join(texts[:100]))
    input_path = corpus_path if command == "report" else model_file
    output_path = tmp_path / f"output{extension}"
    output_path.write_bytes(UNRELATED_FILE_CONTENTS[extension])
    arguments = [command, input_path, *extra_arguments, "-o", output_path]

    cli(*arguments).assert_error("would be lost", "--force")
    assert output_path.read_bytes() == UNRELATED_FILE_CONTENTS[extension]
    assert cli(*arguments, "--force").exit_status == 0
    assert cli(*arguments).exit_status == 0  # the file is now the command's own output
