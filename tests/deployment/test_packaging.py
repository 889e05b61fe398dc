"""The wheel and the deployment files, as far as they can be checked with no package index and no container engine."""

import json
import re
import shlex
import sys
import zipfile

import pytest

from app.settings import Settings
from support.processes import ROOT, run, serving_process
from support.servers import closed_port

DOCKERFILE = (ROOT / "Dockerfile").read_text()
SCRIPTED = "<div id=app></div><script>app.innerHTML = '<h1>Built</h1><p>' + 'by a script. '.repeat(20)</script>"


@pytest.mark.slow
async def test_the_wheel_serves_and_renders_outside_the_checkout(tmp_path, site, monkeypatch):
    built = await run(sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path, cwd=ROOT)
    assert built.code == 0, built.stderr
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "installed")
        packed = set(wheel.namelist())
    sources = [path for path in (ROOT / "app").rglob("[!.]*") if path.is_file() and path.suffix != ".pyc"]
    assert {path.relative_to(ROOT).as_posix() for path in sources} <= packed

    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "installed"))
    used = await run(sys.executable, "-c", "import app; print(app.__file__)", cwd=tmp_path)
    assert used.stdout.startswith(str(tmp_path))
    async with serving_process(tmp_path) as service:
        assert "by a script" in (await service.ok("WebFetch", url=site.serve("/", SCRIPTED)))["content"]
        assert (await service.client.get("/docs/docs.js")).status_code == 200


def test_the_build_context_holds_what_the_dockerfile_copies():
    copied = {source for line in re.findall(r"^COPY (.*)", DOCKERFILE, re.M) for source in shlex.split(line)[:-1]}
    assert copied == set(re.findall(r"^!(.*)", (ROOT / ".dockerignore").read_text(), re.M))
    assert all((ROOT / source).exists() for source in copied)


async def test_the_health_check_needs_no_key_and_fails_when_nothing_answers(start_service):
    _, *arguments = json.loads(re.search(r'CMD (\["python".*)', DOCKERFILE)[1])
    service = await start_service(api_key="key")
    for port, code in ((service.url.rpartition(":")[2], 0), (closed_port(), 1)):
        assert (await run(sys.executable, *arguments, env={"WEBTOOLS_PORT": str(port)})).code == code


@pytest.mark.parametrize(
    "name", ["Dockerfile", "docker-compose.yml", "deploy/kubernetes.yaml", "docs/deployment.md", "docs/integrations.md"]
)
def test_every_setting_named_is_real(name):
    """The service ignores an unknown one."""
    named = set(re.findall(r"WEBTOOLS_([A-Z0-9_]+)", (ROOT / name).read_text("utf-8")))
    assert named
    assert named - {"URL"} <= {field.upper() for field in Settings.model_fields}
