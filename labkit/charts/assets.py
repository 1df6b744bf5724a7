"""The JavaScript and CSS. The scripts are joined end to end, so they need no build step."""

from pathlib import Path


def _read(*names: str) -> str:
    return "\n".join((Path(__file__).parent / "static" / name).read_text("utf-8") for name in names)


BOARD = _read("dom.js", "marks.js", "keys.js", "chart.js", "panels.js", "board.js")
WIDGET = BOARD + _read("shell.js", "widget.js")
STYLE = _read("board.css", "controls.css")
