"""Imports point down the list in docs/architecture.md."""

import ast
import subprocess
import sys
from pathlib import Path

APP = Path(__file__).parents[1] / "app"
LAYERS = [
    {"cli"},
    {"main"},
    {"api"},
    {"tools"},
    {"search"},
    {"reading"},
    {"content", "browser", "files"},
    {"net"},
    {"models", "cache", "workers", "concurrency"},
    {"settings"},
]
# Any other module directly in app/ is shared knowledge, such as errors.py, and lies below all of these.
DEPTHS = {name: depth for depth, names in enumerate(LAYERS) for name in names}


def imported_parts(path):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import | ast.ImportFrom):
            assert not getattr(node, "level", 0), f"{path} has a relative import"
            prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            names = ((prefix + alias.name).split(".") for alias in node.names)
            yield from (name[1] for name in names if name[0] == "app" and len(name) > 1)


def test_imports_point_down():
    assert {path.parent.name for path in APP.glob("*/__init__.py")} <= set(DEPTHS)
    wrong = []
    for path in APP.rglob("*.py"):
        own = path.relative_to(APP).parts[0].removesuffix(".py")
        for other in set(imported_parts(path)) & set(DEPTHS) - {own}:
            if DEPTHS[other] <= DEPTHS.get(own, len(LAYERS)):
                wrong.append(f"{path.relative_to(APP)} imports app.{other}")
    assert wrong == []


def test_the_server_does_not_import_the_converters():
    code = "import sys, app.main; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], cwd=APP.parent, capture_output=True, text=True, check=True)
    converters = {"app.content.html", "app.content.css", "app.content.main_content", "numpy", "pypdfium2"}
    assert converters.isdisjoint(loaded.stdout.split())
