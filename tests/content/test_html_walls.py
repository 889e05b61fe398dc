# A page reads best on one line.
# ruff: noqa: E501
import gzip

import pytest

from support.html_pages import BUNDLE, FOOTER, MENU, article, page, prose, read, site

LOGIN_FORM = (
    "<form><label>Email <input name=u></label><label>Password <input type=password></label><button>Go</button></form>"
)
COOKIE_BANNER = (
    "<div class=cookie-banner><h2>We value your privacy</h2><p>We and our partners use cookies to improve your experience. "
    "Accept cookies to continue.</p><button>Accept all</button></div>"
)
CHALLENGES = [
    page("", "Just a moment..."),
    page(
        "<h1>example.org</h1><p>Verifying you are human. This may take a few seconds.</p><p>example.org needs to review the security of your connection before proceeding.</p><p>Ray ID: 8c1f Performance &amp; security by Cloudflare</p>",
        "example.org",
    ),
    page(
        "<h1>Sorry, you have been blocked</h1><h2>Why have I been blocked?</h2><p>This website is using a security service to protect itself from online attacks. The action you just performed triggered the security solution. There are several actions that could trigger this block including submitting a certain word or phrase, a SQL command or malformed data.</p><h2>What can I do to resolve this?</h2><p>You can email the site owner to let them know you were blocked.</p>",
        "Attention Required! | Cloudflare",
    ),
    page(
        '<h1>Access Denied</h1>You don\'t have permission to access "/x" on this server.<p>Reference #18.2d35',
        "Access Denied",
    ),
    page(
        "<p>Please enable JS and disable any ad blocker</p><script src='https://ct.captcha-delivery.com/c.js'></script>",
        "example.org",
    ),
    page("<iframe src='/_Incapsula_Resource?CWUDNSAI=9'></iframe>", ""),
    page("<p>Press &amp; Hold to confirm you are a human (and not a bot).</p>", "Shop"),
    page(
        "<h4>Enter the characters you see below</h4><p>Sorry, we just need to make sure you're not a robot. For best results, please make sure your browser is accepting cookies.</p>",
        "Shop",
    ),
    page(
        "<p>Our systems have detected unusual traffic from your computer network. This page checks to see if it's really you sending the requests, and not a robot.</p>",
        "https://example.org/search",
    ),
    page("<form><div class=cf-turnstile></div></form>", "example.org"),
    site("<h1>Security check</h1><p>Please complete the security check to access this site.</p>"),
    page("<h2>环境异常</h2><p>当前环境异常，完成验证后即可继续访问。</p><a href=/v>去验证</a>", ""),
    page("<div>网络不给力，请稍后重试</div><a href=/>返回首页</a>", "百度安全验证"),
    page("<p>亲，请拖动下方滑块完成验证</p><p>通过验证以确保正常访问</p>", "商城"),
    page(
        "<p>系统监测到您的网络环境存在异常，为保证您的正常访问，请点击下方验证按钮进行验证。在您验证完成前，该提示将多次出现。</p>",
        "安全验证 - 问答",
    ),
    page("<script>var arg1='3F2';document.cookie='acw_sc__v2='+arg1;location.reload()</script>", ""),
    page("<p>Please enable cookies to continue.</p>", "Journal"),
]
OTHER_WALLS = [
    page("<h1>Too Many Requests</h1><p>Please try again later.</p>", "Error"),
    page("<p>Whoa there. You are being rate limited.</p>", "Forum"),
    site("<p>您的访问过于频繁，请稍后再试。</p>"),
    page(
        "<h1>Before you continue to Example</h1><p>We use cookies and data to deliver and maintain our services, track outages and protect against spam, fraud and abuse.</p><p>If you choose to 'Accept all', we will also use cookies and data to develop new services and show personalised ads.</p><form><button>Reject all</button><button>Accept all</button></form>",
        "Before you continue",
    ),
    page(COOKIE_BANNER, "Daily News"),
    page(
        "<h1>Your choices</h1><p>This site uses cookies to personalise content and ads. By clicking Accept you agree to our use of cookies.</p><button>Accept all</button><button>Manage</button>",
        "Daily News",
    ),
    page(
        "<h1>隐私提示</h1><p>我们使用 Cookie 来改善体验。请同意我们的隐私政策后继续访问。</p><button>同意</button>",
        "新闻",
    ),
    site(
        f"<h1>Sign in</h1>{LOGIN_FORM}<a href=/reset>Forgot password?</a><p>New here? <a href=/join>Join now</a></p>",
        title="Sign in | Example",
    ),
    site("<h1>Quarterly report</h1><p>You must be logged in to view this page.</p>"),
    site("<h1>Members' area</h1><p>This content is for subscribers only. Log in or subscribe to continue reading.</p>"),
    site(f"<h2>Welcome back</h2>{LOGIN_FORM}"),
    site("<p>抱歉，您尚未登录，没有权限访问该版块</p>", title="提示信息 - 论坛"),
    site("<h1>年度报告</h1><p>登录后查看全文</p><a href=/login>立即登录</a>"),
    page("<h2>扫码登录</h2><p>打开手机客户端扫一扫</p><a href=/reg>注册</a>", "登录 - 社区"),
]


@pytest.mark.parametrize("status", [200, 403, 503])
@pytest.mark.parametrize("html", CHALLENGES + OTHER_WALLS)
def test_a_wall_is_blocked_at_any_status(html, status):
    document = read(html, status=status)
    assert document.failure is not None
    assert document.failure.code == "blocked"
    assert bool(document.render_reason) == (html in CHALLENGES)


@pytest.mark.parametrize(
    "options", [{"rendered": True}, {"selector": "h2"}, {"selector": ".none"}, {"format": "links"}]
)
def test_a_wall_is_blocked_however_it_is_read(options):
    assert read(CHALLENGES[2], **options).failure.code == "blocked"


def test_real_walls_are_blocked(shared_data):
    for name in (
        "baidu/blocked-verify",
        "bing/blocked-en-turnstile",
        "bing/blocked-zh-turnstile-site",
        "duckduckgo/blocked-anomaly",
    ):
        html = gzip.decompress((shared_data / "serps" / f"{name}.html.gz").read_bytes()).decode()
        assert read(html).failure.code == "blocked", name


@pytest.mark.parametrize(
    "html",
    [
        article("<p>The page says Just a moment... and asks to verify you are human.</p>", title="Just a moment..."),
        site(
            "<h1>What that page means</h1><p>If you see “Checking your browser” or “Verify you are human”, wait five seconds.</p>"
        ),
        site(f"<h1>Bot checks</h1><p>Sites ask you to verify you are human more often now.</p>{prose(2)}"),
        site(
            "<h1>微信提示环境异常怎么办</h1><p>打开文章时如果出现“当前环境异常，完成验证后即可继续访问”，通常是因为代理。关闭代理再试即可。</p>"
        ),
        site(
            f"<h1>429 Too Many Requests</h1><p>The status says that the client has sent too many requests in a given amount of time.</p>{prose(3)}",
            title="429 Too Many Requests - HTTP",
        ),
        site(
            "<h1>Login</h1><p>Send the user's name and password to this endpoint, which returns a token.</p><pre>POST /login</pre>",
            title="Login - API reference",
        ),
        site(
            "<h1>CAPTCHA</h1><p>A CAPTCHA is a test used in computing to tell whether the user is human.</p>",
            title="CAPTCHA - Glossary",
        ),
        page("<h1>Opening hours</h1><p>Daily, 9 to 5.</p>"),
        page("OK"),
        page("<p>今日休馆。</p>"),
        page(f"<h1>Opening hours</h1><p>Daily, 9 to 5.</p>{COOKIE_BANNER}"),
        page(f"<header>{LOGIN_FORM}</header><h1>Notice</h1><p>The pool is closed today.</p>"),
        page(
            f"<h1>Notice</h1><p>The pool is closed today for cleaning, and opens again on Monday.</p><div>{LOGIN_FORM}</div>"
        ),
        site("<h1>Notice</h1><p>The pool is closed today.</p><p>You must be logged in to post a comment.</p>"),
        site("<h1>通知</h1><p>泳池今日关闭。</p><p>请先登录后再评论</p>"),
        site(
            "<h1>Contact</h1><p>Write to us.</p><form><label>Message<textarea></textarea></label><div class=g-recaptcha></div></form>"
        ),
        site(
            "<h1>Cookie policy</h1><p>We use cookies to keep you signed in.</p><p>You can delete cookies in your browser.</p>",
            title="Cookie policy",
        ),
        page("<h1>Index</h1><ul><li><a href=a.zip>a.zip</a><li><a href=b.zip>b.zip</a></ul>"),
        page("<header><h1>Ada Lovelace</h1><p>Analyst, London.</p></header>"),
        page("<div id=root></div><h1>Notice</h1><p>The pool is closed today.</p>"),
        page("<img src=/comic.png alt='A comic'>"),
    ],
)
def test_an_article_about_walls_and_a_short_page_are_answers(html):
    document = read(html)
    assert document.failure is None
    assert document.content


@pytest.mark.parametrize(
    "dialog",
    [
        "<dialog open><h1>Before you continue</h1>"
        + "<p>We use cookies and data to deliver our services.</p>" * 30
        + "</dialog>",
        "<div id=gdpr-box><h2>我们重视您的隐私</h2><p>请同意我们的 Cookie 政策后继续访问。</p></div>",
        COOKIE_BANNER,
    ],
)
def test_a_consent_dialog_is_a_wall_only_with_nothing_under_it(dialog):
    shell = page(f"{dialog}<div id=app></div>{BUNDLE}")
    assert read(shell).render_reason and read(shell).failure.code == "no_content"
    assert read(shell, rendered=True).failure.code == "blocked"
    assert read(page(f"{dialog}<div id=app><p>The pool is closed today.</p></div>"), rendered=True).failure is None


def test_a_teaser_says_that_the_rest_is_withheld():
    document = read(site(f"<h1>Report</h1>{prose(3)}<p>Subscribe to continue reading.</p>"))
    assert document.failure is None
    assert "only its beginning" in document.note


@pytest.mark.parametrize("rendered", [False, True])
@pytest.mark.parametrize(
    "html",
    [
        "",
        page(" "),
        page(f"<div id=root></div><noscript>You need to enable JavaScript to run this app.</noscript>{BUNDLE}"),
        page("<div class=spinner></div><p>Loading…</p>"),
        page("<div>加载中，请稍候...</div>"),
        page("<h1>Dashboard</h1><p>Loading your data, please wait...</p>"),
        page("<p>This site requires JavaScript. Please enable JavaScript in your browser.</p>"),
        site(""),
        site("<h1>Orders</h1><p>Loading...</p>"),
        page(f"<div><a href=/>Home</a> <a href=/about>About</a></div><div id=app></div>{FOOTER}"),
        page(MENU + FOOTER),
    ],
)
def test_a_page_with_nothing_on_it_is_no_content(html, rendered):
    assert read(html, rendered=rendered).failure.code == "no_content"


@pytest.mark.parametrize(
    ("status", "text"), [(404, "Not Found"), (403, "403 Forbidden"), (500, ""), (503, "Down for maintenance")]
)
def test_an_error_page_is_left_to_its_status(status, text):
    assert read(page(f"<h1>{text}</h1>", text), status=status).failure is None


def test_status_429_is_a_rate_limit():
    assert "rate limit" in read(page("Slow down"), status=429).failure.message
