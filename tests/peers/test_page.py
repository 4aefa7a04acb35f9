"""The page at `/`, in headless Chromium."""

import re
import shutil
import uuid

import pytest
from playwright.sync_api import expect, sync_playwright
from servers import PATIENCE

expect.set_options(timeout=PATIENCE * 1000)


@pytest.fixture(scope="module")
def browser():
    path = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    assert path, "These tests need Chromium on PATH."
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--disable-gpu"])


class Tab:
    """One visit to the page, which notes what it fetches and what goes wrong in it."""

    def __init__(self, context, url):
        self.page, self.urls, self.faults = context.new_page(), [], []
        self.page.on("request", lambda request: self.urls.append(request.url))
        self.page.on("websocket", lambda socket: self.urls.append(socket.url))
        self.page.on("pageerror", lambda error: self.faults.append(error))
        self.page.on("console", lambda message: "Policy" in message.text and self.faults.append(message.text))
        self.page.goto(url)
        self.screen = self.page.locator(".xterm-rows")

    def submit(self, key, **fields):
        for label, value in {"API key": key, **fields}.items():
            self.page.get_by_label(label).fill(value)
        self.page.get_by_label("API key").press("Enter")

    def run(self, command):
        """Types a command at a fresh prompt."""
        expect(self.screen).to_have_text(re.compile(r"\$\s*$"))
        self.page.keyboard.insert_text(command)
        self.page.keyboard.press("Enter")

    def shows(self, text):
        expect(self.screen).to_contain_text(text)

    def alerts(self, text):
        expect(self.page.get_by_role("alert").filter(has_text=text)).to_be_visible()


@pytest.fixture
def visit(browser):
    tabs = []
    with browser.new_context(viewport={"width": 1000, "height": 600}) as context:
        context.set_default_timeout(PATIENCE * 1000)
        yield lambda url: tabs.append(Tab(context, url)) or tabs[-1]
    assert [fault for tab in tabs for fault in tab.faults] == []


@pytest.fixture
def user():
    return f"Zoë & <b>{uuid.uuid4().hex}"


def test_from_the_key_to_the_end_of_the_shell(visit, wentle):
    tab = visit(wentle.url)
    tab.submit("wrong")
    tab.alerts("not this server's API key")
    tab.submit(wentle.key)
    tab.run(r"printf '\342\202\254 %d\n' $((6 * 7))")
    tab.shows("€ 42")
    tab.run("exit")
    tab.alerts("The shell has ended")
    tab.page.get_by_role("button", name="New terminal").click()
    expect(tab.screen).not_to_contain_text("42")
    tab.run("echo $((7 * 8))")
    tab.shows("56")

    assert all(re.match(rf"(http|ws)://127\.0\.0\.1:{wentle.port}/", url) for url in tab.urls)
    assert wentle.key not in " ".join([*tab.urls, tab.page.url])
    assert tab.page.evaluate("localStorage.length + sessionStorage.length + document.cookie.length") == 0


def test_the_shell_follows_the_windows_size(visit, wentle, user):
    tab = visit(wentle.url)
    tab.submit(wentle.key, User=user)
    rows = tab.screen.locator("> div")
    tab.run("stty size")
    tall = rows.count()
    tab.shows(f"{tall} ")
    tab.page.set_viewport_size({"width": 600, "height": 300})
    expect(rows).not_to_have_count(tall)
    tab.run("echo rows=$(stty size | cut -d' ' -f1).")
    tab.shows(f"rows={rows.count()}.")


def test_ctrl_c_ends_a_flood(visit, wentle, user):
    tab = visit(wentle.url)
    tab.submit(wentle.key, User=user)
    tab.run("yes $((111 * 3))")
    tab.shows("333333")
    tab.page.keyboard.press("Control+c")
    tab.run("echo status $?")
    tab.shows("status 130")


def test_a_shared_terminal_is_joined_by_its_link(visit, wentle, user):
    host = visit(wentle.url)
    host.page.get_by_label("Share it").check()
    host.submit(wentle.key, User=user)
    host.run("echo early $((1 + 1))")
    host.shows("early 2")
    expect(host.page.get_by_role("main")).to_contain_text(user)

    link = host.page.url
    guest = visit(link)
    guest.submit(wentle.key)
    guest.shows("early 2")
    guest.run("echo late $((1 + 2))")
    host.shows("late 3")
    host.page.close()
    guest.run("exit")
    guest.alerts("The shell has ended")

    latecomer = visit(link)
    latecomer.submit(wentle.key)
    latecomer.alerts("There is no terminal")


def test_a_shared_terminal_is_resumed_after_a_lost_connection(visit, wentle, user):
    tab = visit(wentle.url)
    tab.page.add_init_script(
        "WebSocket = class extends WebSocket { constructor(url) { super(url); window.socket = this; } }"
    )
    tab.page.reload()
    tab.page.get_by_label("Share it").check()
    tab.submit(wentle.key, User=user)
    tab.run("x=$((6 * 7)); echo once $x")
    tab.shows("once 42")
    tab.page.evaluate("socket.close(3000)")
    expect(tab.page.get_by_role("status")).to_have_text("Reconnecting")
    expect(tab.page.get_by_role("status")).to_have_text("Connected")
    tab.run("echo still $x")
    tab.shows("still 42")
    assert tab.screen.inner_text().count("once 42") == 1


def test_a_shutdown_is_told_apart(visit, start_wentle):
    server = start_wentle()
    tab = visit(server.url)
    tab.submit(server.key)
    tab.shows("$")
    server.process.terminate()
    tab.alerts("The server has shut down")
