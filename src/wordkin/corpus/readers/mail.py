"""Reading mailboxes and single messages as records, whose text is what the sender wrote."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import IO
lazy import email
lazy import email.policy
lazy import email.utils
lazy from email.errors import MessageError
lazy from email.message import MIMEPart

from wordkin.common import limits
from wordkin.common.errors import WordkinError
from wordkin.corpus.readers.decoding import detect_encoding
from wordkin.corpus.readers.html_pages import extract_visible_text
from wordkin.corpus.readers.records import Cells, MalformedRecord, Record, SourceLocation

_MBOX_SEPARATOR = re.compile(rb"From \S[^\n]{0,200} \w{3} \w{3} [ \d]?\d \d\d:\d\d[^\n]{0,40}\d{4}[^\n]{0,40}\n")
_HEADER_BLOCK = re.compile(rb"(?:[A-Za-z][\w.-]*+:[^\n]*+\n(?:[ \t][^\n]*+\n)*+){2,}+(?:\r?\n|[^\n]*\Z)")
_SENDER_HEADER = re.compile(rb"^From:(?:.|\n[ \t])*?(?:@| at )", re.I | re.M)
_SECOND_HEADER = re.compile(rb"^(?:Subject|Message-ID|MIME-Version|Date):", re.I | re.M)
_BYTE_ORDER_MARK = b"\xef\xbb\xbf"

_ESCAPED_FROM = re.compile(rb"^>(?=>*From )", re.M)
_HTML_QUOTE = re.compile(r"<(/?)blockquote\b", re.I)
# Lines that start with ">", with the attribution above them, which has a date or an address and may wrap once.
_QUOTE = re.compile(r"^(?:(?>On .*\d.*\n)(?=.*wrote:$))?(?:(?=.*(?:[\d@]|wrote|writes)).*:[ \t]*\n+)?(?:>.*\n?)+", re.M)
_TRAILING_ATTRIBUTION = re.compile(r"^(?=.*@).*:\s*\Z", re.M)  # what remains of a quote in HTML
# Outlook appends the earlier messages unquoted, below a rule or a block of headers with an address.
_EARLIER_MESSAGES = re.compile(
    r"^(?:-{2,} ?(?:Original|Forwarded) (?:Message|by)|(?:From|Von|De|Van|Da) ?: .*\n+(?:Sent|Gesendet|Envoyé|"
    r"Enviado(?: el)?|Verzonden|Inviato) ?: )",
    re.I | re.M,
)
_SIGNATURE = re.compile(r"^-- \n(?:.*\n){0,10}.*\Z", re.M)


def is_mail(head: bytes, suffix: str) -> bool:
    """Return whether a file starts with the headers of a message, after an mbox separator if there is one."""
    head = head.removeprefix(_BYTE_ORDER_MARK).lstrip(b"\r\n")
    separator = _MBOX_SEPARATOR.match(head)
    headers = _HEADER_BLOCK.match(head, separator.end() if separator else 0)
    if not headers:
        return False
    if separator or suffix == ".eml":
        return True
    return bool(_SENDER_HEADER.search(headers[0]) and _SECOND_HEADER.search(headers[0]))


def _iter_messages(file: IO[bytes], location: SourceLocation) -> Iterator[tuple[int, bytes]]:
    """Yield each message with its first line's number. Unlike `mailbox`, this streams, and splits at no prose."""
    message = bytearray()
    first_line_number = 1
    lines = iter(lambda: file.readline(limits.MAX_RECORD_LENGTH + 1), b"")
    for line_number, line in enumerate(lines, 1):
        if line_number == 1:
            line = line.removeprefix(_BYTE_ORDER_MARK)
        if line.startswith(b"From ") and _MBOX_SEPARATOR.match(line):
            if message.strip():
                yield first_line_number, bytes(message)
            message.clear()
            first_line_number = line_number
        elif len(message) <= limits.MAX_RECORD_LENGTH:  # the body precedes the attachments that exceed this
            message += _ESCAPED_FROM.sub(b"", line) if line.startswith(b">") else line
    yield first_line_number, bytes(message)


def _decode_body(part: MIMEPart, name: str) -> str:
    payload = part.get_payload(decode=True)
    assert isinstance(payload, bytes)
    try:
        text = payload.decode(part.get_content_charset("ascii"))
    except LookupError, UnicodeError:  # the declared encoding is missing or wrong
        text = payload.decode(detect_encoding(payload, name), "surrogateescape")
    if part.get_content_subtype() == "html":
        without_quotes = _HTML_QUOTE.sub(r"<\1template", text)  # a template is never displayed
        return _TRAILING_ATTRIBUTION.sub("", extract_visible_text([without_quotes or " "], name))
    return text.replace("\r\n", "\n")


def _remove_quotes(body: str) -> str:
    """Return `body` without the messages that it quotes, and without its signature."""
    text = _EARLIER_MESSAGES.split(body, maxsplit=1)[0]
    text = _QUOTE.sub("", text)
    return _SIGNATURE.sub("", text.strip()).strip()


def _parse_message(data: bytes) -> Cells:
    message = email.message_from_bytes(data.lstrip(), policy=email.policy.default)
    body = message.get_body(("plain", "html"))
    cells = dict.fromkeys(("from", "to", "subject", "date"), "")
    for header in ("from", "to", "subject"):
        with suppress(MessageError, LookupError, ValueError, AttributeError):  # the parser fails on some addresses
            cells[header] = str(message.get(header, ""))
    with suppress(ValueError, OverflowError):
        cells["date"] = email.utils.parsedate_to_datetime(str(message["date"])).isoformat(" ")
    cells["text"] = "" if body is None else _remove_quotes(_decode_body(body, "its body"))
    return cells


def iter_mail_records(file: IO[bytes], location: SourceLocation) -> Iterable[Record]:
    """Yield a record with the columns "from", "to", "subject", "date" and "text" for each message."""
    for line_number, data in _iter_messages(file, location):
        try:
            yield Record(location, line_number, _parse_message(data))
        except (WordkinError, MessageError, LookupError, RecursionError) as error:
            cause = str(error).partition(". ")[0]
            yield Record(location, line_number, MalformedRecord(f"the message is not readable ({cause})"))
