"""Which link, if any, is the next page."""

import pytest

from support.html_pages import article, read

SITE = "https://example.org"
NUMBERS = "<a href='{0}1'>1</a> <b>2</b> <a href='{0}3'>3</a> <a href='{0}4'>4</a>"


@pytest.mark.parametrize(
    ("path", "pager", "following"),
    [
        ("/cars", "<a href='?_next=100'>Next page</a>", "/cars?_next=100"),
        ("/", "<nav><a href=/page/2/>Older posts</a></nav>", "/page/2/"),
        ("/blog/", "<a class='extend next' href=/blog/page/2/><i></i></a>", "/blog/page/2/"),
        (
            "/blog/page/2/",
            "<a href=/blog/>‹</a><a href=/blog/page/3/>›</a><a href=/blog/page/9/>»</a>",
            "/blog/page/3/",
        ),
        ("/news", "<a rel=next href='/news?p=2'>More</a>", "/news?p=2"),
        ("/t/7?page=2", NUMBERS.format("/t/7?page="), "/t/7?page=3"),
        ("/issues?q=a", "<a href='/issues?q=a&after=Y3Vy'>Next</a>", "/issues?q=a&after=Y3Vy"),
        ("/tzgg/index.html", "<a href=index_1.html>下一页</a><a href=index_9.html>尾页</a>", "/tzgg/index_1.html"),
        ("/a/318.html", "<b>1</b><a href=318_2.html>2</a><a href=318_3.html>3</a>", "/a/318_2.html"),
        ("/thread-5-2-1.html", f"<div>{NUMBERS.format('/x')}<a href=/x3>Next »</a></div>", "/x3"),
        ("/shop", "<a aria-label='Go to next page' href=/shop/b><svg></svg></a>", "/shop/b"),
        ("/list", "<link rel=next href='/list?offset=20'>", "/list?offset=20"),
    ],
)
def test_a_pager_gives_the_next_page(path, pager, following):
    assert read(article(pager), url=SITE + path).next_page == SITE + following


@pytest.mark.parametrize(
    ("path", "links"),
    [
        ("/2026/tides/", "<a rel=next href=/2026/ferries/>Next post: Ferries</a>"),
        ("/?p=41", "<a rel=next href='/?p=57'>Ferries</a>"),
        ("/a/318.html", "<li class=next><a href=319.html>下一篇：轮渡</a></li>"),
        ("/events", "<a href='/events?month=2027-02'>»</a>"),
        ("/", "<a class=carousel-control-next href=#slides>Next</a>"),
        ("/list?page=9", "<li class=disabled><a href='?page=10'>Next page</a></li>"),
        ("/list?page=9", "<a href='?page=8'>8</a><a href='?page=9'>下一页</a>"),
        ("/list", "<a href='javascript:go(2)'>下一页</a>"),
        ("/list", "<a href='https://other.example/list?page=2'>Next page</a>"),
        ("/list", "<a href='http://[bad'>Next page</a>"),
    ],
)
def test_other_links_are_no_next_page(path, links):
    assert read(article(links), url=SITE + path).next_page is None


def test_many_links_to_more_do_not_hide_the_pager():
    cards = "".join(f"<p>Story {n} <a href=/story-{n}>More…</a></p>" for n in range(100))
    assert read(article(f"{cards}<a href='?p=2'>Next page</a>"), url=f"{SITE}/news").next_page == f"{SITE}/news?p=2"
