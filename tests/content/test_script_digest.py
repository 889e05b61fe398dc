import pytest

from app.content.script_digest import Deed, digest_file, digest_script, load_digest, running

URL = "https://example.org/js/main.js"
WRITE = "document.getElementById('list').innerHTML = rows"
LIST = "[id='list']"


def written_on_loading(*codes):
    routines = running(digest_script(code, URL) for code in codes)
    return [selector for routine in routines for selector in routine.markup_targets]


@pytest.mark.parametrize(
    "code",
    [
        WRITE,
        f"function show() {{ {WRITE} }} function start() {{ show() }} start()",
        f"const show = async (rows) => {{ {WRITE} }}; addEventListener('DOMContentLoaded', show)",
        f"(function start() {{ {WRITE} }})()",
        f"window.onload = function () {{ {WRITE} }}",
        f"$.ajax({{ success(rows) {{ {WRITE} }} }})",
        f"class Board {{ constructor() {{ this.draw() }} draw() {{ {WRITE} }} }}",
        "const box = document.getElementById('list'); function add(row) { box\n.appendChild(row) } rows.forEach(add)",
        f"button.addEventListener('click', () => {{ close() }}); {WRITE}",
        f"const quote = /['\"(]/g, half = width / 2; {WRITE}",
        f"const html = `<ul>${{rows.map(row => `<li>it's ${{row}}</li>`)}}</ul>`; {WRITE}",
    ],
)
def test_a_write_that_loading_leads_to_is_found(code):
    assert written_on_loading(code) == [LIST]


@pytest.mark.parametrize(
    "code",
    [
        f"function show() {{ {WRITE} }}",
        f"function show() {{ {WRITE} }} button.addEventListener('click', show)",
        f"$('form').submit(function () {{ {WRITE} }})",
        f"button.onclick = () => {{ {WRITE} }}",
        f"// {WRITE}\n/* {WRITE} */",
        f'const example = "{WRITE}"',
        "const row = document.createElement('li'); row.innerHTML = text",
    ],
)
def test_one_that_waits_for_the_reader_or_never_runs_is_not(code):
    assert written_on_loading(code) == []


def test_one_script_may_call_a_function_of_another():
    assert written_on_loading(f"function show() {{ {WRITE} }}", "show()") == [LIST]


def test_a_file_keeps_its_digest_and_links_to_its_imports():
    digest = digest_file(b"import { draw } from './draw.js'; import 'react'; fetch('/rows.json')", "", URL)
    assert [link.url for link in digest.links] == ["https://example.org/js/draw.js"]
    assert load_digest(digest.data).routines[0].deeds == Deed.FETCHES


@pytest.mark.parametrize("junk", ["(", "}", "`${", "=/[", "/* ", "'\\", "a(){", "\ud800"])
def test_broken_code_does_not_hide_what_came_before_it(junk):
    assert written_on_loading(f"{WRITE}; {junk * 5000}") == [LIST]
