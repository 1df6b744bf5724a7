"""Checking a file's settings with pydantic, and saying in plain words what is wrong with them."""

from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, TypeAdapter, ValidationError

from labkit.errors import LabkitError, suggestion

_WANTED = {
    "string_type": "text in quotes",
    "list_type": "a list in brackets",
    "int_type": "a whole number",
    "float_type": "a number",
    "bool_type": "true or false",
}


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, frozen=True, allow_inf_nan=False)


Checked = TypeVar("Checked", bound=Settings)


def checked(kind: type[Checked], given: object, where: str) -> Checked:
    try:
        return kind.model_validate(given)
    except ValidationError as error:
        # A misspelt name makes the right one missing too, and is the better one to tell.
        fault = min(error.errors(), key=lambda each: each["type"] != "extra_forbidden")
    name, got = fault["loc"][0] if fault["loc"] else "", repr(fault["input"])[:80]
    if not name:
        raise LabkitError(f"{where} must be a table of settings.")
    if fault["type"] == "extra_forbidden":
        raise LabkitError(f"{where} has an unknown setting {name!r}. {suggestion(name, kind.model_fields)}")
    if fault["type"] == "missing":
        raise LabkitError(f"{where} needs a setting named {name}.")
    subject = name if len(fault["loc"]) == 1 else f"each item of {name}"
    wanted = f"must be {_WANTED[fault['type']]}" if fault["type"] in _WANTED else f"is wrong ({fault['msg'].lower()})"
    raise LabkitError(f"In {where}, {subject} {wanted}; got {got}.")


def converted(value: object, kind: Any, otherwise: object) -> Any:
    """A value from JSON as the type that it had, such as a tuple for a list."""
    try:
        return TypeAdapter(kind).validate_python(value)
    except ValidationError:
        return otherwise
