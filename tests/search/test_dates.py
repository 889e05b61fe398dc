from datetime import UTC, datetime

import pytest

from app.search.dates import read_date, split_date
from app.search.query import Period

NOW = datetime(2027, 1, 2, 18, 30, tzinfo=UTC)


@pytest.mark.parametrize(
    ("shown", "iso"),
    [
        *((shown, "2024-09-15") for shown in ("Sep 15, 2024", "15 Sept 2024", "September 15, 2024", "15.09.2024")),
        *((shown, "2024-09-15") for shown in ("2024年9月15日", "2024-9-15", "2024/09/15", "15/09/2024", "9/15/2024")),
        *(
            (shown, "2019-08-16")
            for shown in ("16. Aug. 2019", "16 août 2019", "16 de ago. de 2019", "16 авг. 2019 г.")
        ),
        ("9. März 2024", "2024-03-09"),
        ("3 juil. 2024", "2024-07-03"),
        ("12月30日", "2026-12-30"),
        *((shown, "2027-01-01") for shown in ("1 day ago", "a day ago", "Il y a 1 jour", "昨天", "昨天 09:15")),
        *((shown, "2026-12-28") for shown in ("5\u00a0天之前", "5天前", "vor 5 Tagen", "hace 5 días", "5 日前")),
        *(
            (shown, "2027-01-02T03:30:00Z")
            for shown in ("15 hours ago", "15\u2002小时之前", "Il y a 15 heures", "15h ago")
        ),
        ("10 minutes ago", "2027-01-02T18:20:00Z"),
        ("2 weeks ago", "2026-12-19"),
        ("1 个月前", "2026-12-03"),
        ("2024-08-17T00:00:00.0000000", "2024-08-17"),
        ("2024-08-17T01:00:00+08:00", "2024-08-16T17:00:00Z"),
        *((shown, None) for shown in ("5 days", "03/04/2024", "Feb 30, 2024", "Chapter 15, 2024", "2024", "")),
        ("0001-01-01T00:00:00+08:00", None),
    ],
)
def test_read_date(shown, iso):
    assert read_date(shown, NOW) == iso


@pytest.mark.parametrize(
    ("snippet", "parts"),
    [
        ("Jul 12, 2025· Text · more", ("2025-07-12", "Text · more")),
        ("2014年6月12日 - 核心提示", ("2014-06-12", "核心提示")),
        ("4.5 stars · Text", (None, "4.5 stars · Text")),
        ("2026年1月1日起，禁止生产", (None, "2026年1月1日起，禁止生产")),
    ],
)
def test_only_a_leading_date_is_taken_from_a_snippet(snippet, parts):
    assert split_date(snippet, NOW) == parts


@pytest.mark.parametrize(
    ("tbs", "inside", "outside"),
    [
        ("qdr:h", "1 hour ago", "2 hours ago"),
        ("qdr:h", "Jan 2, 2027", "1 day ago"),
        ("qdr:d", "1 day ago", "2 days ago"),
        ("qdr:d3", "3 days ago", "4 days ago"),
        ("qdr:w", "Dec 26, 2026", "Dec 25, 2026"),
        ("qdr:m", "1 month ago", "2 months ago"),
        ("qdr:y", "Jan 2, 2026", "Jan 1, 2026"),
        ("qdr:y9999", "Jan 2, 1980", "Jan 2, 2030"),
    ],
)
def test_range_ends(tbs, inside, outside):
    period = Period.parse(tbs, NOW)
    assert period.holds(read_date(inside, NOW))
    assert not period.holds(read_date(outside, NOW))
