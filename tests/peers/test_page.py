"""The page at `/`, in headless Chromium: signing in, links, and what is beside the terminal."""

import base64
import io
import re
import subprocess
import zipfile

from playwright.sync_api import expect
from tab import Agent

MARKUP = "<img src=x onerror=alert(1)>"
PIXEL = "R0lGODlhAQABAAAAACH5BAEKAAEALAAAAAABAAEAAAICTAEAOw=="


def terminal_id(tab):
    tab.is_in("Connected")
    return re.search(r"terminal=(\w+)", tab.page.url)[1]


def test_from_the_key_to_the_end_of_the_shell(visit, wentle, user):
    tab = visit(wentle.url).submit("wrong", user)
    tab.alerts("not this server's API key")
    tab.submit(wentle.key).run(r"printf '\342\202\254 %d\n' $((6 * 7))")
    tab.shows("€ 42")
    expect(tab.page.locator("#user-name")).to_have_text(user)
    expect(tab.button("Changes")).to_be_hidden()
    tab.run("exit 3")
    tab.alerts("It has ended: exit status 3")
    tab.button("Open a new terminal").click()
    expect(tab.screen).not_to_contain_text("42")
    tab.run("echo $((7 * 8))")
    tab.shows("56")

    assert all(re.match(rf"(http|ws)://127\.0\.0\.1:{wentle.port}/", url) for url in tab.urls)
    assert wentle.key not in " ".join([*tab.urls, tab.page.url])
    assert tab.page.evaluate("localStorage.length + sessionStorage.length + document.cookie.length") == 0


def test_the_user_is_optional_only_where_it_is(visit, wentle, start_wentle):
    expect(visit(wentle.url).page.locator("#user-is-optional")).to_be_visible()
    page = visit(start_wentle(env={"OPEN_TERMINAL_MULTI_USER": "true"}).url).page
    expect(page.locator("#user")).to_have_attribute("required", "")
    expect(page.locator("#user-is-optional")).to_be_hidden()


def test_a_job_and_the_user_outlast_a_reload_and_leaving(tab, wentle, user):
    tab.run("x=$((6 * 7)); echo star''ted; read; echo still $x")
    tab.shows("started")
    tab.page.reload()
    expect(tab.page.locator("#user")).to_have_value(user)
    tab.submit(wentle.key).shows("started")
    tab.button("Sign out").click()
    tab.submit(wentle.key).is_in("Connected")
    tab.page.goto("about:blank")
    tab.page.goto(wentle.url)
    tab.submit(wentle.key, user).shows("started")
    tab.keyboard.press("Enter")
    tab.shows("still 42")


def test_anothers_link_in_the_same_tab_is_joined(tab, visit, wentle, user):
    tab.run("echo ann''s")
    bob = visit(wentle.url, permissions=["clipboard-read", "clipboard-write"]).submit(
        wentle.key, f"bob {user}"
    )
    bob.run("echo bob''s")
    bob.shows("bobs")
    own_link = bob.page.url
    for link, text, name in [(tab.page.url, "anns", user), (own_link, "bobs", f"bob {user}")]:
        bob.page.evaluate("link => location.href = link", link)
        bob.shows(text)
        expect(bob.page.locator("#user-name")).to_have_text(name)
        bob.button(re.compile("^Cop")).click()
        bob.page.wait_for_function("async link => await navigator.clipboard.readText() === link", arg=link)
    bob.button("New terminal").click()
    expect(bob.page.get_by_role("list", name="Terminals").get_by_role("listitem")).to_have_count(2)
    expect(tab.page.get_by_role("list", name="Terminals").get_by_role("listitem")).to_have_count(1)


def test_a_whole_link_joins_and_a_stale_one_leads_on(tab, visit, wentle):
    tab.run("echo early $((1 + 1))")
    link, guest = tab.page.url, visit(wentle.url)
    guest.page.get_by_label("Terminal to join").fill(link)
    guest.submit(wentle.key).shows("early 2")
    guest.run("exit")
    tab.alerts("It has ended")

    latecomer = visit(link).submit(wentle.key)
    latecomer.alerts("has ended, or the server has restarted")
    latecomer.button("Open a new terminal").click()
    latecomer.prompts()


def test_terminals_at_the_limit_are_listed_and_ended(visit, wentle, user, agent):
    ids = [
        agent.http.post("/api/terminals", json={"shared": number > 0}).json()["id"] for number in range(16)
    ]
    tab = visit(wentle.url).submit(wentle.key, user)
    tab.alerts("Maximum number of terminal sessions (16)")
    expect(tab.button(re.compile(f"^bash {ids[0]}.*private"))).to_be_disabled()
    tab.button(re.compile(f"^bash {ids[1]}")).click()
    assert terminal_id(tab) == ids[1]
    tab.button(f"End bash {ids[0]}").click()
    expect(tab.page.get_by_role("list", name="Terminals").get_by_role("listitem")).to_have_count(15)
    assert len(tab.questions) == 1
    tab.button("New terminal").click()
    expect(tab.page.get_by_role("list", name="Terminals").get_by_role("listitem")).to_have_count(16)
    assert terminal_id(tab) not in ids


def test_an_agents_commands_are_watched_taken_over_and_ended(tab, agent):
    asking = agent.start(f"read -p 'Name? ' name; echo Hello, $name # {MARKUP}")
    sleeping = agent.start("sleep 1001")
    agent.call("bash", command="seq 2; sleep 1002", yield_time_ms=0)
    agent.call("exec_command", cmd="sleep 1003", yield_time_ms=0)

    tab.button(re.compile(f"^read -p.*{re.escape(MARKUP)}")).click()
    tab.shows("Name?")
    tab.keyboard.type("Zoe\n")
    tab.alerts("exit status 0")
    tab.shows("Hello, Zoe")
    assert "Hello, Zoe" in agent.http.get(f"/execute/{asking['id']}/status?wait=60").text

    tab.button(re.compile("^seq 2")).click()
    tab.shows("12")
    assert tab.rows()[:2] == ["1", "2"]
    tab.keyboard.press("Control+c")
    tab.alerts("It has ended")

    for title in ["sleep 1001", "sleep 1003"]:
        tab.button(f"End {title}").click()
        expect(tab.button(f"End {title}")).to_have_count(0)
    expect(tab.page.get_by_role("list", name="Commands").get_by_role("listitem")).to_have_count(0)
    assert agent.http.get(f"/execute/{sleeping['id']}/status?wait=60").json()["status"] == "killed"


def test_limits_are_shown_and_named_when_they_end_a_shell(visit, start_wentle):
    server = start_wentle("--cpu-time", "1s", "--disk", "16M", "--memory", "64M", "--max-processes", "20")
    tab = visit(server.url).submit(server.key)
    tab.run("head -c 12M /dev/zero | tr '\\0' x >file")
    expect(tab.page.locator("#limits")).to_have_text(
        re.compile(r"of 64 MiB.*12 MiB of 16 MiB.*1 of 20", re.S)
    )
    tab.run("while :; do :; done")
    tab.alerts("having reached the CPU time limit")


def test_files_are_browsed_viewed_and_downloaded_as_text(tab, agent):
    agent.run(f"mkdir 'a dir'; cd a*; echo '{MARKUP}' | tee '{MARKUP}.html' a.svg")
    agent.run(f"cd a*; base64 -d <<<{PIXEL} | tee a.gif >bin")
    contents = tab.page.locator("#contents")
    tab.button("Files").click()
    for name, text in [
        (f"{MARKUP}.html", MARKUP),
        ("a.svg", MARKUP),
        ("bin", "This is a binary file of 37 B."),
    ]:
        tab.button(re.compile("^a dir")).click()
        tab.button(re.compile(f"^{re.escape(name)}")).click()
        expect(contents).to_have_text(text)
    saved = tab.download("Download")
    assert (saved.suggested_filename, saved.path().read_bytes()) == ("bin", base64.b64decode(PIXEL))
    tab.button("a dir").click()
    assert (
        len(zipfile.ZipFile(io.BytesIO(tab.download("Download as zip").path().read_bytes())).namelist()) >= 4
    )
    tab.button(re.compile(r"^a\.gif")).click()
    expect(contents.locator("img")).to_have_js_property("naturalWidth", 1)
    agent.run("rm a*/a.gif")
    expect(contents).to_have_text("File not found")
    assert tab.questions == []


def test_files_and_folders_are_uploaded_by_dropping(tab, agent, tmp_path):
    (tmp_path / "tree/inner").mkdir(parents=True)
    (tmp_path / "tree/inner/deep").write_text("deep\n")
    (tmp_path / 'é "quoted"').write_text("new\n")
    agent.run("echo old >'é \"quoted\"'")
    devtools = tab.page.context.new_cdp_session(tab.page)
    data = {"items": [], "files": [str(path) for path in tmp_path.iterdir()], "dragOperationsMask": 1}
    for step in ["dragEnter", "dragOver", "drop"]:
        devtools.send("Input.dispatchDragEvent", {"type": step, "x": 600, "y": 300, "data": data})
    expect(tab.button(re.compile("^tree"))).to_be_visible()
    expect(tab.page.locator("#uploading")).to_be_empty()
    assert agent.run("echo *; cat tree/*/deep é*") == 'tree é "quoted"\ndeep\nnew\n'
    assert tab.questions == ['Replace 1 file?\n\n/workspace/é "quoted"']

    tab.button("/").click()
    tab.page.locator("#picker").set_input_files(tmp_path / "tree/inner/deep")
    tab.alerts("1 upload failed. deep: ")


def test_changes_are_read_and_taken_out(visit, start_wentle, tmp_path):
    def host(script):
        return subprocess.check_output(script, shell=True, cwd=tmp_path, text=True)

    commit = "git -c user.name=a -c user.email=a@b commit -q --allow-empty -m"
    host(f"git init -q; seq 20 | tee edited both >gone; git add .; {commit} first")
    server = start_wentle("--mount", f"{tmp_path}:/workspace:cow")
    tab, agent = visit(server.url).submit(server.key, "ann"), Agent(server, "ann")
    tab.button("Changes").click()
    expect(tab.page.locator("#diff")).to_contain_text("has changed nothing")

    agent.run(f"{commit} second; sed -i 's/^10$/{MARKUP}/' edited both; rm gone; printf '\\0' >'é {MARKUP}'")
    host("echo theirs >both")
    expect(tab.page.locator("#summary")).to_have_text("3 files changed, 1 left out")
    expect(tab.page.locator(".conflict")).to_contain_text("Conflict: /workspace/both")
    expect(tab.page.locator("summary")).to_have_text(
        ["edited+1−1", "gonedeleted−20", f"é {MARKUP}new, binary"]
    )
    expect(tab.page.locator(".added")).to_have_text(f"+{MARKUP}")
    expect(tab.page.locator(".added")).to_have_attribute("data-line", "10")

    patch, bundle = tab.download("Download the patch"), tab.download("Download the bundle")
    bundle.save_as(tmp_path / bundle.suggested_filename)
    host(f"git apply {patch.path()} && {tab.page.locator('div.card > code').inner_text()} -q")
    assert MARKUP in (tmp_path / "edited").read_text() and not (tmp_path / "gone").exists()
    assert host("git log --format=%s --glob=refs/wentle") == "second\nfirst\n"
    expect(tab.page.locator("#summary")).to_have_text("0 files changed, 1 left out")
    assert tab.questions == []


def test_the_keyboard_alone_leaves_the_terminal_and_comes_back(tab, agent):
    def back_to(name):
        for _ in range(20):
            tab.keyboard.press("Shift+Tab")
            if tab.button(name).evaluate("button => button === document.activeElement"):
                return tab.keyboard.press("Enter")
        raise AssertionError(f"{name} cannot be reached")

    agent.run("mkdir folder; echo inside >folder/file")
    back_to("Files")
    tab.button(re.compile("^folder")).focus()
    tab.keyboard.press("Enter")
    expect(tab.button(re.compile("^file"))).to_be_focused()
    tab.keyboard.press("Enter")
    expect(tab.page.locator("#contents")).to_have_text("inside")
    back_to("Terminal")
    tab.run("echo $((6 * 7))")
    tab.shows("42")


def test_the_colours_follow_the_system(tab):
    for scheme, back, text in [
        ("dark", "18, 22, 28", "223, 229, 236"),
        ("light", "255, 255, 255", "29, 36, 45"),
    ]:
        tab.page.emulate_media(color_scheme=scheme)
        expect(tab.page.locator("body")).to_have_css("background-color", f"rgb({back})")
        expect(tab.screen).to_have_css("color", f"rgb({text})")


def test_a_listening_port_is_a_link(tab, wentle):
    page = "<script>document.write(origin, opener, document.referrer, 6 * 7)</script>"
    tab.run(rf"printf 'HTTP/1.0 200 OK\r\nContent-Type: text/html\r\n\r\n{page}' | nc -N -l 8000")
    with tab.page.context.expect_page() as opened:
        tab.page.get_by_role("link", name="8000 nc").click()
    expect(opened.value.locator("body")).to_have_text("nullnull42")
    assert wentle.key not in opened.value.url
    expect(tab.page.get_by_role("link")).to_have_count(0)


def test_a_users_own_page_runs_its_scripts_without_the_servers_origin(visit, wentle):
    Agent(wentle, "previewer").run("echo '<script>document.write(origin, 6 * 7)</script>' >page.html")
    tab = visit(wentle.url)
    # As Open WebUI's proxy does.
    tab.page.set_extra_http_headers({"Authorization": f"Bearer {wentle.key}", "X-User-Id": "previewer"})
    tab.page.goto(f"{wentle.url}/files/serve/workspace/page.html")
    expect(tab.page.locator("body")).to_have_text("null42")
