"""HTML pages from the templates folder. Every value is escaped, so a user's text stays text."""

from functools import cache, lru_cache
from pathlib import Path

import jinja2
from markupsafe import Markup


@lru_cache(maxsize=256)
def _markdown(text: str) -> Markup:
    import mistune  # only homework needs it

    return Markup(mistune.markdown(text, escape=True))


@cache
def _environment() -> jinja2.Environment:
    loader = jinja2.FileSystemLoader(Path(__file__).parent / "templates")
    environment = jinja2.Environment(
        loader=loader, autoescape=True, undefined=jinja2.StrictUndefined, auto_reload=False
    )
    environment.filters |= {"markdown": _markdown, "points": "{:g}".format}
    return environment


def render(template: str, /, **values: object) -> str:
    return _environment().get_template(template).render(values)
