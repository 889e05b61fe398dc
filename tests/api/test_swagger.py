"""Swagger UI in a real browser."""

import json

from app.models.catalog import TOOLS


async def test_authorize_and_try_it_out_with_no_other_host(start_service, site):
    service = await start_service(api_key="key", public_url="http://only-in-docker.test:8000")
    async with service.app.state.services.browser.page(service.url) as page:
        asked, errors = [], []
        page.on("request", lambda request: asked.append(request.url))
        page.on("pageerror", lambda error: errors.append(error))
        page.on("console", lambda message: message.type == "error" and errors.append(message.text))
        await page.goto(service.url)

        await page.get_by_role("button", name="Authorize").click()
        await page.locator(".modal-ux input").fill("key")
        await page.get_by_role("button", name="Apply credentials").click()
        await page.locator(".modal-ux .btn-done").click()
        assert await page.locator(".opblock").count() == len(TOOLS)

        operation = page.locator("#operations-Tools-HttpRequest")
        await operation.locator(".opblock-summary-control").click()
        await operation.get_by_role("button", name="Try it out").click()
        editor = operation.locator("textarea")
        example = json.loads(await editor.input_value())
        assert example == TOOLS["HttpRequest"].example
        await editor.fill(json.dumps(example | {"url": site.serve("/", "你好 from the site")}))
        await operation.get_by_role("button", name="Execute").click()
        shown = await operation.locator(".live-responses-table .highlight-code pre").inner_text()

    assert json.loads(shown)["body"] == "你好 from the site"
    assert [url for url in asked if not url.startswith((service.url, "data:"))] == []
    assert errors == []
