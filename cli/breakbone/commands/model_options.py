"""Command options made from the pydantic models that the API uses, so that the two cannot differ."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

import click

from breakbone_shared.errors import invalid
from breakbone_shared.messages import ENGLISH, speaking

if TYPE_CHECKING:
    from pydantic import BaseModel


TYPES = {"integer": click.INT, "number": click.FLOAT}


class ModelCommand(click.Command):
    """`models` are `module:Class` names, imported only when this command is run or asked for its help."""

    def __init__(self, *args: Any, models: Sequence[str], without: Sequence[str] = (), **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.models = models
        self.without = without

    def invoke(self, ctx: click.Context) -> Any:
        with speaking(ctx.params.get("lang") or ENGLISH):
            return super().invoke(ctx)

    def get_params(self, ctx: click.Context) -> list[click.Parameter]:
        own = super().get_params(ctx)
        return [*own[: len(self.params)], *self._model_options, *own[len(self.params) :]]

    @cached_property
    def _model_options(self) -> list[click.Option]:
        taken = {*self.without, *(param.name for param in self.params)}
        options = {each.name: each for name in self.models for each in _options(resolve_name(name))}
        return [option for name, option in options.items() if name not in taken]


def _options(model: type[BaseModel]) -> Iterator[click.Option]:
    schema = model.model_json_schema()
    for name, field in schema["properties"].items():
        shape, default = field.get("anyOf", [field])[0], field.get("default")
        many, flag = shape.get("type") == "array", shape.get("type") == "boolean"
        shown = ",".join(default) if many else default
        choices = [shape["const"]] if "const" in shape else shape.get("enum")
        dashed = name.replace("_", "-")
        yield click.Option(
            [f"--{dashed}/--no-{dashed}" if flag and default is not False else f"--{dashed}"],
            type=click.Choice(choices) if choices else TYPES.get(shape.get("type")),
            is_flag=flag,
            multiple=many,
            default=None,
            help=field["description"] + ("" if flag or shown in (None, "") else f"  [default: {shown}]"),
        )


def gather[Options: BaseModel](model: type[Options], given: Mapping[str, Any]) -> Options:
    """The model, from those of the options that belong to it and were given."""
    from pydantic import ValidationError

    values = {name: given[name] for name in model.model_fields if given.get(name) not in (None, ())}
    try:
        return model(**values)
    except ValidationError as error:
        raise invalid(error.errors(), lambda path: "--" + path.partition(".")[0].replace("_", "-")) from None
