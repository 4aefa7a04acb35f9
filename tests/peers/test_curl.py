"""Wentle's curl against the real one: each script must print and return the same under both."""

import os
import socket
import ssl
import subprocess

import pytest
from origin_server import serve

# These must also agree on standard error.
WORDED = [
    "curl -sSf $A/status?is=404",
    "curl -sS --fail-with-body $A/status?is=500",
    "curl -sSL --max-redirs 3 $A/loop",
    "curl -sS $A/nothing",
    "curl -sS $A/garbage",
    "curl -sS 'http://a b/'",
    "curl -s -w '%{stderr}err%{stdout}out %{nonsense}' $A/hello",
    "curl -sf $A/status?is=404",
]

SCRIPTS = [
    "curl -s $A/hello $A/chunked $A/old",
    "curl -s ${A#http://}/hello",
    "curl -s $A; curl -s $A?a=b#fragment; curl -s $A/a/../b/./c/..; curl -s --path-as-is $A/a/../b",
    "curl -s $A/big | cksum",
    "curl -si $A/hello $A/chunked $A/old; curl -sI $A/hello",
    "curl -s -X DELETE $A/x; curl -s -XPOST $A/x; curl -s --request PURGE --url $A/x",
    "curl -s -H 'X-A: 1' -H 'x-a:2' -H 'Accept:' -H 'X-Empty;' -H 'User-Agent: me' -H 'X-É-no' $A/x",
    "printf 'X-A: 1\\r\\n\\r\\nX-B: é\\n' > h; curl -s -H @h -A '' -e back -b a=1 -b b=2 -r 0-9 $A/x",
    "curl -s -d a=1 -d 'b=2 3' $A/x; curl -s -d '' $A/x; curl -s -X GET -d a $A/x",
    "printf 'a\\r\\nb\\n' > f; curl -s -d @f $A/x; curl -s --data-binary @f --data-raw @f $A/x",
    "seq 400000 | curl -s --data-binary @- $A/x | cksum",
    "echo 'é &' > f; curl -s --data-urlencode 'a=b c/é~' --data-urlencode =x=y --data-urlencode n@f $A/x",
    "curl -s -G -d a=1 --data-urlencode 'q=x y' $A/x?z; curl -sIG -d a=1 $A/hello",
    "curl -s --url-query 'a=b c' --url-query +d=%20 $A/x",
    """curl -s --json '{"a":' --json 1} $A/x; echo [] | curl -s --json @- -H 'Accept: x' -X PUT $A/x""",
    "curl -s -H 'Content-Type: text/csv' -d a,b $A/x",
    "echo hi > a.txt; cp a.txt b; curl -s -F k=v -F f=@a.txt -F 'g=@b;type=x/y;filename=n\"m' -F 't=<b' $A/x",
    """curl -s -F 'q="a;b";type=text/plain' --form-string 'r=@x;y' $A/x""",
    "curl -s -F a=b -H 'Content-Type: multipart/form-data' $A/x",
    "seq 3 > 'a b'; curl -s -T 'a b' $A/x/; seq 3 | curl -s -T - $A/x",
    "curl -s -u me:pä:ss $A/x; curl -s http://u%40:p@${A#http://}/x; curl -s --oauth2-bearer t $A/x",
    "curl -s $A/redirect?to=/hello; curl -siL $A/redirect/a?to=../hello; curl -sIL $A/redirect?to=/hello",
    'for code in 301 302 303 307 308; do curl -sL -d a "$A/redirect?to=/x&with=$code"; done',
    'echo a > f; for code in 302 303; do curl -sL -T f "$A/redirect?to=/x&with=$code"; done',
    "curl -sL -X PATCH -d a $A/redirect?to=/x; curl -sL $A/redirect?to=/x%20y%3Fq",
    "for to in /x $B/x ${B#http:}/x; do curl -sL -u a:b -H 'Cookie: c' -H 'X-K: v' $A/redirect?to=$to; done",
    "curl -s --location-trusted -H 'Authorization: x' $A/redirect?to=$B/x",
    "curl -sL $A/redirect?to=gopherx://a; echo $?; curl -s --proto =https $A/hello",
    "curl -s -o a $A/hello -o - $A/hello -O $A/hello/b.txt?q -o e $A/empty; head *",
    "curl -s --create-dirs --output-dir d -o e/f $A/hello; cat d/e/f; curl -s -o no/f $A/hello",
    "echo old > f; curl -sf -o f $A/status?is=404; echo $?; cat f; curl -sO $A/",
    "curl -sL -D h -o /dev/null $A/redirect?to=/hello $A/empty; cat h; curl -s -D - $A/hello",
    "curl -sfi $A/status?is=404; echo $?; curl -s $A/status?is=404",
    "curl -sf $A/status?is=404 $A/hello; echo $?; curl -sf --fail-early $A/status?is=404 $A/hello",
    "curl -s --compressed $A/gzip $A/deflate $A/hello; curl -s $A/gzip | gunzip",
    "curl -s --compressed $A/corrupt",
    r"curl -sL -o /dev/null -w '%{http_code} %{size_download} %{num_redirects} %{url_effective}"
    r" %{content_type}\t%{method} %{remote_ip}:%{remote_port} %{size_header} %{http_version}"
    r" 100%% %z \q\n' $A/redirect?to=/hello",
    "curl -s -w '%{redirect_url} %header{etag} %{size_upload} %{urlnum}%{onerror}no' -d abc $A/redirect?to=x",
    "curl -s -w '%{http_code} %{exitcode} %{onerror}yes' $CLOSED",
    "curl -s -o f -w '%{time_total} %{filename_effective}' $A/hello | sed 's/[0-9]/N/g'",
    "curl -s --retry 2 -o f $A/flaky; cat f; curl -sf --retry 1 --retry-delay 1 $A/flaky",
    "curl -s $A/short",
    "curl -s -m 1 $A/stall",
    "curl -s $A/big | true; echo ${PIPESTATUS[0]}",
    "curl -sg $A/{a}?b[c]; curl -s $A/x?a[]=1",
    "curl -s nope://x; echo $?; curl -s http://127.0.0.1:99999; echo $?; curl -s http://",
    "curl --no-such-flag $A; echo $?; curl -m x $A; echo $?; curl -I -d a $A; echo $?; curl -s -T no $A",
    "curl -s --compressed $A/bare; curl -s $A/spaced; curl -sL $A/nowhere; curl -sL -m 20 $A/linger",
    "for to in $A/x $B/x; do curl -sL http://u:p@${A#http://}/redirect?to=$to; done",
    "head -c 9M /dev/zero > f; for i in {1..12}; do curl -s -w %{http_code} -T f $A/early; done",
    'set_() { curl -sL -b jar -c jar -H "X-Set: $1" $A/cookie | grep ^cookie; }; set_ a=1; '
    "set_ 'bb=é; Path=/x; HttpOnly; Expires=Wed, 21-Oct-2099 07:28:00 GMT'; set_ 'c=3; path=/z'; "
    "set_ 'd=4; Domain=a.test'; grep -v '^# ' jar | sort; curl -sj -b jar -b e=5 $A/x; set_ 'a=; Max-Age=0'",
    "curl -s -D head -H 'X-Set: a=1' $A/cookie; curl -s -b head $A/x",
    "curl -sL -b '' -H 'X-Set: b=2' $A/cookie",
    "printf '127.0.0.1\\tFALSE\\t/\\tFALSE\\t0\\ta\\t1\\r\\n' > jar; curl -s -b jar $A/x",
    "curl -s $TLS/hello",
    "curl -s $STRANGER/hello; echo $?; curl -sk $STRANGER/hello; curl -s https://${A#http://}",
    "seq 5 | xargs -P 5 -I @ curl -s $A/x/@ | grep GET | sort; (curl -s $A/hello) | cat",
]


def certify(folder):
    """A self-signed certificate for 127.0.0.1, and a context that serves it."""
    key, certificate = folder / "key.pem", folder / "certificate.pem"
    request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1"
    extensions = "-addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:false"
    files = ["-keyout", key, "-out", certificate, "-subj", f"/CN={folder.name}"]
    subprocess.run([*request.split(), *extensions.split(), *files], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    return certificate, context


@pytest.fixture(scope="module")
def variables(tmp_path_factory):
    certificate, trusted = certify(tmp_path_factory.mktemp("trusted"))
    _, unknown = certify(tmp_path_factory.mktemp("unknown"))
    with (
        serve() as a,
        serve() as b,
        serve(trusted) as tls,
        serve(unknown) as stranger,
        socket.socket() as closed,
    ):
        closed.bind(("127.0.0.1", 0))
        yield {
            "A": a.url,
            "B": b.url,
            "TLS": tls.url,
            "STRANGER": stranger.url,
            "CLOSED": f"http://127.0.0.1:{closed.getsockname()[1]}",
            "SSL_CERT_FILE": str(certificate),
        }


def run(*command, env, cwd=None):
    done = subprocess.run(
        command, env=env, cwd=cwd, stdin=subprocess.DEVNULL, capture_output=True, timeout=120
    )
    return done.returncode, done.stdout, done.stderr


@pytest.mark.parametrize("script", WORDED + SCRIPTS)
def test_it_does_what_curl_does(script, variables, wentle_binary, tmp_path):
    native = {"PATH": "/usr/bin:/bin", "LANG": "C.UTF-8", "HOME": str(tmp_path), **variables}
    expected = run("bash", "-c", script, env=native, cwd=tmp_path)
    flags = ["--allow-net=127.0.0.1:*", *(f"--env={name}" for name in variables)]
    actual = run(wentle_binary, *flags, "-c", script, env={**os.environ, **variables})
    compared = 3 if script in WORDED else 2
    assert actual[:compared] == expected[:compared], actual[2]


def test_a_secret_header_comes_from_the_hosts_environment(wentle_binary):
    with serve() as server:
        flags = ["--allow-net", server.url, "--secret-header", f"{server.url}=Authorization: Bearer $TOKEN"]
        script = f"env; curl -v {server.url}/hello 2>&1"
        status, stdout, _ = run(wentle_binary, *flags, "-c", script, env={**os.environ, "TOKEN": "hush"})
    assert status == 0 and b"hello\n" in stdout and b"hush" not in stdout
    assert [headers["Authorization"] for headers in server.seen] == ["Bearer hush"]


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--allow-net", "https://a.test/v1"], b"an origin has no path"),
        (["--secret-header", "https://a.test=K: hush"], b"needs --allow-net"),
        (["--allow-net", "a.test", "--secret-header", "*.a.test=K: hush"], b"a secret needs one origin"),
        (["--allow-net", "a.test", "--secret-header", "hush"], b"expected 'ORIGIN=NAME: VALUE'"),
        (["--allow-net", "a.test", "--secret-header", "K: hush=a:b"], b"expected 'ORIGIN=NAME: VALUE'"),
    ],
)
def test_a_bad_grant_names_its_cause_and_not_its_secret(flags, cause, wentle_binary):
    status, _, stderr = run(wentle_binary, *flags, "-c", ":", env=os.environ)
    assert status == 125 and cause in stderr and b"hush" not in stderr
