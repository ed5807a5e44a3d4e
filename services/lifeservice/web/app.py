"""The application: the routes and the page's files, behind the access checks."""

from pathlib import Path
from typing import Any

from fastapi import Depends, FastAPI, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException

from lifecore import __version__
from lifeservice import LifectlError
from lifeservice.web import openapi
from lifeservice.web.access import Access, AccessMiddleware
from lifeservice.web.context import Shared
from lifeservice.web.errors import STATUSES, JsonResponse, handle_error
from lifeservice.web.models import Error
from lifeservice.web.routes import (
    analysis,
    commands,
    entities,
    feed,
    operating,
    parameters,
    patterns,
    pets,
    searches,
    worlds,
)

_STATIC = Path(__file__).with_name("static")
_ERRORS: dict[int | str, dict[str, Any]] = {
    status: {"model": Error} for status in sorted({*STATUSES.values(), 422})
}


def create_app(shared: Shared, access: Access) -> FastAPI:
    app = FastAPI(
        title="lifectl",
        summary="Pets, Game of Life worlds and other simulations, kept in an event log.",
        version=__version__,
        openapi_url=None,
        redirect_slashes=False,
        responses=_ERRORS,
        dependencies=[Depends(parameters.refuse_unknown)],
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.shared = shared
    for subject in (commands, entities, worlds, patterns, analysis, feed, pets, searches):
        app.include_router(subject.router, prefix="/api")
    app.include_router(operating.router)

    @app.get("/openapi.json", include_in_schema=False)
    def description() -> Response:
        return JsonResponse(openapi.document(app))

    @app.get("/", include_in_schema=False)
    async def page() -> Response:
        return FileResponse(_STATIC / "index.html")

    app.mount("/static", StaticFiles(directory=_STATIC))
    for error in (LifectlError, RequestValidationError, HTTPException, Exception):
        app.add_exception_handler(error, handle_error)
    app.add_middleware(AccessMiddleware, access=access)
    return app
