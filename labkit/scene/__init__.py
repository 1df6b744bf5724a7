"""What a view shows, as plain data, and the two renderers of it. These are the names for writing a view."""

from labkit.scene.axes import Axis
from labkit.scene.controls import Button, Menu, Number, Slider, Switch, Text
from labkit.scene.marks import Bars, Labels, Line, Points, Status, level, segments, straight, upright
from labkit.scene.panels import Cell, Chart, Key, Note, Row, Scene, Table, columns

__all__ = ["Axis", "Bars", "Labels", "Line", "Points", "Status", "level", "segments", "straight", "upright"]
__all__ += ["Button", "Menu", "Number", "Slider", "Switch", "Text"]
__all__ += ["Cell", "Chart", "Key", "Note", "Row", "Scene", "Table", "columns"]
