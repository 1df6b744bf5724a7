"""The JavaScript and CSS. A page gets the modules joined end to end, so they need no build step."""

import re
from pathlib import Path


def _read(*names: str) -> str:
    return "\n".join((Path(__file__).parent / "static" / name).read_text("utf-8") for name in names)


def _script(*modules: str) -> str:
    """Each module comes after those that it imports. Their top-level names must all differ."""
    return re.sub(r"^(import [^;]*;|export (?!default))", "", _read(*(f"{name}.js" for name in modules)), flags=re.M)


_BOARD = _script("dom", "marks", "input", "lettering", "chart", "panels", "board")
WIDGET = _BOARD + _script("presenting", "shell", "notebook", "ahead", "widget")
UPLOAD = _script("dom", "upload")
QUESTION = _script("dom", "notebook", "question", "question_widget")
PAGE = _BOARD + _script(
    "presenting", "shell", "question", "recorded", "page_controls", "page_view", "page_questions", "page"
)
STYLE = _read("colours.css", "board.css", "controls.css")
QUESTION_STYLE = _read("colours.css", "question.css")
PAGE_STYLE = STYLE + _read("question.css", "page.css")
