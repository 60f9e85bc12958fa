"""JSON in and out for routes that handle their own bodies."""

from typing import Any

import orjson
from starlette.responses import Response

from breakbone_shared.errors import InputError


def parse_json(body: bytes) -> Any:
    """Refuses NaN, invalid UTF-8 and nesting deeper than 1,024 levels."""
    try:
        return orjson.loads(body)
    except orjson.JSONDecodeError as error:
        raise InputError(f"The body is not valid JSON: {error}") from None


def json_response(content: object, media_type: str = "application/json") -> Response:
    """Takes dataclasses, dates and contiguous NumPy arrays too. NaN becomes null."""
    return Response(orjson.dumps(content, option=orjson.OPT_SERIALIZE_NUMPY), media_type=media_type)
