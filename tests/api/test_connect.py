"""`webtools connect`. The tests in tests/clients give its output to the apps' own code."""

import pytest

from app.api.guard import search_token
from app.cli import main
from app.cli.apps import APPS
from support.processes import ROOT


@pytest.fixture
def connect(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONSAFEPATH", "1")  # The command sets it, and this puts it back.

    def run(*arguments, **settings):
        for name, value in settings.items():
            monkeypatch.setenv(f"WEBTOOLS_{name.upper()}", str(value))
        assert main(["connect", *arguments]) == 0
        return capsys.readouterr()

    return run


@pytest.mark.parametrize("app", APPS)
def test_each_app_gets_this_service_s_address_and_is_in_the_docs(connect, app):
    printed = connect(app, public_url="https://tools.example.org/", api_key="secret")
    assert ("https://tools.example.org" in printed.out, printed.err) == (True, "")
    assert f"`{app}`" in (ROOT / "docs/integrations.md").read_text("utf-8")


def test_without_an_app_it_gives_the_protocols_and_lists_the_apps(connect):
    printed = connect(host="0.0.0.0", port=9000)
    assert "http://127.0.0.1:9000/searxng\n" in printed.out
    assert all(word in printed.err for word in ("librechat", "--url"))


def test_a_searxng_client_gets_the_key_file_s_token_and_not_the_key(connect, tmp_path):
    printed = connect("Vane", host="::", api_key_file=tmp_path / "key")
    key = (tmp_path / "key").read_text().strip()
    assert f"SEARXNG_API_URL=http://[::1]:8000/searxng/{search_token(key)}\n" in printed.out
    assert key not in printed.out


def test_an_address_that_a_keyless_service_would_refuse_gets_advice(connect):
    printed = connect("OpenWebUI", "--url", "http://webtools:8000")
    assert "=http://webtools:8000/open-webui/load" in printed.out
    assert "WEBTOOLS_API_KEY" in printed.err
