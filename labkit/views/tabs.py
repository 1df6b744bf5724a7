"""Six views of one Analysis as one view, with a tab for each."""

from dataclasses import dataclass, replace
from typing import Any, Self

from labkit.analysis.session import Settings
from labkit.analysis.snapshot import Snapshot
from labkit.scene.controls import Control, Menu, Pages
from labkit.scene.panels import Scene, Table
from labkit.views.analysis_screen import AnalysisScreen
from labkit.views.builder import BuilderScreen
from labkit.views.influence.screen import InfluenceScreen
from labkit.views.partial import PartialScreen
from labkit.views.scatter import ScatterScreen
from labkit.views.stepper.screen import StepperScreen
from labkit.views.subsets.screen import SubsetScreen

TABS = {
    kind.title: kind
    for kind in (ScatterScreen, BuilderScreen, StepperScreen, SubsetScreen, InfluenceScreen, PartialScreen)
}


@dataclass(frozen=True, kw_only=True)
class TabsScreen(AnalysisScreen):
    """Its `page` is the open tab. Everything else is asked of the screen in that tab."""

    parts: tuple[AnalysisScreen, ...] = ()

    title = "Explore"

    def __post_init__(self) -> None:
        super().__post_init__()
        if not self.parts:
            object.__setattr__(self, "parts", tuple(kind(analysis=self.analysis) for kind in TABS.values()))

    def pages(self) -> tuple[str, ...]:
        return tuple(TABS)

    @property
    def open(self) -> AnalysisScreen:
        return self.parts[self.pages().index(self.page)]

    def top_controls(self) -> list[Control]:
        return [Pages("tab", "View", self.page, self.pages())]

    def controls(self) -> list[list[Control]]:
        first, *others = self.open.controls()
        pages = self.open.pages()
        return [[Menu("page", "Page", self.open.page, pages, shown=len(pages) > 1), *first], *others]

    def acted_on(self, name: str, value: Any) -> Self:
        if name == "tab":
            return replace(self, page=value)
        new = self.open.acted_on(name, value)
        if name == "clicker" and new == self.open:  # a clicker goes on into the next tab
            return self.turned(value)
        others = self if new.analysis == self.analysis else self.with_analysis(new.analysis)
        parts = tuple(new.saying("") if each.title == self.page else each for each in others.parts)
        return replace(others, parts=parts, said=new.said)

    def with_analysis(self, analysis: Snapshot) -> Self:
        return replace(self, analysis=analysis, parts=tuple(each.with_analysis(analysis) for each in self.parts))

    def settings(self) -> Settings:
        """Those of the six views, so that a saved analysis opens alike in them and here. The open one is last."""
        ordered = sorted(self.parts, key=lambda each: each is self.open)
        return {kind: each for part in ordered for kind, each in part.settings().items()}

    def with_settings(self, settings: Settings) -> Self:
        tabs = {kind.__name__: tab for tab, kind in TABS.items()}
        tab = next((tabs[name] for name in reversed(list(settings)) if name in tabs), self.page)
        return replace(self, page=tab, parts=tuple(each.with_settings(settings) for each in self.parts))

    def draw(self) -> Scene:
        return self.open.finished(self.open.draw())

    def without_history(self) -> Self:
        return self

    def is_slow(self) -> bool:
        return self.open.is_slow()

    def on_screen(self) -> Snapshot:
        return self.open.on_screen()

    def answers(self) -> dict[str, Any]:
        return self.open.answers()

    def code(self, language: str) -> str:
        return self.open.code(language)

    def for_report(self) -> tuple[str, Table | None]:
        return self.open.for_report()
