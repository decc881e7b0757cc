"""Mailboxes, Maildir directories and single messages."""

import mailbox
from email.message import EmailMessage

import pytest

from tests.sample_corpus import LINES, read_texts, write_file

REPLY = "The lid is loose"


def build_message(body, sender="ann@example.org", **content_options):
    message = EmailMessage()
    message["From"] = sender
    message["Subject"] = "Question about the café order"
    message["Date"] = "Mon, 03 Mar 2025 10:00:00 +0100"
    message.set_content(body, **content_options)
    return message


@pytest.mark.parametrize("mailbox_class", [mailbox.mbox, mailbox.Maildir])
def test_mailbox_yields_bodies_without_attachments(mailbox_class, tmp_path):
    box = mailbox_class(tmp_path / "inbox")
    texts = [*LINES, "Fine.\n\nFrom now on it leaks"]
    for index, text in enumerate(texts):
        message = build_message(text, charset=["utf-8", "cp1252"][index % 2], cte=["base64", "8bit", "8bit"][index % 3])
        message.add_alternative(f"<p>{text}</p>", subtype="html")
        message.add_attachment("some attached words", filename="notes.txt")
        box.add(message)
    box.close()
    assert sorted(read_texts(tmp_path / "inbox")) == sorted(texts)


@pytest.mark.parametrize(
    ("body", "subtype"),
    [
        (f"{REPLY}\n\nOn 3 March 2025, Bo <bo@example.org> wrote:\n> How is it?\n>\n> Bo\n", "plain"),
        (f"{REPLY}\n\nOn Mon, 3 Mar 2025 at 10:00, Bo <\nbo@example.org> wrote:\n\n> How is it?\n", "plain"),
        (f"Am 03.03.2025 schrieb Bo:\n> Wie ist es?\n\n{REPLY}\n-- \nAnn, Sales\n", "plain"),
        (f"{REPLY}\n\n-----Original Message-----\nFrom: Bo\n\nHow is it?\n", "plain"),
        (f"{REPLY}\n\nFrom: Bo\nSent: Monday\nTo: Ann\n\nHow is it?\n", "plain"),
        (f"<p>{REPLY}</p><div>On Monday bo@example.org wrote:</div><blockquote>How is it?</blockquote>", "html"),
    ],
    ids=["quote", "wrapped-attribution", "signature", "original-message", "outlook", "html"],
)
def test_quoted_messages_are_removed(body, subtype, tmp_path):
    path = write_file(tmp_path / "a.eml", build_message(body, subtype=subtype).as_bytes())
    assert read_texts(path) == [REPLY]


def test_headers_are_columns(tmp_path):
    write_file(tmp_path / "1", build_message(LINES[0]).as_bytes())
    write_file(tmp_path / "2", build_message(LINES[1], sender="bo@example.org").as_bytes())
    assert read_texts(tmp_path, where=("from=bo@example.org", "date=2025-03-03")) == [LINES[1]]
    assert read_texts(tmp_path / "1", field=("subject",)) == ["Question about the café order"]


@pytest.mark.parametrize(
    "lines",
    [
        ["From the start it leaked", "From: the lid", "To: the floor"],
        ["From Monday 3 March 10:00 2025 it leaked", "Then it broke"],
        ["From: the kitchen", "Subject: the kettle", "", "It leaks"],
        ["Pros: boils fast", "Cons: write to bo@example.org", "", "It leaks"],
    ],
)
def test_prose_that_resembles_mail_is_plain_text(lines, tmp_path):
    assert read_texts(write_file(tmp_path / "a.txt", "\n".join(lines))) == list(filter(None, lines))
