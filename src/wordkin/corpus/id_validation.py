"""Detection of input that would silently degrade the vectors of ids: ungrouped logs, padding and float formatting."""

import re

import numpy as np

from wordkin.common.errors import WordkinError, format_option, format_value
from wordkin.corpus.encoded import EncodedText
from wordkin.corpus.readers.cells import is_date
from wordkin.corpus.readers.dates import detect_number_format
from wordkin.corpus.token_ids import BOUNDARY_ID

_SAMPLE_SIZE = 1 << 16  # ids
_MIN_PADDING_FRACTION = 0.05  # of all ids; less padding does little harm
_MIN_PADDED_SEQUENCES = 10  # fewer could be a coincidence
_MIN_LOG_ROWS = 3  # fewer could be a coincidence
_MAX_LOG_ROWS = 200  # sequences that are searched for a column of times
_MAX_LOG_COLUMNS = 50
_MIN_TIME_FRACTION = 0.9  # of a column; below 1 because of a header and missing values
_MAX_TIME_FRACTION = 0.1  # of a column that is plainly not times; long ids can resemble Unix times in every position
_INTEGER_AS_FLOAT = re.compile(r"-?\d+\.0")


def check_id_sequences(text: EncodedText, source_name: str, is_grouped: bool) -> None:
    """Raise `WordkinError` if `text` is an ungrouped log, is padded, or has both "1" and "1.0" for one id."""
    sample = text.ids.read(0, min(_SAMPLE_SIZE, len(text.ids)))
    if not is_grouped:
        _check_no_time_column(text, sample, source_name)
        _check_sequence_lengths(text, source_name)
        _check_no_padding(text, sample, source_name)
    _check_no_float_duplicates(text.words, source_name)


def _make_ungrouped_log_error(source_name: str, evidence: str) -> WordkinError:
    return WordkinError(
        f"{source_name} looks like a log with a row for each event: {evidence}. Name the column of ids with "
        f"{format_option('field')}, that of sessions or users with {format_option('group_by')}, and that of times with "
        f"{format_option('order_by')}. Without a header, the columns are named 1, 2 and so on."
    )


def _check_sequence_lengths(text: EncodedText, source_name: str) -> None:
    sequence_count = len(text.ids) - text.token_count  # a `BOUNDARY_ID` follows each sequence
    if text.token_count == sequence_count >= _MIN_LOG_ROWS:
        raise _make_ungrouped_log_error(source_name, "every sequence has only one id")


def _check_no_time_column(text: EncodedText, sample: np.ndarray, source_name: str) -> None:
    """Raise `WordkinError` if one position holds a time in nearly every sequence, and another position does not."""
    end_indices = np.flatnonzero(sample == BOUNDARY_ID)[:_MAX_LOG_ROWS]
    sequences = np.split(sample, end_indices + 1)[:-1]
    rows = [[text.words[word_id] for word_id in sequence[:-1][:_MAX_LOG_COLUMNS]] for sequence in sequences]
    if len(rows) < _MIN_LOG_ROWS:
        return
    has_equal_lengths = len(set(map(len, sequences))) == 1  # otherwise a long number is more likely a user's id

    def is_time(token: str) -> bool:
        return is_date(token) or (has_equal_lengths and detect_number_format([token]) is not None)

    columns = list(zip(*rows, strict=False))
    time_fractions = [np.mean([is_time(token) for token in column]) for column in columns]
    if time_fractions and max(time_fractions) >= _MIN_TIME_FRACTION and min(time_fractions) <= _MAX_TIME_FRACTION:
        index = int(np.argmax(time_fractions))
        example = format_value(columns[index][-1])
        raise _make_ungrouped_log_error(source_name, f"column {index + 1} has times such as {example}")


def _check_no_padding(text: EncodedText, sample: np.ndarray, source_name: str) -> None:
    padding_id = _detect_padding(sample)
    if padding_id is not None:
        raise WordkinError(
            f"{source_name}: {format_value(text.words[padding_id])} is repeated only at the ends of sequences, "
            "so it looks like padding. Remove it, or in an array replace it with -1."
        )


def _detect_padding(ids: np.ndarray) -> int | None:
    """Return the word id that is repeated at the starts or ends of sequences and never occurs between two others."""
    is_repeat = (ids[1:] == ids[:-1]) & (ids[1:] != BOUNDARY_ID)
    if not is_repeat.any():
        return None
    repeat_counts = np.bincount(ids[1:][is_repeat])
    candidate_id = int(repeat_counts.argmax())

    starts_run = np.diff(ids, prepend=BOUNDARY_ID) != 0
    run_ids = np.r_[BOUNDARY_ID, ids[starts_run], BOUNDARY_ID]
    candidate_runs = np.flatnonzero(run_ids == candidate_id)
    follows_word = run_ids[candidate_runs - 1] != BOUNDARY_ID
    precedes_word = run_ids[candidate_runs + 1] != BOUNDARY_ID
    if (follows_word & precedes_word).any():
        return None

    padded_sequence_count = np.count_nonzero(follows_word | precedes_word)
    min_repeat_count = max(_MIN_PADDING_FRACTION * len(ids), len(candidate_runs))
    is_padding = padded_sequence_count >= _MIN_PADDED_SEQUENCES and repeat_counts[candidate_id] >= min_repeat_count
    return candidate_id if is_padding else None


def _check_no_float_duplicates(words: list[str], source_name: str) -> None:
    dotted_words = [word for word in words if "." in word]
    if not dotted_words or not all(map(_INTEGER_AS_FLOAT.fullmatch, dotted_words)):
        return
    duplicates = set(words).intersection(word.removesuffix(".0") for word in dotted_words)
    if duplicates:
        example = min(duplicates)
        raise WordkinError(
            f"{source_name} has both {example} and {example}.0, because pandas writes integers as floats in a column "
            'with missing values. Save it again after .astype("Int64").'
        )
