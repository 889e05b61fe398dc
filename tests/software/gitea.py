"""A Gitea on loopback, with a README, a source file, a pull request, a thread, two pages of issues and a secret."""

import base64
import getpass
import os
from contextlib import asynccontextmanager

import httpx

from support.processes import run
from support.servers import closed_port
from tests.software.programs import listening

SETTINGS = """
RUN_USER = {user}
I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = true
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = http://127.0.0.1:{port}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = MEMORY
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2_v1
DISABLE_GIT_HOOKS = true
[cron.update_checker]
ENABLED = false
[picture]
DISABLE_GRAVATAR = true
ENABLE_FEDERATED_AVATAR = false
[actions]
ENABLED = false
[ui]
ISSUE_PAGING_NUM = 4
"""
README = """# Tide tables

Predicts the tide for **any** harbour. 支持中文港口名称。

| Harbour | Range (m) |
| --- | --- |
| Skerry | 4.2 |
| Longsand | 6.8 |

```python
for hour in range(24):
    print(height(hour) * 2)
```

- [x] Spring tides
- [ ] Storm surges

> [!WARNING]
> Never use it to navigate.

<details><summary>Why harmonics?</summary>

The moon and the sun each add a wave.

</details>

The height is $h = A \\cos(\\omega t)$ at any time.[^1]

[^1]: Measured from chart datum.
"""
SOURCE = '''import math

PERIOD = 12.0


def height(hour):
    """Metres above chart datum."""
    return 2.1 * math.cos(2 * math.pi * hour / PERIOD)
'''
OPENING = "High water at Skerry comes 25 minutes later each day than the table says."
COMMENTS = [
    ("bruno", "I see it too, with this call:\n\n```python\nheight(12)\n```"),
    ("chen", "周期应该是 12.42 小时，不是 12 小时。"),
    ("bruno", "+1"),
    ("alice", "> I see it too\n\nThanks, the period was wrong."),
]
OTHER_ISSUES = ["Add Longsand", "Neap tides are too high", "支持农历日期", "Export as CSV", "Document the datum"]
PRIVATE = "The bar at Skerry has silted up to within two metres of the surface."
PASSWORD = "only-for-this-test"


@asynccontextmanager
async def gitea(program, folder):
    """Gives the repository's URL."""
    port = closed_port()
    (folder / "app.ini").write_text(SETTINGS.format(user=getpass.getuser(), port=port))
    command = (program, "--work-path", folder, "--config", folder / "app.ini")
    options = {"cwd": folder, "env": {**os.environ, "HOME": str(folder)}}
    admin = ("--admin", "--username", "alice", "--password", PASSWORD, "--email", "alice@example.org")
    for step in (("migrate",), ("admin", "user", "create", *admin, "--must-change-password=false")):
        done = await run(*command, *step, **options)
        assert done.code == 0, done
    async with listening(port, *command, "web", **options) as url:
        async with httpx.AsyncClient(base_url=f"{url}/api/v1", auth=("alice", PASSWORD), timeout=60) as client:
            await _fill(client)
        yield f"{url}/alice/tides"


async def _fill(client):
    async def send(path, method="POST", user="alice", **body):
        answer = await client.request(method, path, json=body, headers={"Sudo": user})
        assert answer.is_success, answer.text
        return answer.json()

    def file(operation, path, text, **more):
        return {"operation": operation, "path": path, "content": base64.b64encode(text.encode()).decode(), **more}

    for user in ("bruno", "chen"):
        account = {"username": user, "email": f"{user}@example.org", "password": PASSWORD}
        await send("/admin/users", **account, must_change_password=False)
    await send("/user/repos", name="tides", description="Tide tables for small harbours", default_branch="main")
    repo = "/repos/alice/tides"
    files = [file("create", "README.md", README), file("create", "tides.py", SOURCE)]
    first = await send(f"{repo}/contents", files=files, message="Predict the tide")

    label = await send(f"{repo}/labels", name="wrong-result", color="#ee0701")
    await send(f"{repo}/issues", user="chen", title="High water drifts", body=OPENING)
    await send(f"{repo}/issues/1/labels", labels=[label["id"]])
    for user, body in COMMENTS:
        await send(f"{repo}/issues/1/comments", user=user, body=body)
    await send(f"{repo}/issues/1", "PATCH", state="closed")

    change = file("update", "tides.py", SOURCE.replace("12.0", "12.42"), sha=first["files"][1]["sha"])
    await send(f"{repo}/contents", files=[change], message="Use the lunar period", branch="main", new_branch="lunar")
    await send(f"{repo}/pulls", title="Use the lunar period", body="The moon sets the pace.", head="lunar", base="main")
    for title in OTHER_ISSUES:
        await send(f"{repo}/issues", user="bruno", title=title)

    await send("/user/repos", name="soundings", private=True, default_branch="main")
    await send("/repos/alice/soundings/contents", files=[file("create", "README.md", PRIVATE)], message="Sound the bar")
