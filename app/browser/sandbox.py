"""What to do where Chromium's sandbox cannot start. The service never turns it off by itself."""

import hashlib
import shlex
from contextlib import suppress
from pathlib import Path

# Ubuntu 23.10 and later give user namespaces only to programs that have a profile.
APPARMOR_SWITCH = Path("/proc/sys/kernel/apparmor_restrict_unprivileged_userns")
_LAST_RESORT = "WEBTOOLS_BROWSER_SANDBOX=false runs pages without it, which is safe only in a container."


def cure(program: Path) -> str:
    if not _apparmor_restricts():
        return f"The service's operator can allow user namespaces. {_LAST_RESORT}"
    path = str(program.resolve())
    name = f"webtools-browser-{hashlib.sha256(path.encode()).hexdigest()[:8]}"
    literal = "".join(f"\\{character}" if character in '\\"*?[]{}^@' else character for character in path)
    profile = ("abi <abi/4.0>,", f'profile {name} "{literal}" flags=(unconfined) {{', "  userns,", "}")
    file = f"/etc/apparmor.d/{name}"
    command = f"printf '%s\\n' {shlex.join(profile)} | sudo tee {file} && sudo apparmor_parser -r {file}"
    return f"AppArmor denies it. The service's operator can install Google Chrome, or allow this browser: {command}"


def _apparmor_restricts() -> bool:
    with suppress(OSError):
        return APPARMOR_SWITCH.read_text().strip() == "1"
    return False
