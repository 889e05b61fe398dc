"""The FastAPI app, and the lifespan that owns its services."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from fastapi import FastAPI
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.middleware.cors import CORSMiddleware

from app.api.compat import firecrawl, open_webui, searxng
from app.api.guard import Guard, allowed_origins
from app.api.monitor import Monitor
from app.api.responses import explain_bug, explain_query, explain_routing
from app.api.routes import docs, files, mcp, status, tools
from app.models.catalog import TOOLS
from app.net.client import Network
from app.settings import Settings
from app.tools.run import load_tool
from app.tools.services import open_services


def create_app(settings: Settings, *, network: Network | None = None) -> FastAPI:
    monitor = Monitor()
    for name in TOOLS:
        load_tool(name)  # Now, so that no call waits for an import.

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        async with open_services(settings, network=network) as services:
            app.state.services = services
            monitor.watch(services)
            services.browser.warm_up()
            services.workers.warm_up()
            yield

    app = FastAPI(
        lifespan=lifespan,
        openapi_url=None,
        redirect_slashes=False,
        exception_handlers={HTTPException: explain_routing, RequestValidationError: explain_query, 500: explain_bug},
    )
    app.state.settings, app.state.monitor = settings, monitor
    app.router.routes += tools.routes
    for routes in (mcp, files, status, docs, searxng, firecrawl, open_webui):
        app.include_router(routes.router)
    app.add_middleware(Guard, settings=settings, monitor=monitor)
    if settings.cors_origins:
        # Outside the guard, since a preflight carries no key and an allowed page should be able to read a refusal.
        app.add_middleware(
            CORSMiddleware,
            allow_origins=allowed_origins(settings),
            allow_methods=["GET", "POST"],
            allow_headers=["*"],
            allow_private_network=True,
            expose_headers=["x-request-id", "retry-after", "content-disposition"],
        )
    return app
