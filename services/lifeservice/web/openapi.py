"""The OpenAPI document: FastAPI's, with a schema for each installed simulation's commands."""

from contextlib import suppress
from inspect import Parameter, signature

from fastapi import FastAPI
from pydantic import BaseModel

from lifeservice import Failed
from lifeservice.api.kinds import client_side, listing
from lifeservice.web.models import Json

_SCHEMAS = "#/components/schemas/"


def document(app: FastAPI) -> Json:
    """Return the document, with the token and the commands that FastAPI does not know of."""
    described = app.openapi()
    components = described["components"]
    if "securitySchemes" in components:
        return described
    components["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
    described["security"] = [{"token": []}]
    schemas = components["schemas"]
    for kind in (line["kind"] for line in listing()):
        with suppress(Failed):  # `kinds` says why it cannot be loaded.
            for verb, public in client_side(kind).commands.items():
                _add_command(schemas, kind, verb, public)
    return described


def _add_command(schemas: Json, kind: str, verb: str, public: object) -> None:
    """Add a command's schema, as one choice of the body that carries it."""
    title = f"{kind}.{verb}"
    body = schemas["Creation" if verb == "new" else "PublicCommand"]
    key, value = ("kind", kind) if verb == "new" else ("command", verb)
    schema = _fields_schema(public, f"{_SCHEMAS}{title}.{{model}}")
    schemas |= {f"{title}.{name}": each for name, each in schema.pop("$defs", {}).items()}
    fields = {
        name: each for name, each in schema["properties"].items() if name not in ("type", "v")
    }
    schemas[title] = {
        "type": "object",
        "title": title,
        "description": (public.__doc__ or "").strip().partition("\n")[0],
        "properties": fields | body["properties"] | {key: {"type": "string", "const": value}},
        "required": sorted({*body["required"], *schema.get("required", ())}),
        "additionalProperties": False,
    }
    body.setdefault("anyOf", []).append({"$ref": _SCHEMAS + title})


def _fields_schema(public: object, references: str) -> Json:
    if isinstance(public, type) and issubclass(public, BaseModel):
        return public.model_json_schema(ref_template=references)
    assert callable(public)
    # A function parses its own fields, from text as well as from JSON values.
    _, *fields = signature(public).parameters.values()
    return {
        "properties": {field.name: {} for field in fields},
        "required": [field.name for field in fields if field.default is Parameter.empty],
    }
