"""For health checks and Prometheus."""

from fastapi import APIRouter, Request, Response
from prometheus_client.exposition import choose_encoder

from app import __version__
from app.api.dependencies import CurrentServices

router = APIRouter()


@router.api_route("/health", methods=["GET", "HEAD"])
async def health(services: CurrentServices) -> dict[str, object]:
    """200 whatever the browser's state: everything static works without one."""
    return {"ok": True, "version": __version__, "browser": services.browser.state}


@router.get("/metrics")
async def metrics(request: Request) -> Response:
    encode, content_type = choose_encoder(request.headers.get("accept", ""))
    return Response(encode(request.app.state.monitor.registry), media_type=content_type)
