"""Markdown as HTML. Its mathematics becomes MathML, which a browser draws with no script and no network."""

from collections.abc import Callable
from functools import cache, lru_cache
from html import escape, unescape
from typing import Any
from xml.etree.ElementTree import tostring

from markupsafe import Markup


@lru_cache(maxsize=1024)
def as_html(text: str) -> Markup:
    """Any HTML in the text is shown as text."""
    return Markup(_converter(True)(text))


def notebook_html(text: str) -> Markup:
    """For a notebook whose author is publishing it. As in Jupyter, its HTML stays HTML."""
    return Markup(_converter(False)(text))


def as_inline_html(text: str) -> Markup:
    """One line, for a place where a paragraph cannot stand. A choice such as "1." must not become a list."""
    html = as_html(f"\u2060{text}").strip()
    return Markup(html.removeprefix("<p>\u2060").removesuffix("</p>"))


@cache
def _converter(escapes: bool) -> Callable[[str], Any]:
    import mistune  # slow to import, and few pages need it

    renderer = mistune.HTMLRenderer(escape=escapes)
    converter = mistune.create_markdown(renderer=renderer, plugins=["math", "table", "strikethrough"])
    renderer.register("inline_math", lambda _, latex: _mathml(latex, "inline"))
    renderer.register("block_math", lambda _, latex: _mathml(latex, "block"))
    return converter


def _mathml(latex: str, display: str) -> str:
    from latex2mathml.converter import convert_to_element

    try:
        math = convert_to_element(latex, display=display)
    except Exception:  # its errors have no common root
        return f"<code>{escape(latex)}</code>"
    # The library's own writer would turn \text{<b>} into a tag.
    for element in math.iter():
        element.text = element.text and unescape(element.text)
        element.attrib.pop("href", None)
    return tostring(math, "unicode", short_empty_elements=False)
