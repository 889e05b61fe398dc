"""Pictures: their size and, where OCR is installed, their text."""

import io
import math
import time
import warnings
from collections.abc import Iterator
from itertools import pairwise

from PIL import Image, ImageOps, ImageStat

from app.content.document import Document, Source
from app.content.formats import ocr
from app.content.formats.limits import damaged, unreadable
from app.content.formats.pdf_page import Page, asked_page, page_url
from app.content.landmarks import page_mark

MAX_PIXELS = 64_000_000
"""For OCR. A larger picture is only measured."""
_FORMATS = ("PNG", "JPEG", "GIF", "WEBP", "BMP", "TIFF", "AVIF")
_SMALLEST_SIDE = 12


def read(source: Source, kind: str) -> Document:
    try:
        with warnings.catch_warnings(action="ignore"):
            picture = Image.open(io.BytesIO(source.body), formats=_FORMATS)
            document = Document(f"A picture of {picture.width} × {picture.height} pixels.", kind)
            if not ocr.installed():
                document.note = f"Any text in it was not read. {ocr.HOW_TO_INSTALL}"
            elif min(picture.size) >= _SMALLEST_SIDE:
                _add_text(document, picture, source)
    except Image.DecompressionBombError as error:
        raise unreadable("too_large", "This picture has too many pixels to be opened.") from error
    except (OSError, SyntaxError, EOFError) as error:
        raise damaged("picture") from error
    return document


def _add_text(document: Document, picture: Image.Image, source: Source) -> None:
    """The frames of a TIFF are its pages, as are the parts of a picture that is too tall to read at once."""
    from app.content.formats.pdf_markdown import markdown

    started = time.monotonic()
    frames = getattr(picture, "n_frames", 1) if picture.format == "TIFF" else 1
    if frames == 1 and picture.width * picture.height > MAX_PIXELS:
        document.note = f"Its text was not read, since it has more than {MAX_PIXELS:,} pixels."
        return
    strips = list(_strips(ImageOps.exif_transpose(picture))) if frames == 1 else []
    count = len(strips) or frames
    first = asked if (asked := asked_page(source.url)) <= count else 1
    pages: dict[int, Page] = {}
    for number in ocr.in_time(range(first, count + 1), started, source.seconds):
        if not strips:
            picture.seek(number - 1)
            if picture.width * picture.height > MAX_PIXELS:
                raise Image.DecompressionBombError
        pages[number] = ocr.recognise(_for_ocr(strips[number - 1] if strips else picture))
    texts = [f"{page_mark(n)}\n\n{text}" if count > 1 else text for n, text in markdown(pages).items() if text]
    document.content = "\n\n".join([document.content, *texts])
    document.note = f"Its text was read {ocr.CAUTION}" if texts else "OCR found no text in it."
    if len(pages) < count:
        document.partial = True
        document.note += f" Only pages {first}-{max(pages)} of its {count} were read."
    if max(pages) < count:
        document.next_page = page_url(source.url, max(pages) + 1)


def _strips(picture: Image.Image) -> Iterator[Image.Image]:
    """A long screenshot, cut where it is plainest, so between its lines."""
    width, height = picture.size
    step = max(round(1.4 * width), 1200)
    if height < 1.5 * step:
        yield picture
        return

    def business(y: int) -> float:
        return ImageStat.Stat(picture.crop((0, y - 2, width, y + 2)).convert("L")).var[0]

    count = math.ceil(height / step)
    cuts = [min(range(y - 60, y + 60, 2), key=business) for y in (height * n // count for n in range(1, count))]
    for top, bottom in pairwise([0, *cuts, height]):
        yield picture.crop((0, top, width, bottom))


def _for_ocr(picture: Image.Image) -> Image.Image:
    if picture.mode.startswith("I"):
        picture = picture.point(lambda level: level / 256)
    if picture.has_transparency_data:
        picture = picture.convert("RGBA")
        ink = ImageStat.Stat(picture.convert("L"), picture.getchannel("A"))
        backdrop = "black" if ink.count[0] and ink.extrema[0][0] > 160 else "white"
        picture = Image.alpha_composite(Image.new("RGBA", picture.size, backdrop), picture)
    # The text of a screenshot is small, and reads better enlarged.
    scale = min(ocr.scale_for(*picture.size), 1.5)
    size = max(1, round(picture.width * scale)), max(1, round(picture.height * scale))
    return picture.convert("RGB").resize(size, Image.Resampling.BICUBIC, reducing_gap=2)
