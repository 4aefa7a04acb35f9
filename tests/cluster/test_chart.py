"""The Helm chart, as the API server has accepted it."""

from nodes import KEY
from services import CHART, NAMESPACE, request


def get(kubernetes, api, path):
    reply = kubernetes.request("GET", f"/apis/{api}/namespaces/{NAMESPACE}/{path}")
    assert reply.status == 200, reply.body
    return reply.json["spec"]


def test_its_pods_meet_the_restricted_standard(kubernetes):
    pods = f"/api/v1/namespaces/{NAMESPACE}/pods?dryRun=All"
    job = get(kubernetes, "batch/v1", "cronjobs/wentle-collect")["jobTemplate"]["spec"]
    for spec in [
        get(kubernetes, "apps/v1", "deployments/wentle")["template"]["spec"],
        job["template"]["spec"],
    ]:
        made = kubernetes.request("POST", pods, {"metadata": {"name": "pod"}, "spec": spec})
        assert made.status == 201, made.body
        lax = spec | {"securityContext": {}}
        assert kubernetes.request("POST", pods, {"metadata": {"name": "pod"}, "spec": lax}).status == 403
    assert (
        get(kubernetes, "autoscaling/v2", "horizontalpodautoscalers/wentle")["scaleTargetRef"]["name"]
        == "wentle"
    )
    assert get(kubernetes, "policy/v1", "poddisruptionbudgets/wentle")["maxUnavailable"] == 1


def test_its_account_reaches_only_its_leases(kubernetes):
    token = (kubernetes.account / "token").read_text()
    leases = "/apis/coordination.k8s.io/v1/namespaces/{}/leases"
    paths = [
        leases.format(NAMESPACE),
        leases.format("kube-system"),
        f"/api/v1/namespaces/{NAMESPACE}/secrets",
    ]
    assert [kubernetes.request("GET", path, token=token).status for path in paths] == [200, 403, 403]


def test_its_arguments_start_a_node_that_passes_its_probes(cluster, kubernetes, tmp_path):
    (container,) = get(kubernetes, "apps/v1", "deployments/wentle")["template"]["spec"]["containers"]
    args = " ".join(container["args"]).replace("$(POD_IP)", "127.0.0.1").replace("0.0.0.0", "127.0.0.1")
    for port in container["ports"]:
        args = args.replace(str(port["containerPort"]), "0")
    (tmp_path / "key").write_text(KEY)
    env = {"OPEN_TERMINAL_API_KEY_FILE": str(tmp_path / "key")}
    node = cluster.spawn(
        *args.split(), f"--service-account={kubernetes.account}", env=env
    ).wait_until_listening()
    for probe in ["startupProbe", "readinessProbe", "livenessProbe"]:
        assert request(node.port, "GET", container[probe]["httpGet"]["path"]).status == 200
    assert node.run("ann", "echo hello") == "hello\n"
    assert node.stop() == 0


def test_other_values(kubernetes):
    missing = kubernetes.helm("template", "other", CHART, "--set", "image.repository=wentle,apiKeySecret=key")
    assert missing.returncode != 0 and "set store.url" in missing.stderr
    values = "image.repository=wentle,image.tag=1,apiKeySecret=key,store.url=s3://a/b,store.env.AWS_ALLOW_HTTP=true"
    values += (
        ",autoscaling.enabled=false,networkPolicy.enabled=false,collection.schedule=,args={--allow-net,*}"
    )
    installed = kubernetes.helm("install", "other", CHART, "--set", values)
    assert installed.returncode == 0, installed.stderr
    deployment = get(kubernetes, "apps/v1", "deployments/other-wentle")
    assert deployment["replicas"] == 3 and deployment["template"]["spec"]["containers"][0]["args"][-1] == "*"
