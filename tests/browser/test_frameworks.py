"""Apps built on the real frameworks, through WebFetch with nothing but their URL."""

import json

import pytest

from tests.browser.pages import FACT, STORY, page

JS = "text/javascript"


@pytest.fixture
def package(site, node_modules, program):
    """Serves a file of a package, and gives its path on the site."""

    def serve(name):
        site.serve(f"/{name}", (node_modules / name).read_bytes(), "text/css" if name.endswith(".css") else JS)
        return f"/{name}"

    site.serve("/story.json", json.dumps({"title": "Skerry Point", "text": FACT}), "application/json", delay=0.3)
    return serve


async def read(service, site, html, fragment=""):
    reply = await service.ok("WebFetch", url=site.serve("/", html) + fragment)
    assert reply["rendered"] and "note" not in reply, reply
    return reply["content"]


async def test_vue(service, site, package):
    app = """Vue.createApp({
      data: () => ({story: null}),
      async mounted() { this.story = await (await fetch('/story.json')).json() },
    }).mount('#app')"""
    body = '<div id=app><article v-if="story"><h1>{{ story.title }}</h1><p>{{ story.text }}</p></article></div>'
    head = f"<script src={package('vue/dist/vue.global.prod.js')}></script>"
    content = await read(service, site, page(body, app, head))
    assert "# Skerry Point" in content and FACT in content and "{{" not in content


async def test_react_with_suspense_and_a_long_concurrent_render(service, site, package, node_modules):
    modules = {
        "react": "react/cjs/react.production.js",
        "scheduler": "scheduler/cjs/scheduler.production.js",
        "react-dom": "react-dom/cjs/react-dom.production.js",
        "client": "react-dom/cjs/react-dom-client.production.js",
    }
    bundle = "const loaded = {}, require = name => loaded[name];" + "".join(
        f"(exports => {{ {(node_modules / path).read_text('utf-8')}\n}})(loaded['{name}'] = {{}});"
        for name, path in modules.items()
    )
    app = """const {createElement: h, use, Suspense, startTransition} = require('react');
      const story = fetch('/story.json').then(answer => answer.json());
      function Slow({n}) { for (const end = Date.now() + 3; Date.now() < end;); return h('li', null, `Keeper ${n}`) }
      function Story() {
        const {title, text} = use(story);
        const keepers = Array.from({length: 50}, (_, n) => h(Slow, {n, key: n}));
        return h('article', null, h('h1', null, title), h('p', null, text), h('ul', null, keepers));
      }
      const fallback = h('p', null, 'Asking the keepers for their story, which takes a while.');
      const tree = h(Suspense, {fallback}, h(Story));
      startTransition(() => require('client').createRoot(root).render(tree));"""
    site.serve("/bundle.js", bundle + app, JS)
    content = await read(service, site, page("<div id=root></div>", head="<script defer src=/bundle.js></script>"))
    assert FACT in content and "Keeper 49" in content and "Asking" not in content


async def test_lit(service, site, package):
    imports = {
        "lit": package("lit/index.js"),
        "lit-html": package("lit-html/lit-html.js"),
        "lit-html/is-server.js": package("lit-html/is-server.js"),
        "lit-element/lit-element.js": package("lit-element/lit-element.js"),
        "@lit/reactive-element": package("@lit/reactive-element/reactive-element.js"),
    }
    package("@lit/reactive-element/css-tag.js")
    app = """import {LitElement, html} from 'lit';
      customElements.define('x-card', class extends LitElement {
        render() { return html`<h1><slot name=title></slot></h1><p><slot></slot></p>` }
      });
      customElements.define('x-app', class extends LitElement {
        static properties = {story: {}};
        async firstUpdated() { this.story = await (await fetch('/story.json')).json() }
        render() { return this.story && html`<x-card>${this.story.text}<b slot=title>The light</b></x-card>` }
      });"""
    head = f"<script type=importmap>{json.dumps({'imports': imports})}</script><script type=module>{app}</script>"
    content = await read(service, site, page("<x-app></x-app>", head=head))
    assert content.count(FACT) == 1 and content.index("The light") < content.index(FACT)


async def test_htmx(service, site, package):
    site.serve(
        "/story", STORY + '<div style="height:2000px"></div><p hx-get=/more hx-trigger=revealed>…</p>', delay=0.2
    )
    site.serve("/more", "Puffins nest below the gallery every spring, and leave again in August.")
    head = f"<script src={package('htmx.org/dist/htmx.min.js')}></script>"
    content = await read(service, site, page('<main hx-get=/story hx-trigger="load delay:300ms"></main>', head=head))
    assert FACT in content and "Puffins nest" in content


async def test_docsify_on_a_hash_route(service, site, package):
    site.serve("/README.md", "# Home\n\nThe front page.", "text/markdown")
    site.serve("/guide.md", f"# Guide\n\n{FACT}.\n\n```python\nif lit:\n    shine()\n```\n", "text/markdown", delay=0.2)
    library = package("docsify/dist/docsify.min.js")
    body = f"<div id=app></div><script>$docsify = {{}}</script><script src={library}></script>"
    head = f"<link rel=stylesheet href={package('docsify/dist/themes/core.min.css')}>"
    content = await read(service, site, page(body, head=head), "#/guide")
    assert FACT in content and "if lit:\n    shine()" in content and "front page" not in content


async def test_swagger_ui(service, site, package):
    paths = {f"/{name}": {"get": {"summary": f"List the {name}", "responses": {}}} for name in ("lamps", "keepers")}
    info = {"title": "Lighthouse API", "version": "1", "description": FACT}
    site.serve("/api.json", json.dumps({"openapi": "3.0.3", "info": info, "paths": paths}), "application/json")
    head = f"<link rel=stylesheet href={package('swagger-ui-dist/swagger-ui.css')}>"
    body = f"<div id=swagger-ui></div><script src={package('swagger-ui-dist/swagger-ui-bundle.js')}></script>"
    app = "onload = () => SwaggerUIBundle({url: '/api.json', dom_id: '#swagger-ui', validatorUrl: null})"
    content = await read(service, site, page(body, app, head))
    assert all(words in content for words in (FACT, "GET", "/lamps", "List the lamps", "List the keepers")), content
