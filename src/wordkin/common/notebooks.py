"""HTML output for notebooks: tables of results, and progress bars that do not require ipywidgets."""

import contextvars
import html
import sys
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager

lazy from IPython.display import display

from wordkin.common.errors import escape_control_characters

type Cell = str | Sequence[str]  # one line of text, or several

MAX_TABLE_ROWS = 30  # a notebook file stores all of its output

_BAR_DELAY = 0.5  # seconds before a progress bar appears, so that fast operations show none
_REFRESH_INTERVAL = 0.25  # seconds
_MATHJAX_IGNORE_CLASSES = "tex2jax_ignore mathjax_ignore"  # MathJax would typeset the text between two "$" signs


def is_notebook() -> bool:
    """Return whether this process is a kernel of Jupyter, Colab or similar. IPython in a terminal has no kernel."""
    ipython = sys.modules.get("IPython")
    return ipython is not None and hasattr(ipython.get_ipython(), "kernel")


def _render_text(text: str) -> str:
    """Escape `text`, and isolate its direction, so that a right-to-left word does not reorder its surroundings."""
    return f"<bdi>{html.escape(escape_control_characters(text))}</bdi>"


def render_paragraph(text: str) -> str:
    return f'<p class="{_MATHJAX_IGNORE_CLASSES}">{_render_text(text)}</p>'


def _render_cell(tag: str, cell: Cell) -> str:
    lines = [cell] if isinstance(cell, str) else cell
    content = "<br>".join(map(_render_text, lines))
    return f'<{tag} style="text-align: left">{content}</{tag}>'


def _render_row(cell_tag: str, cells: Iterable[Cell]) -> str:
    content = "".join(_render_cell(cell_tag, cell) for cell in cells)
    return f"<tr>{content}</tr>"


def render_table(header: Sequence[str], rows: Iterable[Sequence[Cell]], omitted_count: int = 0) -> str:
    """Return an HTML table. If `omitted_count` is positive, a note below it says how many items are not shown."""
    head = _render_row("th", header)
    body = "".join(_render_row("td", row) for row in rows)
    note = render_paragraph(f"And {omitted_count:,} more.") if omitted_count > 0 else ""
    return f'<table class="{_MATHJAX_IGNORE_CLASSES}"><thead>{head}</thead><tbody>{body}</tbody></table>{note}'


class _ProgressBar:
    def __init__(self, title: str, total: float | None) -> None:
        self._title = title
        self._total = total
        self._completed = 0.0
        self.finished = threading.Event()

    def set_completed(self, completed: float) -> None:
        self._completed = completed

    def _render_mime_bundle(self) -> dict[str, str]:
        if self._total:
            fraction = self._completed / self._total
            element = f'<progress value="{fraction:.3f}"></progress> {fraction:.0%}'
        else:
            element = "<progress></progress>"  # browsers show an indeterminate bar
        return {"text/html": f"{_render_text(self._title)} {element}", "text/plain": self._title}

    def refresh_until_finished(self) -> None:
        if self.finished.wait(_BAR_DELAY):
            return
        handle = display(self._render_mime_bundle(), raw=True, display_id=True)
        while not self.finished.wait(_REFRESH_INTERVAL):
            handle.update(self._render_mime_bundle(), raw=True)
        handle.update({"text/html": "", "text/plain": ""}, raw=True)


@contextmanager
def show_progress_bar(title: str, total: float | None) -> Iterator[Callable[[float], None]]:
    """Show a progress bar below the running cell until the block exits. See `progress.show_progress`."""
    bar = _ProgressBar(title, total)
    cell_context = contextvars.copy_context()  # ipykernel uses context variables to route output to a cell
    thread = threading.Thread(target=bar.refresh_until_finished, daemon=True, context=cell_context)
    thread.start()
    try:
        yield bar.set_completed
    finally:
        bar.finished.set()
        thread.join()
