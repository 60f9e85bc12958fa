"""The smallest service on the kit, so that the kit is tested apart from any model."""

import os
import time

from fastapi import APIRouter, Request

from breakbone_shared.errors import BundleError, Fault, InputError
from breakbone_shared.serving.bento import kit_service

service = kit_service("echo", "Echo", "tests.shared.echo_service:create_app")


def load():
    if "ECHO_BROKEN" in os.environ:
        raise BundleError("weights do not match their checksum")


def create_app():
    from breakbone_shared.serving.app import create_service_app
    from breakbone_shared.serving.bodies import json_response, parse_json
    from breakbone_shared.serving.lanes import Lane
    from breakbone_shared.serving.settings import ServingSettings

    router, lane = APIRouter(), Lane("slow", 2)

    @router.post("/v1/echo")
    async def echo(request: Request):
        return json_response({"body": parse_json(await request.body()), "pid": os.getpid()})

    @router.post("/v1/sleep")
    async def sleep(seconds: float):
        await lane.run(time.sleep, seconds)

    @router.post("/v1/refuse")
    async def refuse(request: Request):
        raise InputError.from_faults([Fault((await request.body()).decode(), "age", 3)], {"urgency": "high"})

    @router.post("/v1/crash/{name}")
    async def crash(name: str):
        raise KeyError(name)

    settings = ServingSettings.from_environment()
    return create_service_app(title="Echo", description="", settings=settings, load=load, routers=[router])
