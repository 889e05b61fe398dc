"""Makes Chromium on Linux trust a private authority. It reads only an NSS database in its home folder.

So it gets a home of its own, like the user's but for that database. Its switches for this would skip other checks too.
"""

import ctypes
import logging
import os
import shutil
import sys
import threading
from contextlib import suppress
from ctypes import byref, c_char_p, c_int, c_uint, c_ulong, c_void_p
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory

from app.net import trust

logger = logging.getLogger(__name__)
_DATABASES = (".pki/nssdb", ".local/share/pki/nssdb")
_FILES = ("cert9.db", "key4.db")
_MEMORY = "/dev/shm"
_nss_lock = threading.Lock()


def trusting_home(folder: Path) -> Path | None:
    """A home folder made inside `folder`, or None if the user's own will do. Blocks."""
    if sys.platform != "linux" or not (certificates := trust.private_authorities()):
        return None
    own, home = Path(os.environ.get("HOME", folder)), folder / "home"
    database = home / _DATABASES[0]
    try:
        database.mkdir(parents=True)
        with suppress(OSError):
            for entry in own.glob(".*"):
                if entry.name != ".pki":
                    (home / entry.name).symlink_to(entry)  # For the user's fonts and display.
        # NSS syncs several times for each certificate, which on a disk takes seconds for a whole bundle.
        with _nss_lock, TemporaryDirectory(dir=_MEMORY if os.access(_MEMORY, os.W_OK) else folder) as draft:
            if existing := next((own / name for name in _DATABASES if (own / name / _FILES[0]).exists()), None):
                _copy_database(existing, Path(draft))
            _add_trusted(Path(draft), certificates)
            _copy_database(Path(draft), database)
    except OSError as error:
        logger.warning("The browser will not trust the authorities in SSL_CERT_FILE or REQUESTS_CA_BUNDLE: %s", error)
        return None
    return home


def _copy_database(source: Path, target: Path) -> None:
    for name in _FILES:
        shutil.copyfile(source / name, target / name)


def _add_trusted(database: Path, certificates: list[bytes]) -> None:
    """As `certutil -A` does. That program is seldom installed, but Chromium needs its libraries."""
    nss, smime = ctypes.CDLL("libnss3.so"), ctypes.CDLL("libsmime3.so")
    nss.PK11_GetInternalKeySlot.restype = smime.CERT_DecodeCertFromPackage.restype = c_void_p
    if nss.NSS_InitReadWrite(b"sql:" + bytes(database)):
        raise OSError("NSS could not open its database")
    slot = c_void_p(nss.PK11_GetInternalKeySlot())
    try:
        if nss.PK11_NeedUserInit(slot):
            nss.PK11_InitPin(slot, None, b"")
        for encoded in certificates:
            certificate = c_void_p(smime.CERT_DecodeCertFromPackage(c_char_p(encoded), c_int(len(encoded))))
            if not certificate:
                continue
            # Trusted to certify servers, and as a server's own certificate.
            nss.CERT_DecodeTrustString(byref(flags := (c_uint * 3)()), b"CP,,")
            failed = nss.PK11_ImportCert(slot, certificate, c_ulong(0), sha256(encoded).hexdigest().encode(), 0)
            failed = failed or nss.CERT_ChangeCertTrust(None, certificate, byref(flags))
            nss.CERT_DestroyCertificate(certificate)
            if failed:
                raise OSError("NSS refused a certificate; its database may have a password")
    finally:
        nss.PK11_FreeSlot(slot)
        nss.NSS_Shutdown()
