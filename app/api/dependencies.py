"""What routes ask for. These are async only because FastAPI would run a plain function in a thread."""

from typing import Annotated

from fastapi import Depends, Request

from app.tools.services import Call, Services


async def current_services(request: Request) -> Services:
    services: Services = request.app.state.services
    return services


async def current_call(request: Request) -> Call:
    return Call(await current_services(request), public_url(request))


def public_url(request: Request) -> str:
    # The guard has checked the form of Host.
    configured: str | None = request.app.state.settings.public_url
    return configured or f"{request.scope['scheme']}://{request.headers['host']}"


CurrentServices = Annotated[Services, Depends(current_services)]
CurrentCall = Annotated[Call, Depends(current_call)]
