"""A picture in a form that models' APIs take. They refuse a whole conversation over one that is too large."""

import io
import math
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from PIL.Image import Image

MAX_PARTS = 8
MAX_BYTES = 3_700_000
"""Of all that one reply attaches: under 5 MB in base64."""
_MAX_SIDE = 2000
# Many models shrink a picture whose longer side is past this, and small text with it.
_PART_SIDE = 1568
# A line that one part cuts through is whole in the next.
_OVERLAP = 48
_MEDIA_TYPES = {"PNG": "image/png", "JPEG": "image/jpeg", "WEBP": "image/webp"}


class Fitted(NamedTuple):
    parts: list[tuple[str, bytes]]
    """Each with its media type."""
    note: str | None = None


def fit_picture(path: Path, max_parts: int, max_bytes: int) -> Fitted:
    """As it is if it can be; else scaled down, or cut into parts if it is tall. Runs in a worker."""
    from PIL import ExifTags, Image, ImageOps

    with Image.open(path) as original:
        original.load()
        is_plain = original.getexif().get(ExifTags.Base.Orientation, 1) == 1 and getattr(original, "n_frames", 1) == 1
        media_type = _MEDIA_TYPES.get(original.format or "") if original.mode != "CMYK" else None
        if media_type and is_plain and max(original.size) <= _MAX_SIDE and path.stat().st_size <= max_bytes:
            return Fitted([(media_type, path.read_bytes())])
        is_photo = original.format in ("JPEG", "MPO")
        picture = _in_rgb(ImageOps.exif_transpose(original))
    width, height = picture.size
    if height <= _MAX_SIDE or (height <= 2 * width and width > _PART_SIDE):
        return Fitted([_encode(_shrunk(picture, _MAX_SIDE / max(width, height)), max_bytes, is_photo)])
    picture = _shrunk(picture, _PART_SIDE / width)
    step = _PART_SIDE - _OVERLAP
    count = max(1, min(math.ceil((picture.height - _OVERLAP) / step), max_parts))
    boxes = [(0, top, picture.width, min(top + _PART_SIDE, picture.height)) for top in range(0, count * step, step)]
    note = f"The picture is tall, so it is attached in {count} parts from the top, which overlap a little."
    if (bottom := boxes[-1][3]) < picture.height:
        note = (
            f"The picture is tall, so only its top {bottom / picture.height:.0%} is attached. Its fileUrl has it all."
        )
    return Fitted([_encode(picture.crop(box), max_bytes // count, is_photo) for box in boxes], note)


def _shrunk(picture: "Image", scale: float) -> "Image":
    """Pillow's `thumbnail` can round a side down to nothing."""
    if scale >= 1:
        return picture
    return picture.resize((max(1, round(picture.width * scale)), max(1, round(picture.height * scale))), reducing_gap=2)


def _in_rgb(picture: "Image") -> "Image":
    from PIL import Image

    if picture.mode.startswith("I;16"):
        picture = picture.convert("I").point(lambda value: value / 256)  # Converting would clip.
    if not picture.has_transparency_data:
        return picture.convert("RGB")
    return Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture.convert("RGBA")).convert("RGB")


def _encode(picture: "Image", max_bytes: int, is_photo: bool) -> tuple[str, bytes]:
    """Without loss if that fits, since text suffers most."""
    if not is_photo and len(data := _saved(picture, "PNG", compress_level=3)) <= max_bytes:
        return "image/png", data
    while len(data := _saved(picture, "JPEG", quality=80)) > max_bytes:
        picture = _shrunk(picture, 0.8)
    return "image/jpeg", data


def _saved(picture: "Image", name: str, **options: int) -> bytes:
    picture.save(file := io.BytesIO(), name, **options)
    return file.getvalue()
