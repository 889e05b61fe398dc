import io
import random

import pytest
from PIL import ExifTags, Image

from app.api.pictures import MAX_BYTES, MAX_PARTS, fit_picture


def fitted(tmp_path, picture, name, max_bytes=MAX_BYTES, **options):
    picture.save(path := tmp_path / name, **options)
    parts, note = fit_picture(path, MAX_PARTS, max_bytes)
    opened = [Image.open(io.BytesIO(data)) for _, data in parts]
    assert [kind for kind, _ in parts] == [part.get_format_mimetype() for part in opened]
    assert {part.format for part in opened} <= {"PNG", "JPEG", "WEBP"}
    assert sum(len(data) for _, data in parts) <= max_bytes and max(max(part.size) for part in opened) <= 2000
    return opened, note


def test_a_tall_screenshot_is_cut_and_not_scaled(tmp_path):
    picture = Image.linear_gradient("L").resize((1280, 11154))
    parts, note = fitted(tmp_path, picture, "a.png")
    assert len(parts) == 8 and {part.width for part in parts} == {1280} and "8 parts" in note
    assert parts[-1].convert("L").tobytes() == picture.crop((0, 7 * 1520, 1280, 11154)).tobytes()


def test_what_is_not_attached_is_said(tmp_path):
    assert "top 61%" in fitted(tmp_path, Image.new("L", (100, 20_000)), "a.png")[1]


@pytest.mark.parametrize(
    ("mode", "size", "name", "expected"),
    [
        ("RGB", (3000, 4000), "a.jpg", (1500, 2000)),
        ("P", (8000, 2), "a.gif", (2000, 1)),
        ("CMYK", (30, 20), "a.jpg", (30, 20)),
        ("1", (30, 20), "a.bmp", (30, 20)),
    ],
)
def test_other_pictures_are_scaled_and_converted(tmp_path, mode, size, name, expected):
    [part], note = fitted(tmp_path, Image.new(mode, size), name)
    assert (part.size, part.mode, note) == (expected, "RGB", None)


def test_colours_and_orientation_survive(tmp_path):
    assert fitted(tmp_path, Image.new("RGBA", (9, 9)), "a.tiff")[0][0].getpixel((0, 0)) == (255, 255, 255)
    assert fitted(tmp_path, Image.new("I;16", (9, 9), 0x8000), "a.tiff")[0][0].getpixel((0, 0)) == (128, 128, 128)
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    assert fitted(tmp_path, Image.new("RGB", (30, 20)), "a.jpg", exif=exif)[0][0].size == (20, 30)


def test_a_picture_of_too_many_bytes_is_made_smaller(tmp_path):
    noise = Image.frombytes("RGB", (600, 600), random.Random(0).randbytes(3 * 600 * 600))
    assert fitted(tmp_path, noise, "a.png", max_bytes=100_000)[0][0].format == "JPEG"
