"""A page's templates and static files, together with the shared ones."""

import re
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

IMPORT = re.compile(r'^import \{[^}]*\} from "\./([\w.-]+)";\n', re.MULTILINE)


class Sources:
    """Templates lie in `folder`, and scripts and styles in its `static`. All share one flat namespace."""

    def __init__(self, folder: Path) -> None:
        folders = [folder, Path(__file__).parent]
        self.static = {
            path.name: path.read_text("utf-8")
            for each in folders
            for pattern in ("*.css", "*.js")
            for path in (each / "static").glob(pattern)
        }
        self.templates = Environment(
            loader=FileSystemLoader(folders),
            autoescape=True,
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
        )

    def render(self, template: str, /, **context: object) -> str:
        return self.templates.get_template(template).render(context)

    def joined_script(self, entry: str) -> str:
        """A module after all that it imports, as one module. Their top-level names must differ."""
        modules = dict.fromkeys(self._import_order(entry))
        return "\n".join(IMPORT.sub("", self.static[name]) for name in modules)

    def _import_order(self, module: str) -> list[str]:
        imported = IMPORT.findall(self.static[module])
        return [*(name for each in imported for name in self._import_order(each)), module]
