"""schemathesis, on every route of the OpenAPI document."""

import subprocess
import sys
from pathlib import Path

import pytest

SCHEMATHESIS = Path(sys.executable).with_name("schemathesis")
CONFIGURATION = """
[parameters]
"query.timeout" = 60

[checks.positive_data_acceptance]
# A schema cannot say which texts are rules, times or patterns, so what fits it may be bad input.
expected-statuses = ["2xx", "304", "400", "404", "409", "412", "413"]

[checks.negative_data_rejection]
expected-statuses = ["400", "401", "404", "405", "413", "422"]

[[operations]]
# A command's fields are parsed as on the command line, so "5" serves for 5.
include-operation-id = ["create", "send"]
checks.negative_data_rejection.enabled = false

[[operations]]
include-path-regex = "^/api/worlds/"
parameters = { "path.name" = "glider", "path.other" = "glider" }

[[operations]]
include-path-regex = "^/api/searches/"
parameters = { "path.name" = "soups" }

[[operations]]
include-path-regex = "^/api/pets/"
parameters = { "path.name" = "rex" }

[[operations]]
include-path-regex = "^/api/entities/"
exclude-method = ["DELETE", "PATCH"]
parameters = { "path.name" = "rex" }
"""


@pytest.mark.parametrize(
    ("phases", "examples"),
    [("fuzzing", 3), pytest.param("examples,coverage,fuzzing", 50, marks=pytest.mark.slow)],
)
def test_the_api_keeps_to_its_document(server, client, tmp_path, phases, examples):
    client.new_pet("rex")
    client.new_search("soups")
    client.new_world("glider", "glider")
    (tmp_path / "schemathesis.toml").write_text(CONFIGURATION)
    command = [
        *(SCHEMATHESIS, "run", f"{server.url}/openapi.json"),
        *("--header", f"Authorization: Bearer {server.token}", "--request-timeout", "60"),
        *("--phases", phases, "--max-examples", str(examples), "--seed", "1", "--no-shrink"),
        *("--suppress-health-check", "all"),
    ]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
