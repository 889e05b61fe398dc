"""Kinds of page that need a browser, and look-alikes that do not.

Deployed sites hold few of some kinds, so `training.rendering` fits to these too.
"""

# A page reads best on one line.
# ruff: noqa: E501
from support.html_pages import BUNDLE, FOOTER, MENU, article, page, prose, site

INTRO = f"<h1>Tide tables</h1>{prose(2)}"
TEASERS = f"<div class=more-stories>{prose(30)}</div>"
ANALYTICS = "<script async src='https://www.googletagmanager.com/gtag/js'></script><script>dataLayer.push(1)</script>"
ROWS = "<ul id=list>" + "".join(f"<li>Item number {n} of the catalogue</li>" for n in range(10)) + "</ul>"
MANY_SCRIPTS = "".join(f"<script src=https://cdn.example.net/{n}.js></script>" for n in range(20))
DATE = "<meta property=article:published_time content=2026-03-01>"
FILL_MENU = "fetch('/dishes').then(r => r.text()).then(t => document.getElementById('menu').innerHTML = t)"


def script(code):
    return f"<script>{code}</script>"


NEED_A_BROWSER = [
    page(f"<div id=root></div>{BUNDLE}"),
    page(f"<app-root></app-root>{BUNDLE}"),
    page("<div id=x7></div><script type=module>import('/a.js')</script>"),
    page(f"{MENU}{INTRO}<div id=swagger-ui></div>{FOOTER}{BUNDLE}"),
    page(f"{MENU}<main></main>{TEASERS}{FOOTER}{BUNDLE}"),
    page(f"{MENU}<main><h1>Tides</h1><div class=body></div></main>{TEASERS}{BUNDLE}"),
    page(f"{MENU}<div><h1>Tides</h1><div>Loading…</div></div>{TEASERS}{BUNDLE}"),
    page(f"{MENU}<div id=content></div>{TEASERS}{BUNDLE}"),
    page(f"{MENU}<article id=story></article>{TEASERS}{BUNDLE}"),
    site(f"{INTRO}<table><thead><tr><th>Port<th>Time<tbody></tbody></table>{BUNDLE}"),
    site(f"{INTRO}{prose(40)}<table><tr><th>Port<th>Time<tr><td colspan=2>加载中...</table>{BUNDLE}"),
    site(f"{INTRO}<div class='card skeleton'></div>{BUNDLE}"),
    site(f"{INTRO}<section aria-busy=true></section>{BUNDLE}"),
    site(f"{INTRO}<p>正在加载数据…</p>{BUNDLE}"),
    site(f"{INTRO}{prose(20)}<div id=rest>Loading the full report…</div>{BUNDLE}"),
    site(f"{INTRO}<p>High tide: {{{{ tide.time }}}}</p>{BUNDLE}"),
    site(f"{INTRO}<div id=tides></div>{BUNDLE}"),
    site(f"{INTRO}{prose(6)}<h2>Today</h2><div id=tides></div>{BUNDLE}"),
    site(f"{INTRO}{prose(6)}<tide-table></tide-table>" + script("customElements.define('tide-table', T)")),
    site(f"{INTRO}{prose(14)}<section id=results></section>{BUNDLE}"),
    site(f"{INTRO}<tide-table></tide-table>{BUNDLE}"),
    site(f"{INTRO}{prose(80)}<div hx-get=/rows hx-trigger=load></div>{BUNDLE}"),
    site(f"{INTRO}{prose(20)}<div hx-get=/rows hx-trigger=load></div>{BUNDLE}"),
    site(
        f"{INTRO}{prose(20)}<div id=t></div>"
        + script("fetch('/t').then(r => r.text()).then(t => document.getElementById('t').innerHTML = t)")
    ),
    site(
        f"{INTRO}{prose(20)}<div id=t></div>"
        + script("const box = document.querySelector('#t'); new WebSocket(u).onmessage = e => box.append(e.data)")
    ),
    site(
        f"{INTRO}{prose(20)}<div id=t></div>" + script("fetch('/t').then(r => r.text()).then(x => { t.innerHTML = x })")
    ),
    site(
        f"{INTRO}{prose(20)}<div id=t></div>"
        + script("const $ = id => document.getElementById(id); fetch('/t').then(x => show($('t'), x))")
    ),
    site(
        f"{INTRO}{prose(6)}<p>Price: <span id=price>--</span></p>"
        + script("fetch('/p').then(r => r.text()).then(p => $('#price').text(p))")
    ),
    site(
        f"{INTRO}{prose(6)}<div id=t></div>"
        + script("setTimeout(() => { document.getElementById('t').textContent = 'x' }, 900)")
    ),
    site(f"{INTRO}{prose(6)}" + script("document.write('<p>' + tide + '</p>')")),
    site(
        f"{INTRO}{prose(6)}{ROWS}<div id=end></div>"
        + script(
            "const list = document.getElementById('list'); new IntersectionObserver(() => list.append(row())).observe(end)"
        )
    ),
    site(f"{INTRO}{prose(6)}{ROWS}<div class=sentinel></div>{BUNDLE}"),
    site(f"<h1>Pier café</h1>{prose(6)}<div id=menu></div>" + script(FILL_MENU)),
    page(f"<h1>Pier café</h1>{prose(3)}<div id=menu></div>" + script(FILL_MENU)),
    site(f"<h1>Pier café</h1>{prose(45)}<div id=menu></div>" + script(FILL_MENU), head=DATE),
    site(f"<h1>Notes</h1><div data-src=notes.md></div>{BUNDLE}"),
    site(
        "<p data-i18n=tide>La marée monte deux fois par jour dans le port, et descend tout aussi souvent.</p>" * 30
        + script("fetch(`/${navigator.language}.json`).then(r => r.json()).then(translate)")
    ),
    page(f"{MENU}<main></main>{TEASERS * 3}{MANY_SCRIPTS}", head=DATE),
    page(f"<div id=root></div><div class=small-print>{prose(5)}</div>{MANY_SCRIPTS}"),
    site(f"{INTRO}<p>Loading…</p>{MANY_SCRIPTS}"),
    site(f"<h1>Tides</h1>{'<div class=skeleton></div>' * 6}{MANY_SCRIPTS}", head=DATE),
    page("<p>Taking you to the new site.</p>" + script("window.location.href = '/new'")),
    site(f"<p>This page has moved.</p>{prose(5)}" + script("location.replace('/new')")),
    page(script("document.cookie = 'ok=1'; location.reload()")),
    page("<form action=/in method=post><input type=hidden name=t></form>").replace(
        "<body>", "<body onload='document.forms[0].submit()'>"
    ),
    page("<iframe src='https://other.example/article'></iframe>"),
    page("<iframe src='/embed/report'></iframe>"),
    "<frameset><frame src=menu.html><frame src=text.html></frameset>",
    page(f"{MENU}<main><h1>Report</h1><iframe src=/report></iframe></main>{TEASERS}"),
]
COMPLETE = [
    article(),
    article(BUNDLE + ANALYTICS),
    page(f"<div id=root>{prose()}</div>{BUNDLE}"),
    page("<h1>Opening hours</h1><p>Daily, 9 to 5.</p>"),
    site(f"<h1>Uploading</h1><p>This has moved to the guide.</p><div class=clearer></div>{BUNDLE}"),
    page(f"<h1>Opening hours</h1><p>Daily, 9 to 5.</p>{ANALYTICS}{BUNDLE}"),
    page("<h1>Hours</h1><p>Daily.</p><script type=application/ld+json>{}</script><div id=x></div>"),
    page(
        "<h1>Hours</h1><p>Daily.</p><footer><span id=y></span></footer>"
        + script("y.textContent = new Date().getFullYear()")
    ),
    article(f"<div id=comments>Loading comments…</div><div class=ad-slot id=ad1></div>{BUNDLE}"),
    article("<iframe src='https://www.youtube.com/embed/x'></iframe>"),
    article(f"<p>Write <code>{{{{ name }}}}</code> in the template.</p>{BUNDLE}"),
    article(f"<h2>Loading data</h2><p>Call the loader.</p>{BUNDLE}"),
    article(f"<div class=spinner style='display:none'></div><noscript>Please enable JavaScript.</noscript>{BUNDLE}"),
    article(script("window.visitor_location = 'EU'")),
    article(f"<div class=spinner>Loading…</div>{BUNDLE}", head="<link rel=stylesheet href=/site.css>"),
    page(f"<h1>Rope</h1>{prose(20)}{'<article><a href=/p>Tar</a><div></div></article>' * 3}{BUNDLE}"),
    site(f"{INTRO}<x-island>{prose(2)}</x-island>" + script("customElements.define('x-island', Island)")),
    article("<button id=b>Top</button>" + script("b.addEventListener('click', () => location.href = '/top')")),
]
