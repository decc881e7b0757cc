"""The commands that query a model: `similar`, `analogy` and `predict`."""

import dataclasses
from typing import Annotated, Any

from cyclopts import Parameter

import wordkin
from wordkin.cli.app import DEFAULT_LOAD_OPTIONS, JsonFlag, LoadOptions, ModelPath, TopN, app
from wordkin.cli.printing import print_heading, print_json, print_ranking, print_rankings, print_table, ranking_to_json
from wordkin.common.errors import escape_control_characters, format_list, warn
from wordkin.embeddings.neighbor_lists import NeighborList

_MAX_PRINTED_SPELLINGS = 5  # fit on one line


@app.command
def similar(
    model: ModelPath,
    words: Annotated[list[str], Parameter(help="Each word gets its own list.")],
    /,
    *,
    topn: TopN = 10,
    min_count: Annotated[int | None, Parameter(help="Exclude words that occur fewer times than this.")] = None,
    plain: Annotated[bool, Parameter(help="Rank every word by its cosine alone, and merge no forms.")] = False,
    distinct: Annotated[bool, Parameter(help="Merge the forms of a word into one entry. This is the default.")] = True,
    as_json: JsonFlag = False,
    load_options: LoadOptions = DEFAULT_LOAD_OPTIONS,
) -> None:
    """List the nearest distinct words, with their cosine similarity and their counts."""
    plain = plain or not distinct
    neighbor_lists = load_options.load_model(model).similar(words, topn, min_count=min_count, plain=plain)
    if as_json:
        results = [_neighbor_list_to_json(neighbor_list, plain) for neighbor_list in neighbor_lists]
        print_json(results[0] if len(words) == 1 else dict(zip(words, results, strict=True)))
    elif len(words) == 1:
        _print_neighbor_list(neighbor_lists[0], indent="")
    else:
        for index, (word, neighbor_list) in enumerate(zip(words, neighbor_lists, strict=True)):
            print_heading(word, is_first=index == 0)
            _print_neighbor_list(neighbor_list, indent="  ")


def _mark_guessed(entries: list[dict[str, Any]], guessed: bool) -> list[dict[str, Any]]:
    return [entry | {"guessed": True} for entry in entries] if guessed else entries


def _neighbor_list_to_json(neighbor_list: NeighborList, plain: bool) -> list[dict[str, Any]]:
    entries = list(map(dataclasses.asdict, neighbor_list.entries))
    if plain:
        for entry in entries:
            del entry["spellings"]
    return _mark_guessed(entries, neighbor_list.guessed)


def _format_spellings(spellings: list[str]) -> str:
    ellipsis = ", ..." if len(spellings) > _MAX_PRINTED_SPELLINGS else ""
    return ", ".join(spellings[:_MAX_PRINTED_SPELLINGS]) + ellipsis


def _print_neighbor_list(neighbor_list: NeighborList, indent: str) -> None:
    rows = []
    for entry in neighbor_list.entries:
        count = "" if entry.count is None else f"{entry.count:,}x"
        rows.append((entry.word, f"{entry.score:.3f}", count))
    print_table(rows, indent, [_format_spellings(entry.spellings) for entry in neighbor_list.entries])
    if neighbor_list.spellings:
        spellings = escape_control_characters(_format_spellings(neighbor_list.spellings))
        print(f"{indent}Its own forms and spellings: {spellings}")


@app.command
def analogy(
    model: ModelPath,
    a: str,
    b: str,
    c: str,
    /,
    *,
    topn: TopN = 10,
    as_json: JsonFlag = False,
    load_options: LoadOptions = DEFAULT_LOAD_OPTIONS,
) -> None:
    """A is to B as C is to what? For example: man king woman."""
    loaded_model = load_options.load_model(model)
    ranking = loaded_model.analogy(a, b, c, topn)
    if as_json:
        print_json(_mark_guessed(ranking_to_json(ranking), any(map(loaded_model.is_guessed, (a, b, c)))))
    else:
        print_ranking(ranking)


def _parse_ids(arguments: list[str], model: wordkin.Model) -> list[str]:
    """Split the arguments into ids. An argument is one id that contains spaces, or several ids."""
    ids = [token for argument in arguments for token in model.query_tokenizer.tokenize(argument)]
    if unknown_ids := [token for token in ids if token not in model and token.strip("_")]:
        warn(f"Skipped {format_list(unknown_ids)}, which the model lacks.")
    return ids


@app.command
def predict(
    model: ModelPath,
    text: Annotated[list[str], Parameter(help='A text with a gap, "the zoom ___ is sharp", or the ids so far.')],
    /,
    *,
    topn: TopN = 10,
    as_json: JsonFlag = False,
) -> None:
    """List the most probable words for a gap, or the most probable next ids, with their probabilities."""
    loaded_model = DEFAULT_LOAD_OPTIONS.load_model(model)
    is_id_model = loaded_model.tokenizer.kind == "ids"
    query = [_parse_ids(text, loaded_model)] if is_id_model else " ".join(text)
    result: Any = loaded_model.predict(query, topn)
    rankings = result if isinstance(result[0], list) else [result]
    if len(rankings) > 1:
        print_rankings({f"gap {number}": ranking for number, ranking in enumerate(rankings, 1)}, as_json)
    else:
        print_ranking(rankings[0], as_json)
