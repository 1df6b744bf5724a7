"""What is on screen is one value, and a view is two pure functions of it.

    update(screen, action) -> screen      or a LabkitError, which changes nothing
    show(screen) -> Scene                 panels, and controls that each send an action

Undo, Reset, bookmarks and saving only keep such values, so they cannot disagree with the screen.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from itertools import chain
from typing import Any, ClassVar, Self, TypeVar, get_type_hints

from labkit.analysis.session import Settings
from labkit.errors import LabkitError
from labkit.scene.controls import Action, Control, Pages, Scale, Slider
from labkit.scene.panels import Scene, only_words

Option = TypeVar("Option")
AnyScreen = TypeVar("AnyScreen", bound="Screen")


@dataclass(frozen=True, kw_only=True)
class Screen:
    """A view without data, such as a simulation. Subclass it as a frozen dataclass, with a field for each setting.

    Give it `draw`, which returns a Scene, and `controls`, which returns rows of them. An action `(name, value)` sets
    the field of that name, unless there is a method `on_<name>`, which returns the next screen.

    Parameters
    ----------
    page : str
        The open one of `pages()`.
    said : str
        A message about the action that led here. It is shown once, and is no part of the value.

    Examples
    --------
    >>> from labkit.scene import Note, Row, Scene
    >>> class Greeting(lk.Screen):
    ...     def draw(self):
    ...         return Scene([Row(1, [Note("greeting", "Hello")])])
    >>> lk.View(Greeting).current_scene().rows[0].panels[0].text
    'Hello'
    """

    page: str = ""
    said: str = field(default="", compare=False)

    title: ClassVar[str] = ""  # of its only page, and of the files that it saves
    languages: ClassVar[Mapping[str, str]] = {}  # those that `code` can write, with their labels
    code_hint: ClassVar[str] = ""
    setting_words: ClassVar[Mapping[str, str]] = {}  # what to call a setting, as in "you changed the power"

    def __post_init__(self) -> None:
        object.__setattr__(self, "page", chosen(self.page, self.pages()))

    # What a view provides

    def pages(self) -> tuple[str, ...]:
        return (self.title or type(self).__name__,)

    def draw(self) -> Scene:
        raise NotImplementedError

    def controls(self) -> list[list[Control]]:
        return []

    def top_controls(self) -> list[Control]:
        """They share a row with Undo and the host's other buttons."""
        return [Pages("page", "Page", self.page, self.pages())]

    def notes(self, scene: Scene) -> list[str]:
        """The sentences under the panels."""
        return [scene.hint, scene.caveat]

    def finished(self, scene: Scene) -> Scene:
        """What a whole family of views adds to each one's drawing."""
        return scene

    def item_names(self) -> Sequence[str]:
        """What points stand for, where the scene does not say."""
        return ()

    def is_slow(self) -> bool:
        """Whether drawing may take over a tenth of a second. Such a screen is never drawn ahead of a click."""
        return False

    def without_history(self) -> Self:
        """Without whatever tells only how it was reached. The web edition records two such screens as one."""
        return self

    def code(self, language: str) -> str:
        raise LabkitError("This view has no code to show.")

    def on_step(self, by: int) -> Self:
        """Forward by 1, or back by −1. That moves the first slider, and without one it turns the page."""
        for control in chain(*self.controls()):
            if isinstance(control, Slider | Scale) and control.shown:
                return update(self, control.action(control.moved(by)))
        return self.turned(by)

    # What is the same for every view

    def on_clicker(self, by: int) -> Self:
        """A clicker or an arrow key steps. Where the steps end, it turns the page, and from there it turns it back."""
        stepped = update(self, ("step", by))
        goes_back = by < 0 and self.page != self.pages()[0] and update(self, ("step", 1)) == self
        return self.turned(by) if stepped == self or goes_back else stepped

    def turned(self, by: int) -> Self:
        pages = self.pages()
        return replace(self, page=pages[min(max(pages.index(self.page) + by, 0), len(pages) - 1)])

    def saying(self, message: str) -> Self:
        return replace(self, said=message)

    def acted_on(self, name: str, value: Any) -> Self:
        if handler := getattr(self, f"on_{name}", None):
            screen: Self = handler(value)
            return screen
        if name not in self._setting_names():
            raise LabkitError(f"{type(self).__name__} has neither a setting {name} nor a method on_{name}.")
        return replace(self, **{name: value})

    def started_with(self, arguments: Mapping[str, Any]) -> Self:
        """Each argument that is given acts as its control would, once that control has checked it."""
        screen = self
        for name, value in arguments.items():
            if value is not None:
                screen.check(name, value)
                screen = update(screen, (name, value))
        return screen.saying("")

    def check(self, name: str, value: Any) -> None:
        for control in chain(self.top_controls(), *self.controls()):
            if control.name == name:
                control.check(value)

    def settings(self) -> Settings:
        """As plain values, under the class's name. Saved files hold that name, so it must not change."""
        return {type(self).__name__: {name: getattr(self, name) for name in self._setting_names()}}

    def with_settings(self, settings: Settings) -> Self:
        """Any that this view no longer has, or of a type that it no longer takes, stay as they are."""
        from labkit.validation import converted  # pydantic is slow to import

        given, types = settings.get(type(self).__name__, {}), get_type_hints(type(self))
        names = [name for name in self._setting_names() if name in given]
        return replace(self, **{name: converted(given[name], types[name], getattr(self, name)) for name in names})

    def _setting_names(self) -> list[str]:
        return [each.name for each in fields(self) if each.name not in ("said", "analysis")]


def update(screen: AnyScreen, action: Action) -> AnyScreen:
    return (screen.saying("") if screen.said else screen).acted_on(*action)


def show(screen: Screen) -> Scene:
    try:
        scene = screen.finished(screen.draw())
    except LabkitError as error:
        scene = only_words(str(error), "warn", "Nothing to show")
    hint = " ".join(filter(None, screen.notes(scene)))
    controls = [screen.top_controls(), *screen.controls()]
    return replace(scene, hint=hint, names=scene.names or screen.item_names(), controls=controls)


def chosen(wanted: Option, options: Iterable[Option]) -> Option:
    """A menu's options can change with the model. It then shows its first, until the wanted one is back."""
    options = list(options)
    return wanted if wanted in options or not options else options[0]
