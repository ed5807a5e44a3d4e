"""Making a command's model from fields that were typed, or passed from a program."""

import json
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from lifecore.errors import BadInput
from lifecore.text import escape_controls, quote

Model = TypeVar("Model", bound=BaseModel)

_MOST_SHOWN = 10


def parse_fields(model: type[Model], fields: Mapping[str, Any]) -> Model:
    """Return the model, or raise `BadInput`. Text that its type refuses is tried as JSON."""
    try:
        return model.model_validate(fields)
    except ValidationError as error:
        problems = error.errors()
    with suppress(ValueError, TypeError, LookupError, RecursionError):
        as_json = {
            str(each["loc"][0]): json.loads(fields[str(each["loc"][0])]) for each in problems
        }
        return model.model_validate({**fields, **as_json})
    raise BadInput("\n".join([*map(_explained, problems[:_MOST_SHOWN]), "Nothing was stored."]))


def _explained(problem: ErrorDetails) -> str:
    name = escape_controls(".".join(map(str, problem["loc"])))
    if problem["type"] == "missing":
        return f"The field {name} is missing. Add {name}=VALUE."
    subject = f"{name} cannot be {quote(str(problem['input']))}. " if name else ""
    return f"{subject}{escape_controls(problem['msg']).rstrip('.')}."
