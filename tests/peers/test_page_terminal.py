"""The page's terminal, in headless Chromium: what it shows, what it sends, and its connection."""

import re
import time
from contextlib import closing

import pytest
from playwright.sync_api import expect
from proxy import Proxy

# Longer than a row of any window here.
LONG = "".join(f"{number:03}-" for number in range(50))


@pytest.fixture
def proxy(wentle):
    with closing(Proxy(wentle.port)) as proxy:
        yield proxy


def has_rows(tab, count):
    expect(tab.screen.locator("> div")).to_have_count(count)


def size_of(tab):
    """Asks the shell for its rows and columns, on a cleared screen."""
    mark = time.monotonic_ns()
    tab.run(f"clear; echo {mark}=$(stty size).")
    pattern = re.compile(rf"{mark}=(\d+)\s(\d+)\.")
    tab.shows(pattern)
    rows, columns = map(int, pattern.search(tab.screen.text_content()).groups())
    has_rows(tab, rows)
    return rows, columns


def resize(tab, width, height):
    """The height must change too, since that is what this waits for."""
    rows = len(tab.rows())
    tab.page.set_viewport_size({"width": width, "height": height})
    expect(tab.screen.locator("> div")).not_to_have_count(rows)


def test_what_is_shown_is_what_runs_whatever_the_characters(tab):
    # Each with the number of Backspaces that remove it.
    for number, (text, count) in enumerate(
        [("😀😀😀", 3), ("👍🏽", 2), ("👩‍👩‍👧", 3), ("🫠🫩", 2), ("❤️é語", 3), ("🇩🇪", 2)]
    ):
        tab.prompts()
        tab.keyboard.insert_text(f"echo {text}")
        tab.shows(f"$ echo {text}")
        for _ in range(count):
            tab.keyboard.press("Backspace")
        tab.keyboard.type("hi\n")
        tab.prompts()
        assert tab.rows()[2 * number : 2 * number + 2] == ["bash-5.2$ echo hi", "hi"], text


def test_two_windows_of_different_sizes_draw_the_same(visit, wentle, user):
    wide = visit(wentle.url, width=1280, height=700).submit(wentle.key, user)
    alone = size_of(wide)
    narrow = visit(wide.page.url, width=700, height=500).submit(wentle.key)
    together = size_of(narrow)
    assert together[0] < alone[0] and together[1] < alone[1]

    def edits_a_long_line(columns, *watchers):
        wide.keyboard.insert_text(f"cho {LONG}")
        wide.shows(LONG)
        wide.keyboard.press("Home")
        wide.keyboard.type("e")
        for tab in watchers:
            tab.shows(f"$ echo {LONG}")
            assert tab.rows()[1] == f"bash-5.2$ echo {LONG}"[:columns]
        wide.keyboard.press("Control+c")

    assert size_of(wide) == together
    edits_a_long_line(together[1], wide, narrow)
    narrow.page.close()
    has_rows(wide, alone[0])
    assert size_of(wide) == alone
    edits_a_long_line(alone[1], wide)


def test_a_resize_leaves_one_copy_of_a_half_typed_line(tab):
    tab.run("echo ab''ove")
    tab.prompts()
    tab.keyboard.insert_text(f"echo {LONG}")
    for width, height, key in [(500, 500, "a"), (1400, 600, "b"), (400, 500, "c"), (1000, 600, "d")]:
        resize(tab, width, height)
        tab.keyboard.type(f"{key}!")
        tab.shows(f"{key}!")
    expect(tab.screen).to_have_text(f"bash-5.2$ echo ab''oveabovebash-5.2$ echo {LONG}a!b!c!d!")


def test_a_query_is_answered_once(tab, visit, wentle, agent):
    ask = r"printf '\e[6n'; read -sdR place; echo answe''red; cat >notes"
    tab.run(ask)
    tab.shows("answered")
    second = visit(tab.page.url).submit(wentle.key)
    second.shows("answered")
    for script in [f"clear; {ask}", ""]:
        second.keyboard.type("mine\n")
        second.keyboard.press("Control+d")
        second.prompts()
        assert agent.run("cat notes") == "mine\n"
        if script:
            second.run(script)
            for watcher in [tab, second]:
                expect(watcher.screen).to_have_text("answered")


def test_the_clipboard_works_with_the_usual_keys(visit, wentle, user):
    tab = visit(wentle.url, permissions=["clipboard-read", "clipboard-write"]).submit(wentle.key, user)
    for keys in ["Control+v", "Control+Shift+v"]:
        tab.run("clear")
        expect(tab.screen).to_have_text("bash-5.2$")
        tab.page.evaluate(r"navigator.clipboard.writeText('echo $((1 + 1)) # \x1b[201~\necho $((1 + 2))\n')")
        tab.keyboard.press(keys)
        tab.keyboard.type("#end")
        expect(tab.screen).to_have_text("bash-5.2$ echo $((1 + 1)) # ␛[201~echo $((1 + 2))#end")
        tab.keyboard.press("Enter")
        tab.shows("#end23")

    tab.run("clear; echo first; echo second; sleep 1000")
    expect(tab.screen).to_have_text("firstsecond")
    for row, (word, keys) in enumerate([("first", "Control+c"), ("second", "Control+Shift+c")]):
        box = tab.screen.locator("> div").nth(row).bounding_box()
        tab.page.mouse.dblclick(box["x"] + 10, box["y"] + 5)
        tab.keyboard.press(keys)
        assert tab.page.evaluate("navigator.clipboard.readText()") == word
    tab.keyboard.type("x")
    tab.keyboard.press("Control+c")
    expect(tab.screen).to_have_text("firstsecondx^Cbash-5.2$")


def test_a_long_paste_arrives_whole(tab, agent):
    tab.run("echo rea''dy; cat >pasted")
    tab.shows("ready")
    tab.page.context.grant_permissions(["clipboard-write"])
    tab.page.evaluate("line => navigator.clipboard.writeText(line.repeat(1500))", f"{LONG}\n")
    tab.keyboard.press("Control+v")
    tab.keyboard.press("Control+d")
    tab.prompts()
    assert agent.run("uniq -c pasted").split() == ["1500", LONG]


def test_output_waits_for_the_screen_so_ctrl_c_ends_a_flood_at_once(visit, wentle, user):
    tab = visit(wentle.url)
    tab.page.add_init_script("""
        window.bytes = 0;
        WebSocket = class extends WebSocket {
            constructor(url) {
                super(url);
                this.addEventListener("message", ({ data }) => bytes += data.byteLength ?? 0);
            }
        };
        addEventListener("keydown", ({ key }) => key === "c" && (window.atCtrlC = bytes), true);
    """)
    tab.page.reload()
    tab.submit(wentle.key, user).run("yes")
    tab.page.wait_for_function("() => bytes > 500_000")
    tab.keyboard.press("Control+c")
    tab.run("echo status $?")
    tab.shows("status 130")
    assert tab.page.evaluate("bytes - atCtrlC") < 500_000


def test_a_phone_has_the_missing_keys_and_scrolls_by_swiping(visit, wentle, user):
    tab = visit(wentle.url, width=320, height=560, has_touch=True, is_mobile=True).submit(wentle.key, user)
    devtools = tab.page.context.new_cdp_session(tab.page)

    def swipe(start, end):
        for step in range(6):
            points = [{"x": 150, "y": start + (end - start) * step / 5}]
            devtools.send(
                "Input.dispatchTouchEvent",
                {"type": "touchMove" if step else "touchStart", "touchPoints": points},
            )
        devtools.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})

    tab.run("seq 101 160")
    tab.shows("160")
    swipe(120, 480)
    expect(tab.screen).not_to_contain_text("160")
    tab.keyboard.type("seq 101 200 | less\n")
    tab.shows(re.compile("^101.*:"))
    swipe(400, 200)
    expect(tab.screen).not_to_contain_text("101")
    tab.keyboard.type("q")

    tab.run("clear; echo o''n; cat -T")
    expect(tab.screen).to_have_text("on")
    for name in ["Esc", "Left", "Down", "Up", "Right", "Ctrl"]:
        tab.button(name).tap()
    tab.keyboard.type("aa")
    tab.button("Tab").tap()
    tab.keyboard.press("Enter")
    tab.shows("^[^[[D^[[B^[[A^[[C^Aa")
    tab.shows("^I")
    tab.button("Interrupt").tap()
    tab.run(f"touch {LONG}; echo $?")

    for view in ["Running", "Files", "Terminal"]:
        tab.button(view).tap()
        for button in tab.page.get_by_role("button").all():
            box = button.bounding_box()
            assert box["x"] >= 0 and box["x"] + box["width"] <= 320, (view, button.text_content())
    tab.screen.tap(force=True)
    expect(tab.page.locator(".xterm-helper-textarea")).to_be_focused()


@pytest.mark.parametrize("stalled", [["requests", "replies"], ["replies"]])
def test_keys_typed_while_a_proxy_stalls_arrive_once(visit, wentle, user, proxy, stalled):
    tab = visit(proxy.url).submit(wentle.key, user)
    tab.prompts()
    tab.keyboard.type("echo be")
    tab.shows("echo be")
    proxy.stall(*stalled)
    tab.keyboard.type("fore, dur")
    tab.is_in("Reconnecting")
    tab.alerts("The server cannot be reached")
    tab.keyboard.type("ing, ")
    proxy.resume()
    tab.is_in("Connected")
    tab.keyboard.type("after\n")
    expect(tab.screen).to_have_text("bash-5.2$ echo before, during, afterbefore, during, afterbash-5.2$")

    tab.button("Files").click()
    expect(tab.page.locator("#contents")).to_contain_text("This folder is empty")
    assert proxy.strays == []


def test_a_server_that_is_killed_or_shut_down_is_told_apart(visit, start_wentle):
    server = start_wentle()
    tab = visit(server.url).submit(server.key)
    tab.prompts()
    server.process.kill()
    tab.alerts("The server cannot be reached")
    tab.keyboard.type("touch half-a-line\n")
    server = start_wentle(port=server.port)
    tab.alerts("or the server has restarted")
    tab.button("Open a new terminal").click()
    tab.run("echo files: $(ls).")
    tab.shows("files: .")
    server.process.terminate()
    tab.alerts("The server has shut down")
