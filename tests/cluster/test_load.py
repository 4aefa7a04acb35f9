"""Three nodes and 200 users, through every fault, while chunks are being collected."""

import hashlib
import http.client
import random
import threading
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor

from nodes import output
from services import PATIENCE, until

USERS = 200

# A user's mean pause between two requests, in seconds.
PAUSE = 3

# So that a slow machine gets fewer requests, rather than more than it can ever answer.
IN_FLIGHT = 24


class User:
    """Writes files and runs commands through any node. Each command shows all that the sandbox has."""

    def __init__(self, name):
        self.name, self.random = name, random.Random(name)
        self.attempts = self.successes = 0
        # What must never be missing again: it was acknowledged, or seen in a reply that was.
        self.files, self.lines = set(), []

    def content(self, number):
        return random.Random(f"{self.name} {number}").randbytes(6000).hex()

    def act(self, node):
        self.attempts += 1
        if self.random.random() < 0.5:
            return self.check(node)
        reply = node.write(self.name, f"f/{self.attempts}", self.content(self.attempts))
        if reply.status == 200:
            self.files.add(self.attempts)
        return reply

    def check(self, node):
        script = f"echo {self.attempts} >> log; echo $(< log); shopt -s nullglob; sha256sum /dev/null f/*"
        reply = node.execute(self.name, script)
        if reply.status == 200 and reply.json["exit_code"] == 0:
            log, _, *digests = output(reply).splitlines()
            lines, files = log.split(), {int(line.split("/")[1]): line.split()[0] for line in digests}
            assert lines[: len(self.lines)] == self.lines, f"{self.name} has lost a command"
            assert len(set(lines)) == len(lines), f"{self.name} has had a command run twice"
            assert self.files <= set(files), f"{self.name} has lost a file"
            for number, digest in files.items():
                assert digest == hashlib.sha256(self.content(number).encode()).hexdigest()
            self.files, self.lines = set(files), lines
        return reply


class Load:
    """The users, with a load balancer and a kubelet."""

    def __init__(self, cluster):
        self.cluster, self.serving = cluster, cluster.start(3)
        self.users = [User(f"user-{number}") for number in range(USERS)]
        self.outcomes, self.has_ended, self.tasks = Counter(), threading.Event(), []
        self.turns = threading.Semaphore(IN_FLIGHT)

    def work(self, user):
        while not self.has_ended.wait(user.random.uniform(0, 2 * PAUSE)):
            try:
                with self.turns:
                    reply = user.act(user.random.choice(self.serving))
            except (OSError, http.client.HTTPException):
                self.outcomes["no reply"] += 1
                continue
            assert reply.status in (200, 503), reply.body
            user.successes += reply.status == 200
            self.outcomes["done" if reply.status == 200 else reply.json["detail"].split(".")[0]] += 1

    def collect(self):
        while not self.has_ended.wait(5):
            done = self.cluster.command("store", "collect", self.cluster.url)
            assert done.returncode == 0 or "object store failed" in done.stderr, done.stderr
            self.outcomes["collections"] += done.returncode == 0

    def until(self, condition, what):
        def check():
            for task in self.tasks:
                assert not task.done() or task.result()
            # On a machine that is slow enough, a node can lose its Lease unaided.
            for node in [node for node in self.serving if node.process.poll() is not None]:
                assert "has been replaced" in node.events()[-1]["message"]
                self.replace(node)
            return condition()

        until(check, what)

    def until_all_are_served(self):
        for user, before in [(user, user.successes) for user in self.users]:
            self.until(lambda user=user, before=before: user.successes > before, user.name)

    def replace(self, node):
        self.serving = [other for other in self.serving if other is not node]
        self.serving = self.serving + self.cluster.start(1)

    def busiest(self):
        return max(self.serving, key=lambda node: node.metric("held_records"))

    def kill_a_node(self):
        (victim := self.busiest()).kill()
        self.replace(victim)

    def freeze_a_node(self):
        victim = self.busiest()
        others = self.serving = [node for node in self.serving if node is not victim]
        before = sum(node.metric("takeovers_total") for node in others)
        victim.freeze()
        self.until(lambda: sum(node.metric("takeovers_total") for node in others) > before + 10, "takeovers")
        victim.thaw()
        assert victim.process.wait(PATIENCE) == 125
        self.replace(victim)

    def restart_in_turn(self):
        for node in list(self.serving):
            self.replace(node)
            assert node.stop() == 0 or "has been replaced" in node.events()[-1]["message"]

    def freeze_the_store(self):
        def refusals():
            return sum(count for outcome, count in list(self.outcomes.items()) if "store" in outcome)

        before = refusals()
        self.cluster.store.server.freeze()
        self.until(lambda: refusals() > before + 10, "refusals")
        self.cluster.store.server.thaw()

    def restart_the_store(self):
        self.cluster.store.stop()
        self.cluster.store.start()


def check_owners(nodes):
    """One node wrote each generation of a record, and only the last to claim it saved it."""
    histories = defaultdict(list)
    for node in nodes:
        for event in node.events():
            if event["message"] in ("claimed", "saved", "released") and "generation" in event:
                histories[event["record"]].append((event["generation"], event["message"], node.name))
    assert len(histories) == USERS
    for record, history in histories.items():
        assert len({generation for generation, _, _ in history}) == len(history), (record, sorted(history))
        owner = None
        for _, action, node in sorted(history):
            assert action == "claimed" or node == owner, (record, sorted(history))
            owner = None if action == "released" else node
    return Counter(action for history in histories.values() for _, action, _ in history)


def test_nothing_acknowledged_is_lost(cluster, pytestconfig):
    load, rounds = Load(cluster), pytestconfig.getoption("rounds")
    faults = [load.kill_a_node, load.freeze_a_node, load.restart_in_turn, load.freeze_the_store]
    faults += [load.restart_the_store] * (rounds > 1)
    with ThreadPoolExecutor(USERS + 1) as pool:
        load.tasks = [pool.submit(load.collect), *(pool.submit(load.work, user) for user in load.users)]
        try:
            load.until_all_are_served()
            for fault in faults * rounds:
                fault()
                load.until_all_are_served()
        except BaseException:
            cluster.close()
            cluster.store.server.thaw()
            raise
        finally:
            load.has_ended.set()
    for task in load.tasks:
        task.result()

    # With every node dead, only the store has anything.
    cluster.close()
    cluster.collect()
    (heir,) = cluster.start(1, lease=120)

    def check(user):
        user.attempts += 1
        until(lambda: (reply := user.check(heir)).status == 200 and reply.json["exit_code"] == 0, user.name)

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(check, load.users))
    assert load.outcomes["collections"] > 0
    print(dict(load.outcomes), dict(check_owners(cluster.nodes)))
