"""The base class of all settings, the field types that they share, and their errors."""

import datetime
import difflib
import re
import reprlib
from collections.abc import Iterable, Iterator
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from acron.core.errors import InputError

MAX_RAIN_MM_H = 1000.0  # the heaviest rate that a setting or a command may give
MAX_REACH_M = 1e7  # the farthest that a place may lie from the site

_MOST_PROBLEMS = 40  # of one table: a file of another kind would give thousands
_LONGEST_KEY = 100


def _refuse_bool(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError("should be a number")
    return value


def _hours(value: object) -> object:
    if isinstance(value, datetime.time):
        return value.hour + value.minute / 60 + value.second / 3600
    if isinstance(value, str) and ":" in value:
        clock = re.fullmatch(r"(\d{1,4}):([0-5]\d)(?::([0-5]\d))?", value.strip())
        if not clock:
            raise ValueError('should be a time such as "15:30", or hours such as 15.5')
        return sum(int(part) / 60**place for place, part in enumerate(clock.groups("0")))
    return _refuse_bool(value)


def split_list(value: object) -> object:
    """Split text such as `60,-140`, from a command line, into a list. Other values pass."""
    return value.strip().strip("[]()").split(",") if isinstance(value, str) else value


Number = Annotated[float, BeforeValidator(_refuse_bool)]
Whole = Annotated[int, BeforeValidator(_refuse_bool)]
Count = Annotated[Whole, Field(ge=0, le=2**53)]
Share = Annotated[Number, Field(ge=0, le=1)]
Hours = Annotated[float, BeforeValidator(_hours)]
Bearing = Annotated[Number, Field(ge=-360, le=360)]
Coordinate = Annotated[Number, Field(ge=-MAX_REACH_M, le=MAX_REACH_M)]
Position = Annotated[tuple[Coordinate, Coordinate], BeforeValidator(split_list)]


class SettingsError(InputError):
    """All the mistakes in some settings, as pairs of a dotted key and what is wrong with it."""

    def __init__(self, *problems: tuple[str, str]) -> None:
        super().__init__(*problems)
        self.problems = problems

    def __str__(self) -> str:
        return "\n".join(f"{key}: {complaint}" for key, complaint in self.problems)


def suggestion(word: str, choices: Iterable[str]) -> str:
    """Return a hint for a misspelt word: the nearest choice as a question, or else all choices."""
    choices = list(choices)
    word = word.lower()
    begun = [choice for choice in choices if word and choice.rpartition(".")[2].startswith(word)]
    shuffled = [choice for choice in choices if sorted(choice) == sorted(word)]
    near = difflib.get_close_matches(word, begun or shuffled, 1, 0.0)
    near = near or difflib.get_close_matches(word, choices, 1)
    return f"did you mean {near[0]}?" if near else f"choose from {', '.join(choices)}"


def _shown(value: object) -> str:
    try:
        return reprlib.repr(value)
    except ValueError:  # Python will not write thousands of digits
        return "a vast number"


class SettingsModel(BaseModel):
    """Frozen settings. A misspelt key, NaN or a value out of range raises `SettingsError`."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    def __init__(self, /, **values: Any) -> None:
        try:
            super().__init__(**values)
        except ValidationError as error:
            raise SettingsError(*self._problems(error)) from None

    @classmethod
    def _problems(cls, error: ValidationError) -> Iterator[tuple[str, str]]:
        for found in error.errors()[:_MOST_PROBLEMS]:
            path = [str(part) for part in found["loc"]]
            key = ".".join(path)
            cause = found.get("ctx", {}).get("error")
            if isinstance(cause, SettingsError):
                header = "".join(f"{part}." for part in path if not part.isdecimal())
                for inner, why in cause.problems:
                    yield ".".join([*path, inner]), why.replace("with [[", f"with [[{header}")
            elif isinstance(cause, InputError):  # from a file that the key names
                yield from ((key, why) for why in str(cause).splitlines())
            elif found["type"] == "extra_forbidden":
                yield key[:_LONGEST_KEY], f"unknown key; {cls._advise(key[:_LONGEST_KEY])}"
            elif found["type"] == "missing":
                yield key, "is missing"
            elif found["type"] == "tuple_type" and isinstance(found["input"], dict):
                yield key, f"should be a list; begin each table of it with [[{key}]]"
            elif found["type"] == "model_type":
                yield key, f"should be a table of keys, not {_shown(found['input'])}"
            else:
                why = str(cause or found["msg"]).removeprefix("Input ")
                yield key, f"{why} (got {_shown(found['input'])})"

    @classmethod
    def _advise(cls, key: str) -> str:
        for name, field in cls.model_fields.items():
            if key in getattr(field.annotation, "model_fields", ()):
                return f"did you mean {name}.{key}?"
        return suggestion(key, cls.model_fields)
