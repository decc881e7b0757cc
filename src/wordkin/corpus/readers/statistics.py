"""Counts of what one pass over a source has read and skipped."""

import itertools
from collections import defaultdict

from wordkin.common.errors import WordkinError, format_option, warn
from wordkin.common.options import CorpusConfig
from wordkin.common.progress import log_info

_MAX_FILES_PER_WARNING = 10


def _format_count(count: int, noun: str) -> str:
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"


class ReadStatistics:
    """The state that the readers of all formats share during one pass over a source.

    Attributes:
        config: The options that the source is read with.
        empty_count: Records that were skipped because they have no text.
        unmatched_count: Records that the `where` option excluded.
        malformed_count: Malformed records and undecodable words that `skip_broken` skipped.
        skipped_header_count: Title rows and extra header rows that were skipped.
        fields: Names of the columns that text was read from.
        inferred_sources: For each text column that was inferred in a directory, the first table that has it.
        record_numbers: Yields the next record's number. The numbers run through all files of the source.
        skipped_files: Names of the files and sheets that were skipped, by cause.
    """

    def __init__(self, config: CorpusConfig) -> None:
        self.config = config
        self.empty_count = 0
        self.unmatched_count = 0
        self.malformed_count = 0
        self.skipped_header_count = 0
        self.fields: list[str] = []
        self.inferred_sources: dict[str, str] = {}
        self.record_numbers = itertools.count()
        self.skipped_files: dict[str, list[str]] = defaultdict(list)
        self._first_malformed_message = ""
        self._logged_keys: set[str] = set()

    def log_once(self, key: str, message: str) -> None:
        """Log `message`, unless a message with the same `key` was already logged."""
        if key not in self._logged_keys:
            self._logged_keys.add(key)
            log_info(message)

    def skip_file(self, name: str, cause: str) -> None:
        """Record that a file of a directory, or a sheet of a workbook, is skipped.

        Args:
            name: The name of the file or sheet.
            cause: A phrase that completes "Skipped ...", such as "as not text".
        """
        self.skipped_files[cause].append(name)

    def handle_malformed(self, location: str, cause: str) -> None:
        """Count a malformed record or word if `skip_broken` is set.

        Raises:
            WordkinError: If `skip_broken` is not set.
        """
        if not self.config.skip_broken:
            raise WordkinError(f"{location}: {cause}. Fix it, or pass {format_option('skip_broken', True)}.")
        self.malformed_count += 1
        if not self._first_malformed_message:
            self._first_malformed_message = f"{location}: {cause}"

    def check_no_where(self, source_name: str) -> None:
        """Raise `WordkinError` if the `where` option is set. Call it for a source that has no columns."""
        if self.config.where:
            raise WordkinError(
                f"{source_name} is plain text, with no columns for {format_option('where')}. "
                "Pass a table or JSON records."
            )

    def log_summary(self) -> None:
        """Report everything that was skipped: as a warning if it may be a mistake, and otherwise in the log."""
        for cause, names in self.skipped_files.items():
            listed_names = "; ".join(names[:_MAX_FILES_PER_WARNING])
            unlisted_count = len(names) - _MAX_FILES_PER_WARNING
            suffix = f" and {unlisted_count:,} more" if unlisted_count > 0 else ""
            warn(f"Skipped {cause}: {listed_names}{suffix}.")
        if self.skipped_header_count:
            log_info(f"Skipped {_format_count(self.skipped_header_count, 'row')} of titles and extra headers.")
        if self.empty_count:
            warn(f"Skipped {_format_count(self.empty_count, 'record')} with no text.")
        if self.malformed_count:
            noun = "broken record or word" if self.malformed_count == 1 else "broken records or words"
            warn(f"Skipped {self.malformed_count:,} {noun}. The first is {self._first_malformed_message}.")
        if self.unmatched_count:
            log_info(f"{format_option('where')} excluded {_format_count(self.unmatched_count, 'record')}.")
