"""Rendering of the Jinja templates into self-contained HTML files, which work without a network."""

import base64
import hashlib
from pathlib import Path

import jinja2

from wordkin.common import files
from wordkin.common.errors import escape_control_characters
from wordkin.corpus.tokenization.redaction import redact_pii

_TEMPLATE_DIRECTORY = Path(__file__).parent / "templates"
# The scripts of the word map. They are concatenated in this order, and share one global scope.
_SCRIPT_NAMES = (
    "data.js",
    "search.js",
    "camera.js",
    "labels.js",
    "drawing.js",
    "panel.js",
    "history.js",
    "explorer.js",
    "controls.js",
)


def _read_asset(name: str) -> str:
    return (_TEMPLATE_DIRECTORY / name).read_text("utf-8")


def _create_environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_TEMPLATE_DIRECTORY),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False}
    environment.filters["escape_control_characters"] = escape_control_characters
    environment.filters["redact_pii"] = redact_pii
    environment.filters["format_count"] = "{:,}".format
    return environment


def render_page(template_name: str, **variables: object) -> str:
    """Render a template that extends page.html, with the style sheet and the script inlined.

    The `variables` are HTML-escaped. The page's Content Security Policy also blocks all network requests, and every
    script whose digest differs from that of the word map's.
    """
    script = "\n".join(map(_read_asset, _SCRIPT_NAMES))
    script_digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    template = _create_environment().get_template(template_name)
    return template.render(variables, script=script, script_digest=script_digest, style=_read_asset("style.css"))


def save_html(html: str, path: Path) -> None:
    """Write a rendered page atomically as UTF-8. Lone surrogates, which UTF-8 cannot encode, become "?"."""
    with files.write_atomically(path) as temp_path:
        temp_path.write_bytes(html.encode(errors="replace"))


def write_page(template_name: str, path: Path, **variables: object) -> None:
    """Render a template with `variables`, and save it to `path`."""
    save_html(render_page(template_name, **variables), path)
