"""Serving a page at `/` and its files at `/static/`."""

from functools import cache

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.responses import HTMLResponse

from breakbone_shared.page.sources import Sources


def page_router(sources: Sources, template: str, **context: object) -> APIRouter:
    router = APIRouter(include_in_schema=False)

    @cache
    def html(needs_key: bool) -> str:
        return sources.render(template, needs_key=needs_key, **context)

    @router.get("/")
    async def page(request: Request) -> Response:
        return HTMLResponse(html(request.app.state.settings.requires_keys))

    @router.get("/static/{name}")
    async def static(name: str) -> Response:
        if name not in sources.static:
            raise HTTPException(404)
        return Response(
            sources.static[name], media_type="text/css" if name.endswith(".css") else "text/javascript"
        )

    return router
