"""Making a command's model from fields that were typed, or passed from a program."""

import json
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails, PydanticSerializationError

from lifecore.errors import BadInput
from lifecore.text import escape_controls, quote

Model = TypeVar("Model", bound=BaseModel)

_MOST_SHOWN = 10


def parse_fields(model: type[Model], fields: Mapping[str, Any]) -> Model:
    """Return the model, or raise `BadInput`. Text that its type refuses is tried as JSON."""
    try:
        try:
            parsed = model.model_validate(fields)
        except ValidationError as error:
            refused = {str(name) for each in error.errors() for name in each["loc"][:1]}
            parsed = model.model_validate(
                {
                    name: _from_json(text) if name in refused else text
                    for name, text in fields.items()
                }
            )
        # The worker gets it as JSON, which cannot hold every value: a NaN becomes null.
        return model.model_validate_json(parsed.model_dump_json())
    except ValidationError as error:
        causes = [_explained(problem, fields) for problem in error.errors()[:_MOST_SHOWN]]
    except PydanticSerializationError:
        causes = ["A field has a value that JSON cannot hold, such as text that is not UTF-8."]
    raise BadInput(" ".join(causes))


def _from_json(text: Any) -> Any:
    """Return the value that text spells in JSON, or else the text. `true` must not pass for 1."""
    with suppress(ValueError, TypeError, RecursionError):
        if not isinstance(value := json.loads(text), bool):
            return value
    return text


def _explained(problem: ErrorDetails, fields: Mapping[str, Any]) -> str:
    name = escape_controls(".".join(map(str, problem["loc"])))
    if problem["type"] == "missing":
        return f"The field {name} is missing. Add {name}=VALUE."
    subject = f"{name} cannot be {quote(str(fields.get(name, problem['input'])))}. " if name else ""
    return f"{subject}{escape_controls(problem['msg']).rstrip('.')}."
