import re
from pathlib import Path

from app.settings import Settings

EXAMPLE = (Path(__file__).parents[1] / ".env.example").read_text()


def test_the_example_lists_every_setting_with_its_default(tmp_path):
    lines = re.findall(r"^#(WEBTOOLS_(\w+)=.*)$", EXAMPLE, re.M)
    assert {name.lower() for _, name in lines} == set(Settings.model_fields)
    (tmp_path / ".env").write_text("\n".join(line for line, _ in lines))
    assert Settings(_env_file=tmp_path / ".env").model_dump() == Settings(_env_file=None).model_dump()


def test_an_env_file_as_notepad_saves_it(tmp_path):
    (tmp_path / ".env").write_bytes("\ufeffWEBTOOLS_DOWNLOAD_ROOTS = ./下载, /projects/data,\r\nOTHER=1\r\n".encode())
    assert Settings(_env_file=tmp_path / ".env").download_roots == [Path("下载"), Path("/projects/data")]
