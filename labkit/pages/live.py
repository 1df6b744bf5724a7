"""Pages with live views: one view as a single file, and what the web edition's pages share with it."""

import hashlib
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from labkit.pages.frames import GRAIN
from labkit.pages.recording import Recording
from labkit.questions.banks import Asked
from labkit.questions.cards import attempt_card
from labkit.scene import assets
from labkit.templating import require_page_name, write_page
from labkit.views.screen import Screen

PAGE_ASSETS = {"script": assets.PAGE, "style": assets.PAGE_STYLE}


def packed_view(recording: Recording, goals: Sequence[Asked] = ()) -> tuple[dict[str, Any], list[str]]:
    """What a page must know of a view before it loads anything, and the chunks. Each goal is judged on every screen."""
    verdicts: list[dict[str, Any]] = []
    for frame, recorded in zip(recording.frames.frames, recording.screens, strict=True):
        frame["leadsTo"], frame["goals"] = recorded.leads_to, {}
        for goal in goals:
            if (verdict := attempt_card(goal.judge(recorded.screen))) not in verdicts:
                verdicts.append(verdict)
            frame["goals"][f"{goal.bank.name}.{goal.question.name}"] = verdicts.index(verdict)
    index, chunks = recording.frames.chunks()
    edition = hashlib.sha256("".join(chunks).encode()).hexdigest()[:16]  # a frame's number means nothing in another
    return {"index": index, "grain": GRAIN, "verdicts": verdicts, "edition": edition}, chunks


def write_view_page(screen: Screen, file: str | os.PathLike[str], title: str, subtitle: str = "") -> Path:
    require_page_name(file, "view.html")
    view, chunks = packed_view(Recording(screen))
    page = {"views": [view | {"chunks": chunks}], "cards": [], "notebook": "", "folder": ""}
    return write_page(file, "view.html", title=title, subtitle=subtitle, page=page, **PAGE_ASSETS)
