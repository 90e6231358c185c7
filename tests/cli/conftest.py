import shutil

import pytest

WIDTHS = 1280, 360
FAULTS = """() => {
    document.querySelectorAll("details").forEach(fold => fold.open = true);
    const page = document.documentElement, faults = [];
    if (page.scrollWidth > page.clientWidth) faults.push(`overflow at ${page.clientWidth}`);
    for (const link of document.querySelectorAll("a"))
        if (!document.getElementById(link.hash.slice(1))) faults.push(`link to ${link.href}`);
    for (const svg of document.querySelectorAll("svg[role=img]")) {
        const drawn = svg.getBBox(), room = svg.viewBox.baseVal;
        if (drawn.x < -1 || drawn.x + drawn.width > room.width + 1) faults.push("clipped diagram");
    }
    return faults;
}"""


@pytest.fixture
def browse():
    """Open a page in Chromium at a desktop's and a phone's width, and list what is wrong."""
    from playwright.sync_api import sync_playwright

    def faults(path):
        found = []

        def request(route):
            if route.request.url == path.as_uri():
                return route.continue_()
            found.append(f"request for {route.request.url}")
            return route.abort()

        def logged(message):
            found.append(f"request or error: {message.text}")

        for width in WIDTHS:
            page = browser.new_page(viewport={"width": width, "height": 800}, offline=True)
            page.route("**/*", request)
            # What the page's own policy blocks never becomes a request, but is logged.
            page.on("console", logged)
            page.goto(path.as_uri())
            found += page.evaluate(FAULTS)
            page.close()
        return found

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        yield faults
