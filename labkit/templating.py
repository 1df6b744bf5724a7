"""HTML pages from the templates folder. Every value is escaped, so a user's text stays text."""

import os
from functools import cache
from pathlib import Path

import jinja2

from labkit.errors import LabkitError
from labkit.files import write_atomically
from labkit.markdown import as_html


@cache
def _environment() -> jinja2.Environment:
    loader = jinja2.FileSystemLoader(Path(__file__).parent / "templates")
    environment = jinja2.Environment(
        loader=loader, autoescape=True, undefined=jinja2.StrictUndefined, auto_reload=False
    )
    environment.filters |= {"markdown": as_html, "points": "{:g}".format}
    return environment


def render(template: str, /, **values: object) -> str:
    return _environment().get_template(template).render(values)


def require_page_name(file: object, example: str) -> None:
    """The ending is insisted on, so that a slip cannot write a page over a table or a notebook."""
    if not isinstance(file, str | os.PathLike) or Path(file).suffix.lower() not in (".html", ".htm"):
        raise LabkitError(f'Give a file name that ends in .html, such as "{example}"; got {file!r}.')


def write_page(file: str | os.PathLike[str], template: str, /, **values: object) -> Path:
    require_page_name(file, template)
    return write_atomically(file, render(template, **values))
