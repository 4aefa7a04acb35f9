//! What holds for all routes: the key, errors, validation, CORS and discovery.

use reqwest::Method;
use serde_json::{Value, json};
use wentle::MountMode;

use crate::harness::{KEY, TestServer, refusal, send};

/// The method, path and description of each operation in the OpenAPI document.
async fn operations(server: &TestServer) -> Vec<(Method, String, Value)> {
    let document = server.without("authorization").get("/openapi.json").await.1;
    let mut operations = Vec::new();
    for (path, methods) in document["paths"].as_object().unwrap() {
        for (method, operation) in methods.as_object().unwrap() {
            operations.push((method.to_uppercase().parse().unwrap(), path.clone(), operation.clone()));
        }
    }
    operations
}

#[tokio::test]
async fn all_but_discovery_needs_the_key() {
    let server = TestServer::start().await;
    let mut routes: Vec<_> =
        operations(&server).await.into_iter().map(|(method, path, _)| (method, path)).collect();
    for path in ["/system", "/ports", "/proxy/1/", "/execute/x/log", "/api/terminals", "/api/terminals/x"] {
        routes.push((Method::GET, path.into()));
    }
    routes.extend([(Method::POST, "/api/terminals".into()), (Method::DELETE, "/api/terminals/x".into())]);
    let wrong = ["", "Bearer", "Bearer test-ke", "Bearer test-keyy", "Bearer é", "Basic test-key", KEY];
    for client in
        wrong.map(|it| server.header("authorization", it)).iter().chain([&server.without("authorization")])
    {
        for (method, path) in &routes {
            assert_eq!(
                send(client.request(method.clone(), path)).await,
                refusal(401, "Invalid API key"),
                "{path}"
            );
        }
        assert_eq!(client.get("/health").await, (200, json!({ "status": "ok" })));
        let features = json!({ "features": { "terminal": true, "notebooks": false, "system": true } });
        assert_eq!(client.get("/api/config").await, (200, features));
    }
    assert_eq!(server.header("authorization", "bearer test-key").get("/ports").await.0, 200);
}

#[tokio::test]
async fn what_is_not_there_says_so() {
    let server = TestServer::start().await;
    for path in ["/api/v1/policies", "/info", "/notebooks/1", "/execute/a/b"] {
        assert_eq!(server.get(path).await, refusal(404, "Not Found"));
    }
    for path in ["/execute", "/health", "/api/terminals"] {
        assert_eq!(server.delete(path).await, refusal(405, "Method Not Allowed"));
    }
    assert_eq!(server.get("/ports").await, (200, json!({ "ports": [] })));
    assert_eq!(server.post("/proxy/8000/a/b", json!({})).await, refusal(404, "Port not found"));

    let setup =
        TestServer::setup().settings(|it| (it.enable_terminals, it.enable_system_prompt) = (false, false));
    let server = setup.start().await;
    assert_eq!([server.get("/system").await.0, server.get("/api/terminals").await.0], [404; 2]);
    assert_eq!(server.get("/api/config").await.1["features"]["terminal"], false);
    assert_eq!(operations(&server).await.len(), 14);
}

#[tokio::test]
async fn faults_in_the_input_are_listed_with_their_places() {
    let server = TestServer::start().await;
    let (status, reply) = server.post("/execute?wait=301", json!({ "command": "true" })).await;
    let fault = json!({
        "type": "less_than_equal", "loc": ["query", "wait"], "msg": "Input should be less than or equal to 300",
        "input": "301", "ctx": { "le": 300.0 },
    });
    assert_eq!((status, reply), (422, json!({ "detail": [fault] })));

    let good = r#"{"command": "true"}"#;
    let cases = [
        (
            "wait=x&tail=0",
            good,
            json!([["greater_than_equal", "query", "tail"], ["float_parsing", "query", "wait"]]),
        ),
        ("wait=nan", good, json!([["finite_number", "query", "wait"]])),
        ("tail=1.5", good, json!([["int_parsing", "query", "tail"]])),
        ("", "", json!([["missing", "body"]])),
        ("", "[]", json!([["model_attributes_type", "body"]])),
        ("", "{x", json!([["json_invalid", "body", 1]])),
        (
            "",
            r#"{"env": {"A": 1}}"#,
            json!([["missing", "body", "command"], ["string_type", "body", "env", "A"]]),
        ),
        ("", r#"{"command": null}"#, json!([["string_type", "body", "command"]])),
    ];
    for (query, body, expected) in cases {
        let (status, reply) =
            send(server.request(Method::POST, &format!("/execute?{query}")).body(body)).await;
        let brief = |fault: &Value| -> Value {
            [&fault["type"]].into_iter().chain(fault["loc"].as_array().unwrap()).cloned().collect()
        };
        let faults: Value = reply["detail"].as_array().unwrap().iter().map(brief).collect();
        assert_eq!((status, faults), (422, expected));
    }
    let lenient = json!({ "command": "true", "cwd": null, "env": null, "tail": "x" });
    assert_eq!(server.post("/execute?wait=NULL&tail=99999999999999999999999&other", lenient).await.0, 200);
}

#[tokio::test]
async fn the_document_lists_the_tools() {
    let setup = TestServer::setup().settings(|it| {
        (it.info, it.execute_description) = (Some("Notes.".into()), Some("Be brief.".into()));
    });
    let server = setup.start().await;
    let operations: Vec<_> = operations(&server).await.into_iter().map(|(.., operation)| operation).collect();
    assert_eq!(operations.len(), 17);
    for operation in &operations {
        assert_eq!(operation["security"], json!([{ "HTTPBearer": [] }]));
        assert!(operation["description"].is_string(), "{operation}");
        for parameter in operation["parameters"].as_array().into_iter().flatten() {
            let schema = &parameter["schema"];
            assert!(schema["type"].is_string() && schema["type"] != "array", "{parameter}");
            assert!(parameter["description"].is_string(), "{parameter}");
        }
    }
    let run = operations.iter().find(|operation| operation["operationId"] == "run_command").unwrap();
    assert!(run["description"].as_str().unwrap().ends_with(".\n\nBe brief."));
    assert_eq!(server.get("/info").await, (200, json!({ "info": "Notes." })));
    let schemas = &server.get("/openapi.json").await.1["components"]["schemas"];
    assert_eq!(
        schemas["ExecRequest"]["properties"]["cwd"]["anyOf"],
        json!([{ "type": "string" }, { "type": "null" }])
    );
}

#[tokio::test]
async fn the_prompt_describes_the_real_sandbox() {
    let folder = tempfile::tempdir().unwrap();
    let setup = TestServer::setup().mount(folder.path(), "/data", MountMode::ReadOnly);
    let setup = setup.sandbox(|it| it.current_dir("/tmp").command("frobnicate", async |_| Ok(0)));
    let server = setup.settings(|it| it.info = Some("Notes.".into())).start().await;
    let prompt = server.get("/system").await.1["prompt"].as_str().unwrap().to_owned();
    let programs = server.run("cd /usr/bin; echo *").await;
    assert!(programs.contains("frobnicate"));
    for part in
        [programs.trim(), "start in /tmp", "/data is a folder from outside: it is read-only", "in memory"]
    {
        assert!(prompt.contains(part), "{part}: {prompt}");
    }
    assert!(prompt.ends_with("\n\nNotes."));

    let template = "{{ user }}@{{hostname}}:{{home}} {{other}} {{ {{python_version}} {{";
    let server = TestServer::setup().settings(|it| it.system_prompt = Some(template.into())).start().await;
    assert_eq!(server.get("/system").await.1["prompt"], "user@wentle:/workspace {{other}} {{ 3.13.5 {{");
}

#[tokio::test]
async fn browsers_are_let_in_from_the_allowed_origins() {
    let allowed_for = async |server: &TestServer, method, origin| {
        let request = server.without("authorization").request(method, "/execute").header("origin", origin);
        let request = request.header("access-control-request-method", "POST");
        let response = request.header("access-control-request-headers", "x-user-id").send().await.unwrap();
        let header =
            |name| response.headers().get(name).map_or("", |value| value.to_str().unwrap()).to_owned();
        assert_eq!(header("access-control-allow-credentials"), "true");
        [header("access-control-allow-origin"), header("access-control-allow-headers")]
    };
    let server = TestServer::start().await;
    assert_eq!(allowed_for(&server, Method::OPTIONS, "http://a.test").await, ["http://a.test", "x-user-id"]);
    let server =
        TestServer::setup().settings(|it| it.cors_origins = vec!["http://a.test/".into()]).start().await;
    assert_eq!(allowed_for(&server, Method::GET, "http://a.test").await[0], "http://a.test");
    assert_eq!(allowed_for(&server, Method::OPTIONS, "http://b.test").await[0], "");
}
