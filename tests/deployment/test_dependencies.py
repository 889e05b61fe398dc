"""A package that is only there because another one needs it can go with any upgrade."""

import ast
import re
import sys
import tomllib
from importlib.metadata import packages_distributions

from support.processes import ROOT


def normal(requirement):
    return re.sub(r"[_.]", "-", re.match(r"[\w.-]+", requirement)[0].lower())


def imported_by(file):
    for node in ast.walk(ast.parse(file.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield node.module


def test_every_package_that_the_service_imports_is_declared():
    declared = set(map(normal, tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]))
    modules = {name.partition(".")[0] for file in (ROOT / "app").rglob("*.py") for name in imported_by(file)}
    # One of these two has zstd, depending on the version of Python.
    outside = modules - sys.stdlib_module_names - {"app", "compression", "backports"}
    distributions = packages_distributions()
    assert [name for name in outside if declared.isdisjoint(map(normal, distributions[name]))] == []
