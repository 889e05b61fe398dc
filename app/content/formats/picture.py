"""Pictures: their size."""

import io

from PIL import Image

from app.content.document import Document, Source
from app.content.formats.limits import damaged, unreadable

_FORMATS = ("PNG", "JPEG", "GIF", "WEBP", "BMP", "TIFF", "AVIF")


def read(source: Source, kind: str) -> Document:
    try:
        picture = Image.open(io.BytesIO(source.body), formats=_FORMATS)
    except Image.DecompressionBombError as error:
        raise unreadable("too_large", "This picture has too many pixels to be read.") from error
    except (OSError, ValueError) as error:
        raise damaged("picture") from error
    return Document(f"A picture of {picture.width} × {picture.height} pixels.", kind)
