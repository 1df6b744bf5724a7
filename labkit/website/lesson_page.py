"""One notebook as a page, and the files of recorded frames that go with it."""

import base64
import hashlib
import json
import mimetypes
import os
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote, urlsplit

from bs4 import BeautifulSoup
from markupsafe import Markup, escape

from labkit.asking.widgets import Card
from labkit.errors import LabkitError
from labkit.ipynb import clear_outputs
from labkit.markdown import notebook_html
from labkit.pages.live import PAGE_ASSETS, packed_view
from labkit.pages.recording import Recording
from labkit.pages.replies import recorded_question
from labkit.questions.banks import Asked
from labkit.questions.cards import review_card
from labkit.templating import render
from labkit.website.running import Output, ShownView, run_cells


@dataclass
class Lesson:
    """What one notebook gives the site."""

    title: str
    files: dict[str, bytes]


@dataclass
class _Plan:
    """What the questions need of one view."""

    shown: ShownView
    instructions: list[list[str]] = field(default_factory=list)
    goals: list[Asked] = field(default_factory=list)


def read_notebook(path: Path) -> dict[str, Any]:
    try:
        notebook: dict[str, Any] = json.loads(path.read_bytes())
        for cell in notebook["cells"]:
            cell["source"] = "".join(cell["source"])
        clear_outputs(notebook)
    except (ValueError, TypeError, LookupError, RecursionError):
        raise LabkitError(f"{path} is not a notebook, or has been cut short.") from None
    return notebook


def build_lesson(path: Path, pages: set[str]) -> Lesson:
    """It runs the notebook, and so needs a process of its own. `pages` names the site's other notebooks."""
    notebook = read_notebook(path)
    os.chdir(path.parent)
    page = _Page(path, pages)
    for cell, outputs in zip(notebook["cells"], run_cells(notebook["cells"], path.name), strict=True):
        page.add(cell, outputs)
    views = [packed_view(_recorded(plan, path), plan.goals) for plan in page.plans]
    # A browser must never mix one build's page with another's frames.
    digest = hashlib.sha256("".join(view["edition"] for view, _ in views).encode()).hexdigest()[:12]
    folder, copy = f"frames/{digest}", "" if page.needs_other_files else f"notebooks/{path.name}"
    files = {copy: json.dumps(notebook, indent=1).encode()} if copy else {}
    for number, (view, chunks) in enumerate(views):
        view["chunks"] = chunks[:1]
        for place, chunk in enumerate(chunks[1:], 1):
            files[f"{folder}/{number}-{place}.js"] = f'labkitChunk({number},{place},"{chunk}")'.encode()
    data = {"views": [view for view, _ in views], "cards": page.cards, "notebook": quote(copy), "folder": folder}
    title = page.title or path.stem
    html = render("lesson.html", title=title, blocks=page.blocks, page=data, **PAGE_ASSETS)
    return Lesson(title, files | {f"{path.stem}.html": html.encode("utf-8", "replace")})


def _recorded(plan: _Plan, path: Path) -> Recording:
    try:
        recording = Recording(plan.shown.screen, plan.instructions)
    except LabkitError as error:
        raise LabkitError(f"In {path.name}, a question's clicks cannot be followed. {error}") from None
    for goal in plan.goals:
        if not any(goal.judge(each.screen).right for each in recording.screens):
            raise LabkitError(
                f"In {path.name}, no screen meets the goal {goal.question.name}. Check its solution, and give its "
                f"clicks. At the start, a student would be told: {goal.judge(plan.shown.screen).hint}"
            )
    return recording


class _Page:
    def __init__(self, path: Path, pages: set[str]) -> None:
        self._path, self._pages, self.title = path, pages, ""
        self.blocks: list[Markup] = []
        self.plans: list[_Plan] = []
        self.cards: list[dict[str, Any]] = []
        self._code = ""  # of the cells so far

    @property
    def needs_other_files(self) -> bool:
        """Then a copy of the notebook alone would not run. Those files are not ours to publish."""
        beside = (each.stem if each.suffix == ".toml" else each.name for each in self._path.parent.iterdir())
        return any(re.search(rf"[\"'](\./)?{re.escape(name)}[\"'./]", self._code) for name in beside)

    def add(self, cell: dict[str, Any], outputs: list[Output]) -> None:
        if cell["cell_type"] == "markdown":
            self.blocks.append(self._prose(cell))
        elif cell["cell_type"] == "code":
            self._code += f"{cell['source']}\n"
            is_question = outputs and all(isinstance(each, Card) for each in outputs)
            if cell["source"].strip() and not is_question:
                self.blocks.append(
                    Markup('<pre class="code" tabindex="0"><code>{}</code></pre>').format(cell["source"])
                )
            self.blocks += map(self._output, outputs)

    def _output(self, output: Output) -> Markup:
        if isinstance(output, ShownView):
            self.plans.append(_Plan(output))
            return Markup('<div class="labkit jupyter-widgets" data-view="{}"></div>').format(len(self.plans) - 1)
        if isinstance(output, Card):
            self.cards.append(self._card(output))
            return Markup('<div data-card="{}"></div>').format(len(self.cards) - 1)
        if "application/vnd.jupyter.widget-view+json" in output:
            return Markup('<p class="aside">This widget works only in the notebook.</p>')
        for kind in ("image/png", "image/jpeg", "image/svg+xml"):
            if picture := output.get(kind):
                content = picture.encode() if kind == "image/svg+xml" else picture
                text = content if isinstance(content, str) else base64.b64encode(content).decode()
                return Markup('<img src="data:{};base64,{}" alt="{}">').format(kind, text, output.get("text/plain", ""))
        if html := output.get("text/html") or notebook_html(
            output.get("text/markdown") or output.get("text/latex", "")
        ):
            return Markup('<div class="output" tabindex="0">{}</div>').format(Markup(html))
        return Markup('<pre class="output" tabindex="0">{}</pre>').format(output.get("text/plain", ""))

    def _card(self, card: Card) -> dict[str, Any]:
        shared = {"shows": card.shows, "lesson": card.bank.name}
        if (asked := card.asked) is None:
            return shared | review_card(card.bank)
        uses, place = asked.settings.uses, None
        if card.shows == "question":
            places = [place for place, plan in enumerate(self.plans) if not uses or uses in plan.shown.names]
            place = places[-1] if places else None
            if uses and not re.search(rf"\b{re.escape(uses)}\b", f"{self._code} {asked.question.prompt}"):
                raise LabkitError(
                    f"In {self._path.name}, {asked.question.name} uses {uses}, which no cell above it names."
                )
        if place is not None:
            self.plans[place].instructions.append(asked.settings.clicks)
            self.plans[place].goals += [asked] if asked.is_goal and not asked.settings.needs_code else []
        return shared | recorded_question(asked, place is not None) | {"view": place}

    def _prose(self, cell: dict[str, Any]) -> Markup:
        soup = BeautifulSoup(notebook_html(cell["source"]), "html.parser")
        if not self.title and soup.h1:
            self.title = soup.h1.get_text()
        for link in soup.select("a[href]"):
            if (found := re.fullmatch(r"([^/]+)\.ipynb(#.*)?", str(link["href"]))) and unquote(found[1]) in self._pages:
                link["href"] = f"{found[1]}.html"
            elif found:  # that notebook is not in this site
                link.unwrap()
        for image in soup.select("img[src]"):
            if inside := self._picture(str(image["src"]), cell.get("attachments", {})):
                image["src"] = inside
            else:  # showing it would take an outside request
                words = escape(image.get("alt") or "A picture")
                image.replace_with(
                    BeautifulSoup(Markup('<a href="{}">{}</a>').format(image["src"], words), "html.parser")
                )
        for wide in soup.select("table, math[display=block]"):
            wide.wrap(soup.new_tag("div", attrs={"class": "wide", "tabindex": "0"}))
        return Markup(soup.decode())

    def _picture(self, address: str, attachments: dict[str, dict[str, Any]]) -> str:
        """As a data address, if the notebook holds it or has it beside it."""
        if address.startswith("data:"):
            return address
        for kind, text in attachments.get(unquote(address.removeprefix("attachment:")), {}).items():
            return f"data:{kind};base64,{''.join(text)}"
        file, kind_of_file = self._path.parent / unquote(address), mimetypes.guess_type(address)[0] or ""
        if not urlsplit(address).netloc and kind_of_file.startswith("image/") and file.is_file():
            return f"data:{kind_of_file};base64,{base64.b64encode(file.read_bytes()).decode()}"
        return ""
