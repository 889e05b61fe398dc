"""What all tools' arguments and replies share."""

import json
from typing import Any, ClassVar, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator
from pydantic.alias_generators import to_camel
from pydantic_core import ErrorDetails

from app.errors import ErrorCode, ToolError
from app.unicode import is_well_formed

HALF_A_CHARACTER = "it holds half of a character (a lone surrogate such as \\ud83d), or bytes that are not UTF-8"
_FREE_TEXT = ("body", "query")


class NumberText(str):
    """A JSON number as it was written, where a float would lose digits."""

    __slots__ = ()


def read_json(text: str) -> Any:
    """A call's JSON, for `Arguments.parse`. Not strict, since models write line breaks into strings as they are."""
    return json.loads(text, strict=False, parse_float=NumberText, parse_constant=NumberText)


class Model(BaseModel):
    model_config = ConfigDict(
        alias_generator=to_camel, validate_by_name=True, serialize_by_alias=True, defer_build=True
    )


class Arguments(Model):
    model_config = ConfigDict(coerce_numbers_to_str=True, allow_inf_nan=False)

    _names: ClassVar[dict[str, str]]

    @classmethod
    def __pydantic_init_subclass__(cls, **kwargs: Any) -> None:
        cls._names = {_fold(name): to_camel(name) for name in cls.model_fields}

    @classmethod
    def parse(cls, given: object) -> Self:
        """Validate arguments as a model sent them; the error names each bad field and what it takes."""
        try:
            return cls.model_validate(given)
        except ValidationError as error:
            raise ToolError("invalid_argument", " ".join(map(cls._explain, error.errors()[:5]))) from None

    @model_validator(mode="before")
    @classmethod
    def _tidy(cls, given: object) -> dict[str, object]:
        known = cls._names
        if not isinstance(given, dict):
            raise ValueError(f"The arguments must be a JSON object, with these keys: {', '.join(known.values())}")
        tidy: dict[str, object] = {}
        for key, value in given.items():
            name = known.get(_fold(key))
            if name is None:
                raise ValueError(f"Unknown argument {key[:60]!r}. The arguments are: {', '.join(known.values())}")
            if isinstance(value, NumberText) and name != "body":
                value = float(value)
            if isinstance(value, str) and not is_well_formed(value):
                raise ValueError(f"{name}: {HALF_A_CHARACTER}")
            if not _is_blank(name, value) and tidy.setdefault(name, value) != value:
                raise ValueError(f"{name} is given twice, with different values")
        return tidy

    @classmethod
    def _explain(cls, problem: ErrorDetails) -> str:
        cause = problem["msg"].removeprefix("Value error, ")
        if not problem["loc"]:
            return f"{cause}."
        name = problem["loc"][0]
        meaning = next(field.description for field in cls.model_fields.values() if field.alias == name)
        return f"{name}: {cause}. It takes: {meaning}"


def _fold(name: str) -> str:
    return name.replace("_", "").lower()


def _is_blank(name: str, value: object) -> bool:
    if not isinstance(value, str):
        return value is None
    return value == "" if name in _FREE_TEXT else value.strip() in ("", "None", "null")


class Success(Model):
    ok: Literal[True] = Field(True, description="True when the tool did its job.")
    note: str | None = Field(None, description="Where the reply is less than was asked for.")


class Problem(Model):
    code: ErrorCode = Field(description="The kind of failure.")
    message: str = Field(description="The cause, and what to try next.")

    @classmethod
    def of(cls, error: ToolError) -> "Problem":
        return cls(code=error.code, message=error.message)


class Attempt(Problem):
    url: str = Field(description="The URL that failed.")


class Failure(Model):
    ok: Literal[False] = False
    error: Problem = Field(description="Why the tool failed. Present when ok is false.")
    attempts: list[Attempt] | None = None

    @classmethod
    def of(cls, error: ToolError) -> "Failure":
        return cls(error=Problem.of(error))


Reply = Success | Failure


def join_notes(*notes: str | None) -> str | None:
    return " ".join(note for note in notes if note) or None
