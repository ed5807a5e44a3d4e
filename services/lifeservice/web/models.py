"""The bodies of requests and responses."""

from base64 import b64decode
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field

from lifecore.errors import BadInput

Json = dict[str, Any]

Name = Annotated[str, Field(min_length=1, max_length=64, examples=["rex"])]
Count = Annotated[int, Field(ge=0)]


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid")


class WithFields(BaseModel):
    """Any other member is a field of the command."""

    model_config = ConfigDict(extra="allow")

    metadata: Json | None = Field(None, description="Stored with the command.")
    fields: Json | None = Field(None, description="Fields whose names are taken in this object.")

    def all_fields(self) -> Json:
        given = (self.fields or {}) | (self.model_extra or {})
        return {name: decode_file(value) for name, value in given.items()}


class Creation(WithFields):
    kind: str
    name: Name


class PublicCommand(WithFields):
    command: str


class BatchLine(PublicCommand):
    name: Name
    kind: str | None = Field(None, description='Needed for "new".')
    expected_version: Count | None = None


class Batch(Strict):
    commands: list[BatchLine]
    metadata: Json | None = None


class Rename(Strict):
    name: Name


class Fork(Strict):
    name: Name
    at: int | str | None = Field(None, description="A version or a time.")
    generation: Count | None = None


class PatternSource(Strict):
    """A pattern, or with none a random soup, and the grid options of `lifectl life new`."""

    pattern: str | dict[str, str] | None = Field(
        None,
        description='A built-in name, an apgcode, soup:SEED, RLE, or a file as {"$base64": TEXT}.',
        examples=["glider"],
    )
    rule: str | None = None
    size: str | None = None
    topology: str | None = None
    symmetry: str | None = None

    def as_fields(self) -> Json:
        return self.model_dump() | {"pattern": decode_file(self.pattern)}


class State(BaseModel):
    """An entity as `lifectl show --json` prints it. Its kind decides the other members."""

    model_config = ConfigDict(extra="allow")

    name: str
    kind: str
    version: int


class Snapshot(BaseModel):
    state: State
    events: list[Json]


class Summary(BaseModel):
    id: str
    submitted: int
    applied: int
    refused: int
    failed: int
    problems: list[list[int | str]] = Field(description="A command's number from 1, and the cause.")


class Accepted(BaseModel):
    id: str


class Problem(BaseModel):
    code: str
    message: str
    id: str | None = Field(description="The command that it concerns.")
    stored: bool | None = Field(description="Whether that is in the log; null if unknown.")


class Error(BaseModel):
    error: Problem


def decode_file(value: Any) -> Any:
    """Return the bytes of a value written {"$base64": TEXT}, and any other value as it is."""
    if not (isinstance(value, dict) and value.keys() == {"$base64"}):
        return value
    try:
        return b64decode(value["$base64"], validate=True)
    except (ValueError, TypeError):
        raise BadInput('"$base64" must hold a file\'s bytes as base64 text.') from None
