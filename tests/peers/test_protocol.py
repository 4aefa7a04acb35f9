"""What holds for all routes, against open-terminal: keys, errors, CORS, discovery and the OpenAPI document.

Each `test_differs_*` is a deliberate difference.
"""

import pytest

GUARDED = """
GET /execute, POST /execute, GET /execute/x/status, POST /execute/x/input, DELETE /execute/x,
GET /system, GET /ports, GET /proxy/1/x, GET /skills, GET /skills/read, GET /files/list, GET /files/read,
GET /files/display, POST /files/write, POST /files/replace, GET /files/grep, GET /files/glob,
GET /files/search, GET /files/matches, GET /files/cwd, POST /files/cwd, GET /files/view,
GET /files/serve/x, POST /files/mkdir, DELETE /files/delete, POST /files/move, POST /files/upload,
POST /files/archive, POST /files/compare, GET /api/terminals, POST /api/terminals, GET /api/terminals/x,
DELETE /api/terminals/x, GET /api/terminals/user/output, POST /api/terminals/user/input
"""


@pytest.mark.parametrize("authorization", [None, "Bearer wrong", "Bearer", "Basic a-key-for-tests"])
def test_the_key_is_required(pair, authorization):
    for route in GUARDED.split(","):
        reply = pair.same(*route.split(), 401, headers={"Authorization": authorization})
        assert reply == {"detail": "Invalid API key"}


def test_the_scheme_ignores_case(pair):
    pair.same("GET", "/execute", headers={"Authorization": "bEARER a-key-for-tests"})


@pytest.mark.parametrize("headers", [{}, {"Authorization": None}])
def test_discovery_and_unknown_routes(pair, headers):
    assert pair.same("GET", "/health", headers=headers) == {"status": "ok"}
    pair.same("GET", "/api/config", headers=headers)
    for path in ["/api/v1/policies", "/info", "/files", "/notebooks", "/execute/x/y"]:
        pair.same("GET", path, 404, headers=headers)
    for method, path in [
        ("PUT", "/execute"),
        ("POST", "/health"),
        ("GET", "/files/write"),
        ("PUT", "/api/terminals"),
    ]:
        pair.same(method, path, 405, headers=headers)


def test_ports(pair):
    assert pair.get("/ports") == {"ports": []}
    for method in ["GET", "POST"]:
        assert pair.same(method, "/proxy/1/path", 404) == {"detail": "Port not found"}


@pytest.mark.parametrize(
    "route",
    [
        "GET /execute/x/status?wait=301",
        "GET /execute/x/status?wait=-0.5&offset=-1&tail=0",
        "GET /execute/x/status?wait=soon&offset=1.5&tail=",
        "DELETE /execute/x?force=maybe",
        "GET /files/read",
        "GET /files/read?path=null",
        "GET /files/read?path=a&start_line=0&end_line=x",
        "GET /files/display",
        "GET /files/view?path=a&preview=2",
        "GET /files/grep?max_results=501",
        "GET /files/grep?query=a&regex=&max_results=0",
        "GET /files/glob?pattern=a&type=link",
        "GET /files/search?limit=101",
        "GET /files/search?type=",
        "GET /files/matches?offset=-1&limit=0&show_hidden=x",
        "DELETE /files/delete",
        "GET /skills/read",
    ],
)
def test_invalid_queries(pair, route):
    pair.same(*route.split(), 422)


@pytest.mark.parametrize(
    "path, body",
    [
        ("/execute", None),
        ("/execute", {}),
        ("/execute", []),
        ("/execute", {"command": None}),
        ("/execute", {"command": ["ls"], "cwd": 1, "env": []}),
        ("/execute", {"command": "true", "env": {"A": 1}}),
        ("/execute?wait=301", {"command": "true"}),
        ("/execute/x/input", {"input": 3}),
        ("/api/terminals/user/input", {}),
        ("/files/write", {"unknown": 1}),
        ("/files/write", {"path": "a", "content": {}}),
        ("/files/replace", {"path": "a", "replacements": "x"}),
        ("/files/replace", {"path": "a", "replacements": [{"target": "a"}, 1]}),
        (
            "/files/replace",
            {"path": "a", "replacements": [{"target": "", "replacement": "", "start_line": 0}]},
        ),
        (
            "/files/replace",
            {"path": "a", "replacements": [{"target": "", "replacement": "", "end_line": 1.5}]},
        ),
        ("/files/cwd", {}),
        ("/files/mkdir", {"path": False}),
        ("/files/move", {"source": "a"}),
        ("/files/archive", {"paths": ["a", 1]}),
        ("/files/compare", {"original": "a", "revised": "b", "ignore_whitespace": None}),
    ],
)
def test_invalid_bodies(pair, path, body):
    pair.same("POST", path, 422, json=body)


def test_malformed_json(pair):
    request = {"content": b'{"command": }', "headers": {"Content-Type": "application/json"}}
    ours, theirs = pair.each("POST", "/execute", **request)
    for reply in (ours, theirs):
        # These are the words of each server's parser.
        assert reply.body["detail"][0].pop("ctx")["error"]
    assert ours == theirs


def test_lenient_queries(pair):
    pair.put({".a": "1\n2\n"})
    for flag in ["TRUE", "False", "1", "0", "yes", "NO", "on", "off", "Null"]:
        pair.get("/files/search", show_hidden=flag, unknown="x")
    for line in ["2", "02", "2.0", "+2", " 2", ["1", "2"]]:
        assert pair.get("/files/read", path=".a", start_line=line)["content"] == "2\n"


def test_differs_faults_are_reported_one_source_at_a_time(pair):
    """Wentle stops at a bad query, and reads no body for it."""
    replies = pair.each("POST", "/execute?wait=x", json={})
    assert [[fault["loc"][0] for fault in it.body["detail"]] for it in replies] == [
        ["query"],
        ["body", "query"],
    ]


def test_differs_faults_come_in_the_order_of_their_names(pair):
    """Wentle checks input against a JSON schema, whose properties have no order."""
    replies = [side.request("GET", "/execute/x/status?wait=x&tail=x").json() for side in pair.sides]
    assert [[fault["loc"][1] for fault in it["detail"]] for it in replies] == [
        ["tail", "wait"],
        ["wait", "tail"],
    ]


def cors(side, method, origin, **headers):
    reply = side.request(method, "/execute", headers={"Origin": origin, **headers})
    return {
        name: reply.headers.get(f"access-control-allow-{name}")
        for name in ("origin", "credentials", "headers")
    }


def test_cors(start_pair):
    pair = start_pair(CORS_ALLOWED_ORIGINS="https://a.example, https://b.example")
    preflight = {
        "Authorization": None,
        "Access-Control-Request-Method": "DELETE",
        "Access-Control-Request-Headers": "authorization,x-user-id",
    }
    for origin, allowed in [("https://b.example", "https://b.example"), ("https://c.example", None)]:
        for method, headers in [("OPTIONS", preflight), ("GET", {}), ("GET", {"Authorization": None})]:
            ours, theirs = [cors(side, method, origin, **headers) for side in pair.sides]
            assert ours == theirs
            assert ours["origin"] == allowed


def test_operator_settings(start_pair):
    pair = start_pair(
        INFO="Be brief.", SYSTEM_PROMPT="At {{ home }}, {{unknown}}.", EXECUTE_DESCRIPTION="No sudo."
    )
    assert pair.get("/info") == {"info": "Be brief."}
    for side in pair.sides:
        assert side.reply("GET", "/system").body["prompt"].endswith(", {{unknown}}.")
        paths = side.request("GET", "/openapi.json").json()["paths"]
        assert paths["/info"]["get"]["operationId"] == "get_info"
        assert paths["/execute"]["post"]["description"].endswith("\n\nNo sudo.")


def test_features_that_are_turned_off(start_pair):
    pair = start_pair(ENABLE_TERMINAL="false", ENABLE_SYSTEM_PROMPT="false")
    assert not any(pair.get("/api/config")["features"].values())
    for path in ["/system", "/api/terminals", "/api/terminals/user/output"]:
        pair.get(path, 404)
    assert tools(pair.sides[0]).keys() == tools(pair.sides[1]).keys()


def test_differs_the_system_prompt_describes_the_sandbox(pair):
    """open-terminal's describes its host."""
    ours, theirs = pair.each("GET", "/system")
    assert ours.body.keys() == theirs.body.keys() == {"prompt"}
    assert ["sandbox" in it.body["prompt"] for it in (ours, theirs)] == [True, False]


def test_differs_there_are_no_documentation_pages(pair):
    """Those of open-terminal's framework load their scripts from a CDN."""
    for path in ["/docs", "/redoc"]:
        assert [it.status for it in pair.each("GET", path)] == [404, 200]


def shape(schema, document):
    """What a schema allows, without its words, and without a choice of null."""
    if "$ref" in schema:
        return shape(document["components"]["schemas"][schema["$ref"].split("/")[-1]], document)
    for choice in schema.get("anyOf", []):
        if choice["type"] != "null":
            schema = schema | choice
    kept = {
        key: schema[key]
        for key in ("type", "default", "minimum", "maximum", "pattern", "required")
        if key in schema
    }
    inner = {key: shape(schema[key], document) for key in ("items", "additionalProperties") if key in schema}
    fields = {name: shape(field, document) for name, field in schema.get("properties", {}).items()}
    return kept | inner | {"properties": fields}


def operations(side):
    document = side.request("GET", "/openapi.json", headers={"Authorization": None}).json()
    assert (document["openapi"], document["info"]["title"]) == ("3.1.0", "Open Terminal")
    assert document["components"]["securitySchemes"] == {"HTTPBearer": {"type": "http", "scheme": "bearer"}}
    return document, [
        (method, path, it) for path, item in document["paths"].items() for method, it in item.items()
    ]


def tools(side):
    document, found = operations(side)
    return {
        operation["operationId"]: {
            "route": (method, path),
            "security": operation["security"],
            "parameters": {
                it["name"]: (it["in"], it["required"], shape(it["schema"], document))
                for it in operation.get("parameters", [])
            },
            "body": {
                media_type: shape(it["schema"], document)
                for media_type, it in operation.get("requestBody", {}).get("content", {}).items()
            },
        }
        for method, path, operation in found
    }


def test_the_tools_are_the_same(pair):
    ours, theirs = map(tools, pair.sides)
    assert ours.keys() == theirs.keys()
    assert len(ours) == 16
    # Open WebUI can send a list only as one string.
    for name, parameter in [("grep_search", "include"), ("glob_search", "exclude")]:
        assert [it[name]["parameters"].pop(parameter)[2]["type"] for it in (ours, theirs)] == [
            "string",
            "array",
        ]
    for name in ours:
        assert ours[name] == theirs[name], name


def test_every_tool_is_described(pair):
    for _, _, operation in operations(pair.sides[0])[1]:
        assert operation["summary"] and operation["description"]
        assert all(it["description"] for it in operation.get("parameters", [])), operation["operationId"]


def test_differs_every_parameter_has_a_type(pair):
    """Open WebUI shows a model a parameter without `type` as a string, or with no type at all."""
    ours, theirs = [
        {
            it["name"]
            for *_, tool in operations(side)[1]
            for it in tool.get("parameters", [])
            if "type" not in it["schema"]
        }
        for side in pair.sides
    ]
    assert ours == set()
    assert theirs == {"include", "exclude", "wait", "tail", "start_line", "end_line", "type"}
