"""The tools' definitions, and Swagger UI from local assets."""

from importlib.resources import files

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.responses import FileResponse, HTMLResponse, JSONResponse, RedirectResponse

from app.api.definitions.functions import FORMATS
from app.api.definitions.openapi import openapi_document
from app.api.dependencies import public_url

_SWAGGER = files("fastapi_offline") / "static"
_PAGE = files(__package__) / "docs.html"
_ASSETS = {
    "swagger-ui-bundle.js": (_SWAGGER, "text/javascript"),
    "swagger-ui.css": (_SWAGGER, "text/css"),
    "favicon.png": (_SWAGGER, "image/png"),
    "docs.js": (files(__package__), "text/javascript"),
}
# Framed by another site, the page could be made to send calls from its own, trusted origin.
_POLICY = "default-src 'self'; img-src 'self' data:; style-src 'self' 'unsafe-inline'; frame-ancestors 'none'"

router = APIRouter()


@router.get("/openapi.json")
async def openapi(request: Request, flat: bool = False) -> Response:
    needs_key = request.app.state.settings.api_key is not None
    return JSONResponse(openapi_document(public_url(request), flat=flat, needs_key=needs_key))


@router.get("/tools")
async def functions(format: str = "") -> Response:
    export = FORMATS.get(format.strip().lower() or "openai")
    if export is None:
        raise HTTPException(422, f"format must be one of: {', '.join(FORMATS)}.")
    return JSONResponse(export())


# The redirects and the page's links are relative, so that they also work under a reverse proxy's prefix.
@router.get("/")
async def home() -> Response:
    return RedirectResponse("docs")


@router.get("/docs")
def docs(request: Request) -> Response:
    if request.scope["raw_path"].endswith(b"/"):
        return RedirectResponse("../docs")
    return HTMLResponse(_PAGE.read_bytes(), headers={"content-security-policy": _POLICY})


@router.get("/docs/{name}")
async def asset(name: str) -> Response:
    if name not in _ASSETS:
        raise HTTPException(404)
    folder, media_type = _ASSETS[name]
    return FileResponse(str(folder / name), media_type=media_type)
