"""A tab with the page in it, and the fixtures that open one in headless Chromium."""

import re
import shutil
import uuid
from contextlib import ExitStack

import httpx
import pytest
from playwright.sync_api import expect, sync_playwright
from servers import PATIENCE

expect.set_options(timeout=PATIENCE * 1000)


class Tab:
    """One visit to the page. It notes what is fetched and what goes wrong, and says yes to every question."""

    def __init__(self, context, url):
        self.page, self.urls, self.faults, self.questions = context.new_page(), [], [], []
        self.page.on("request", lambda request: self.urls.append(request.url))
        self.page.on("websocket", lambda socket: self.urls.append(socket.url))
        self.page.on("pageerror", lambda error: self.faults.append(error))
        self.page.on("console", lambda message: "Policy" in message.text and self.faults.append(message.text))
        self.page.on("dialog", lambda dialog: self.questions.append(dialog.message) or dialog.accept())
        self.page.goto(url)
        self.keyboard, self.screen = self.page.keyboard, self.page.locator(".xterm-rows")

    def submit(self, key, user=None):
        if user is not None:
            self.page.locator("#user").fill(user)
        self.page.get_by_label("API key").fill(key)
        self.keyboard.press("Enter")
        return self

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=isinstance(name, str))

    def prompts(self):
        self.is_in("Connected")
        expect(self.screen).to_have_text(re.compile(r"\$\s*$"))

    def run(self, command):
        """Types a command at a fresh prompt."""
        self.prompts()
        self.keyboard.insert_text(command)
        self.keyboard.press("Enter")

    def shows(self, text):
        expect(self.screen).to_contain_text(text)

    def rows(self):
        return [row.replace("\xa0", " ").rstrip() for row in self.screen.locator("> div").all_text_contents()]

    def is_in(self, state):
        expect(self.page.get_by_role("status")).to_have_text(state)

    def alerts(self, text):
        expect(self.page.get_by_role("alert").filter(has_text=text)).to_be_visible()

    def download(self, button):
        with self.page.expect_download() as started:
            self.button(button).click()
        return started.value


class Agent:
    """Another client of the same user, in a chat of its own."""

    def __init__(self, server, user):
        headers = {
            "Authorization": f"Bearer {server.key}",
            "X-User-Id": user.encode(),
            "X-Session-Id": "chat",
        }
        self.http = httpx.Client(base_url=server.url, headers=headers, timeout=PATIENCE, trust_env=False)

    def start(self, command, wait=0):
        return self.http.post("/execute", params={"wait": wait}, json={"command": command}).json()

    def run(self, command):
        result = self.start(command, wait=PATIENCE - 10)
        assert result["exit_code"] == 0, result
        return "".join(entry["data"] for entry in result["output"]).replace("\r\n", "\n")

    def call(self, tool, **arguments):
        request = {
            "jsonrpc": "2.0",
            "id": 1,
            "method": "tools/call",
            "params": {"name": tool, "arguments": arguments},
        }
        return self.http.post(
            "/mcp", json=request, headers={"Accept": "application/json, text/event-stream"}
        ).text


@pytest.fixture(scope="module")
def browser():
    """While Playwright runs, no other test can use asyncio."""
    path = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    assert path, "These tests need Chromium on PATH."
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--disable-gpu"])


@pytest.fixture
def visit(browser):
    """Opens a window: `visit(url, width=700, has_touch=True)`."""
    tabs = []
    with ExitStack() as stack:

        def visit(url, width=1000, height=600, **options):
            context = stack.enter_context(
                browser.new_context(viewport={"width": width, "height": height}, **options)
            )
            context.set_default_timeout(PATIENCE * 1000)
            tabs.append(Tab(context, url))
            return tabs[-1]

        yield visit
    assert [fault for tab in tabs for fault in tab.faults] == []


@pytest.fixture
def user():
    return f"Zoë & <b>{uuid.uuid4().hex[:8]}"


@pytest.fixture
def tab(visit, wentle, user):
    """A new user's first terminal."""
    tab = visit(wentle.url).submit(wentle.key, user)
    tab.prompts()
    return tab


@pytest.fixture
def agent(wentle, user):
    return Agent(wentle, user)
