"""Jobs under Kubernetes's own scheduler and controllers, and exactly the documented role."""

import time
from contextlib import contextmanager
from itertools import cycle
from pathlib import Path

import pytest

import tpuplan
from tests.cluster.kubelets import SLICE, path_of, template
from tests.cluster.service import LOG, service, until
from tests.cluster.steps import codes, planned
from tests.support import ask, read, run, run_json, write_requests
from tpuplan.integrations.gke.connection import Connection

PREEMPT = "--preempt --max-stops 9"


def begin(kube, cubes):
    kube.add_cubes(*(f"k{number}" for number in range(1, cubes + 1)))
    assert run("import kubernetes --context jobs --workloads --out fleet.yaml").exit_code == 0


def turn(flags="", code=0, *, later=0):
    now = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(time.time() + later))
    return run_json(
        "sync fleet.yaml --yes --timeout 30s", flags, f"--now {now}" * bool(later), code=code
    )


def submit(kube, name, shape, **keys):
    found = kube.job(name, shape, **keys)
    until(lambda: kube.pods(name, keys.get("namespace")))
    return found


def started(kube, name, pods, flags="", namespace=None):
    until(lambda: len(kube.pods(name, namespace)) >= pods)
    run("sync fleet.yaml --yes --timeout 30s", flags)
    until(lambda: len(kube.running_on(name, namespace)) == pods)
    return kube.running_on(name, namespace)


def priority(kube, value, **more):
    name = f"p{value}{'-'.join(more.values()).lower()}"
    body = {"metadata": {"name": name}, "value": value, **more}
    kube.server.admin.post("/apis/scheduling.k8s.io/v1/priorityclasses", json=body)
    return {"priorityClassName": name}


def cubes_of(nodes):
    return sorted({node.partition("-")[0] for node in nodes.values()})


@contextmanager
def serving(*flags):
    with service("--every", "1h", *flags, files=()) as process:
        until(lambda: "in sync" in LOG.read_text())
        yield process
    assert "Traceback" not in LOG.read_text() and "[internal]" not in LOG.read_text()


def test_a_job_runs_on_its_own_cubes_survives_a_dead_node_and_is_preempted_whole(kube):
    """With nothing but the watches to wake it."""
    begin(kube, 3)
    other = kube.new_namespace()
    with serving(*PREEMPT.split()):
        name = kube.job(
            "train", "4x4x4", job={"completionMode": "Indexed", "backoffLimitPerIndex": 9}
        )
        until(lambda: len(kube.running_on("train")) == 16)
        kube.job("train", "4x4x4", namespace=other, **priority(kube, 5))
        until(lambda: len(kube.running_on("train", other)) == 16)
        before, theirs = kube.running_on("train"), kube.running_on("train", other)
        assert (cubes_of(before), cubes_of(theirs)) == (["k1"], ["k2"])

        kube.set_ready("k1-n3", False)
        until(lambda: cubes_of(now := kube.running_on("train")) == ["k3"] and len(now) == 16)
        assert before.keys().isdisjoint(kube.running_on("train"))
        assert "k1-n3" in [pod["spec"].get("nodeName") for pod in kube.pods("train")]
        until(lambda: "k1" in kube.events("train").get("SliceRepaired", ""))

        kube.job("urgent", "4x4x4", namespace=other, **priority(kube, 9))
        until(lambda: len(kube.running_on("urgent", other)) == 16)
        assert not kube.running_on("train") and kube.running_on("train", other) == theirs
        until(lambda: len(kube.gated("train")) == 16 and "SliceWaiting" in kube.events("train"))
        assert kube.events("train")["SliceEvicted"] == "preempted for another namespace's job"
        assert other not in str(kube.events("train"))
        assert [entry["name"] for entry in run_json("status fleet.yaml")["waiting"]] == [name]
    assert not [line for line in LOG.read_text().splitlines() if " error: " in line]


@pytest.mark.parametrize("ending", ["has finished", "is suspended", "is gone"])
def test_a_slice_is_freed_a_minute_after_its_job_is_over(kube, ending):
    begin(kube, 1)
    name = submit(kube, "a", "2x2x2")
    started(kube, "a", 2)
    kube.saving.add("a")
    if ending == "has finished":
        kube.succeed("a")
        until(
            lambda: "completionTime" in kube.server.admin.get(kube.job_path("a")).json()["status"]
        )
    else:
        if ending == "is gone":
            kube.delete_job("a")
        kube.server.patch(kube.job_path("a"), {"spec": {"suspend": True}})
        until(lambda: not kube.running_on("a"))
        turn()
        assert not turn(later=70)["events"], "its Pods are still saving"
        kube.saving.clear()
        until(lambda: not kube.pods("a"))
    turn(later=100)
    assert not turn(later=155)["events"]
    result = turn("--no-restarts", later=165)
    assert [(e["slice"], e["event"], e["cause"]) for e in result["events"]] == [
        (name, "finished", f"its Job {ending}")
    ]
    assert not (result["stops"] or kube.slices())


def test_a_job_that_is_made_again_or_has_no_pods_keeps_its_slice(kube):
    begin(kube, 1)
    submit(kube, "a", "2x2x2", terms={"duration": "1m"})
    started(kube, "a", 2)
    slices = kube.uids()
    kube.server.patch(kube.job_path("a"), {"spec": {"parallelism": 0}})
    until(lambda: not kube.pods("a"))
    assert not (turn()["events"] or turn(later=700)["events"])
    kube.delete_job("a")
    turn(later=710)
    submit(kube, "a", "2x2x2")
    until(lambda: len(kube.pods("a")) == 2)
    turn(later=800)
    until(lambda: len(kube.running_on("a")) == 2)
    assert kube.uids() == slices
    kube.delete_job("a")
    until(lambda: not kube.pods("a"))
    submit(kube, "a", "2x2x1")
    turn(later=810)
    turn(later=820)
    assert [item["spec"]["topology"] for item in kube.slices().values()] == ["2x2x1"]


def test_under_a_budget_a_job_is_preempted_whole_or_not_at_all(kube):
    begin(kube, 1)
    low = submit(kube, "low", "2x2x4")
    before = started(kube, "low", 4)
    budget = kube.budget("low", minAvailable=1)
    until(lambda: kube.server.admin.get(budget).json()["status"]["disruptionsAllowed"] == 3)
    submit(kube, "high", "4x4x4", pods=1, **priority(kube, 9))
    assert codes(turn(PREEMPT, code=3)) == ["kept-by-budget"]
    assert kube.running_on("low") == before and "lets 3 of its 4" in kube.events("low")["SliceKept"]
    # `allocate` knows of no budget, so it is `apply` that must refuse.
    assert run_json("allocate fleet.yaml --queue --preempt", code=3)["stops"][0]["name"] == low
    assert "budget" in codes(run_json("apply fleet.yaml --yes --before-stop 'touch saved'", code=1))
    assert kube.running_on("low") == before and not Path("saved").exists()
    kube.server.admin.delete(budget)
    started(kube, "high", 1)
    assert not kube.running_on("low")


def test_a_job_that_may_not_preempt_waits(kube):
    begin(kube, 1)
    submit(kube, "low", "2x2x1")
    started(kube, "low", 1)
    submit(kube, "meek", "4x4x4", pods=1, **priority(kube, 9, preemptionPolicy="Never"))
    assert not turn(PREEMPT, code=3)["stops"]


def test_a_files_slice_is_not_deleted_under_a_job_that_is_saving(kube):
    begin(kube, 1)
    write_requests(ask("a", "4x4x4"))
    turn("requests.yaml")
    submit(kube, "a", "4x4x4", pods=2, schedulingGates=[], nodeSelector={SLICE: "a"})
    until(lambda: len(kube.running_on("a")) == 2)
    owner = {"apiVersion": "v1", "kind": "DaemonSet", "name": "d", "uid": "d", "controller": True}
    daemon = template("4x4x4", {"job": "daemon"}, schedulingGates=[], nodeName="k1-n9")
    daemon["metadata"] |= {"name": "daemon", "ownerReferences": [owner]}
    kube.server.post(f"/api/v1/namespaces/{kube.namespace}/pods", daemon)
    kube.saving.add("a")
    kube.server.patch(kube.job_path("a"), {"spec": {"podReplacementPolicy": "Failed"}})
    waiting = turn("--release a --max-stops 1 --timeout 0.3s", code=5)
    assert "waits for 2 Pods to end" in waiting["problems"][0]["message"] and "a" in kube.slices()
    turn("--hook-timeout 0.1s")
    assert not kube.slices() and kube.pods("a"), "the wait has its bound"
    until(lambda: kube.cut_under)
    assert "deletionTimestamp" not in kube.pods("daemon")[0]["metadata"]
    kube.cut_under.clear()


def test_a_gang_starts_whole(kube):
    begin(kube, 2)
    terms = {"gang": "g", "count": "2"}
    submit(kube, "one", "4x4x4", pods=2, terms=terms)
    assert not turn()["slices"] and "1 of the 2" in kube.events("one")["SliceWaiting"]
    submit(kube, "two", "4x4x4", pods=2, terms=terms)
    submit(kube, "zzz", "4x4x4", pods=2, terms=terms)
    kube.delay = 3600
    turn("--timeout 0.2s", code=5)
    kube.set_state(min(kube.slices()), "ACTIVE")
    until(lambda: any(kube.labels.values()))
    turn("--timeout 0.2s", code=5)
    assert len(kube.gated("one")) == len(kube.gated("two")) == 2
    kube.delay = 0
    nodes = [cubes_of(started(kube, name, 2)) for name in ("one", "two")]
    assert sorted(nodes) == [["k1"], ["k2"]] and len(kube.gated("zzz")) == 2


def test_pods_wait_for_their_nodes_labels_and_for_kueue_and_keep_other_gates(kube):
    begin(kube, 1)
    gates = [{"name": name} for name in ("tpuplan/slice", "kueue.x-k8s.io/admission", "a.org/b")]
    submit(kube, "a", "2x2x1", schedulingGates=gates)
    assert not turn()["slices"]
    (pod,) = kube.pods("a")
    kube.server.patch(path_of(pod), {"spec": {"schedulingGates": gates[::2]}})
    kube.labels_nodes = False
    assert codes(turn("--timeout 0.5s", code=5)) == ["not-active"]
    assert len(kube.pods("a")[0]["spec"]["schedulingGates"]) == 2
    kube.labels_nodes = True
    turn()
    spec = kube.pods("a")[0]["spec"]
    assert spec["schedulingGates"] == gates[2:] and spec["nodeSelector"][SLICE] in kube.slices()


def test_a_faulty_pod_gets_an_event_and_holds_up_nobody(kube):
    begin(kube, 1)
    faulty = {
        "odd": ("4x4x4", {"terms": {"duration": "9" * 100_000}}, "tpuplan/duration"),
        "pin": ("4x4x4", {"terms": {"cubes": "k1"}}, "is not known"),
        "huge": ("16x16x16", {}, "can ever hold"),
        "axes": ("8x4x4", {}, "write that"),
        "gang": ("4x4x4", {"terms": {"gang": "../x", "count": "2"}}, "lower-case"),
        "root": ("4x4x4", {"priorityClassName": "system-node-critical"}, "priority"),
        "thief": ("4x4x4", {"nodeSelector": {SLICE: "theirs"}}, "drop that"),
    }
    for name, (shape, keys, _) in faulty.items():
        submit(kube, name, shape, pods=1, **keys)
    good = submit(kube, "good", "4x4x4", pods=1)
    assert codes(turn()) == ["faulty-workload"] and list(planned()) == [good]
    for name, (_, _, cause) in faulty.items():
        assert cause in kube.events(name)["SliceRefused"] and kube.gated(name)


def test_allocate_never_frees_a_workloads_slice_nor_gives_it_to_a_file(kube):
    begin(kube, 2)
    name = submit(kube, "a", "4x4x4", pods=1)
    started(kube, "a", 1)
    before = planned()[name]
    write_requests(ask("b", "4x4x4"))
    for flags in "--prune --force", "--fresh --force":
        run_json("allocate fleet.yaml requests.yaml", flags)
        assert planned()[name] == before
    for flag in "--release", "--finish":
        assert codes(run_json("allocate fleet.yaml --force", flag, name, code=1)) == [
            "still-requested"
        ]
    write_requests(ask(name.upper(), "4x4x4", protected=True))
    assert codes(run_json("allocate fleet.yaml requests.yaml", code=1)) == ["duplicate-name"]
    assert "duplicate-name" in codes(turn("requests.yaml", code=3)) and planned()[name] == before


def test_a_stateful_set_that_waits_for_a_dead_node_is_a_blocker_with_the_command(kube):
    begin(kube, 1)
    pods = template("2x2x2", {"job": "db"}, restartPolicy="Always")
    spec = {"replicas": 2, "podManagementPolicy": "Parallel", "template": pods}
    body = {"metadata": {"name": "db"}, "spec": spec | {"selector": {"matchLabels": {"job": "db"}}}}
    kube.server.post(f"/apis/apps/v1/namespaces/{kube.namespace}/statefulsets", body)
    node = min(started(kube, "db", 2).values())
    kube.set_ready(node, False)
    run("sync fleet.yaml --yes")
    problems = run("sync fleet.yaml --yes").stderr
    assert f"kubectl taint nodes {node} node.kubernetes.io/out-of-service" in " ".join(
        problems.split()
    )


def test_the_role_without_pods_still_repairs_and_stops_nothing(kube):
    begin(kube, 3)
    write_requests(ask("a", "4x4x4"), ask("b", "4x4x4"))
    turn("requests.yaml")
    Path("fleet.yaml").write_text(
        Path("fleet.yaml").read_text().replace("context: jobs", "context: sync")
    )
    kube.set_ready("k1-n0", False)
    assert "cluster-unreadable" in codes(turn("--release b --max-stops 1", code=3))
    assert kube.partitions() == {"a": ["k3"], "b": ["k2"]}


class Killed(BaseException):
    pass


def test_sync_may_be_killed_after_any_write(kube, monkeypatch):
    """Each turn dies at its first write, which the server has taken, or before its second file."""
    begin(kube, 2)
    send, replace, left = Connection._send, Path.replace, [0]

    def counted(call):
        if left[0] <= 0:
            raise Killed
        left[0] -= 1
        found = call()
        if not left[0]:
            raise Killed
        return found

    def killed_until(condition):
        deadline = time.monotonic() + 200  # the Job controller may back off for 40 s or more
        for writes in cycle((1, 2, 3, 4, 6, 9, 14)):
            if condition():
                return
            assert time.monotonic() < deadline, (read("plan/applied/sync.json"), kube.pods("low"))
            left[0] = writes
            with monkeypatch.context() as patch:
                patch.setattr(Path, "replace", lambda *a: counted(lambda: replace(*a)))
                patch.setattr(
                    Connection,
                    "_send",
                    lambda *a: send(*a) if a[1] == "GET" else counted(lambda: send(*a)),
                )
                try:
                    options = tpuplan.Options(preempt=True, max_stops=9)
                    tpuplan.sync("fleet.yaml", options=options, timeout=0.3)
                except Killed:
                    kills.append(writes)

    kills = []
    submit(kube, "low", "4x4x4", pods=3)
    killed_until(lambda: len(kube.running_on("low")) == 3)
    kube.set_ready("k1-n0", False)
    killed_until(lambda: cubes_of(now := kube.running_on("low")) == ["k2"] and len(now) == 3)
    submit(kube, "high", "4x4x4", pods=3, **priority(kube, 9))
    killed_until(lambda: len(kube.running_on("high")) == 3)
    assert len(kills) > 10 and len(kube.created) == 3 and not kube.running_on("low")


def test_pods_that_outlive_their_owner_keep_their_slice(kube):
    begin(kube, 1)
    submit(kube, "a", "2x2x2")
    before = started(kube, "a", 2)
    kube.server.admin.delete(f"{kube.job_path('a')}?propagationPolicy=Orphan")
    until(lambda: not any(pod["metadata"].get("ownerReferences") for pod in kube.pods("a")))
    assert not (turn()["events"] or turn(later=100)["events"])
    assert kube.running_on("a") == before


@pytest.mark.parametrize(
    "keys",
    [
        {"terms": {"duration": "banana"}},
        {"nodeSelector": {"cloud.google.com/gke-tpu-topology": "4x4x8"}},
        {"schedulingGates": [{"name": "a.org/b"}]},
    ],
)
def test_a_job_that_is_made_again_and_cannot_use_its_slice_loses_it(kube, keys):
    begin(kube, 1)
    submit(kube, "a", "4x4x4", pods=1)
    started(kube, "a", 1)
    kube.delete_job("a")
    until(lambda: not kube.pods("a"))
    submit(kube, "a", "4x4x4", pods=1, **keys)
    turn()
    assert [e["cause"] for e in turn(later=70)["events"]] == ["its Job no longer asks for it"]


def test_an_end_leaves_a_bystander_and_its_budget_alone(kube):
    begin(kube, 1)
    submit(kube, "a", "4x4x4", pods=1)
    started(kube, "a", 1)
    submit(kube, "dns", "4x4x4", pods=1, schedulingGates=[], nodeName="k1-n9")
    until(lambda: kube.running_on("dns"))
    kube.budget("dns", minAvailable=1)
    kube.delete_job("a")
    until(lambda: not kube.pods("a"))
    turn()
    turn(later=70)
    assert not kube.slices() and kube.running_on("dns")
    kube.cut_under.clear()


def test_a_gangs_name_that_is_used_again_starts_no_half_of_a_gang(kube):
    begin(kube, 2)
    terms = {"gang": "g", "count": "2"}
    for name in "a1", "a2":
        submit(kube, name, "4x4x4", pods=1, terms=terms)
    for name in "a1", "a2":
        started(kube, name, 1)
    for name in "a1", "a2":
        kube.delete_job(name)
    until(lambda: not (kube.pods("a1") or kube.pods("a2")))
    submit(kube, "b1", "4x4x4", pods=1, terms=terms)
    turn()
    turn(later=70)
    assert kube.gated("b1") and not kube.slices()


def test_a_long_checkpoint_holds_up_no_word_of_another_job(kube):
    begin(kube, 2)
    with serving(*PREEMPT.split(), "--timeout", "2s"):
        kube.job("slow", "4x4x4", pods=1)
        until(lambda: kube.running_on("slow"))
        other = kube.job("other", "2x2x1", **priority(kube, 5))
        until(lambda: kube.running_on("other"))
        kube.saving.add("slow")
        kube.job("urgent", "4x4x4", pods=1, **priority(kube, 3))
        until(lambda: not kube.running_on("slow"))
        kube.set_ready(*kube.running_on("other").values(), False)
        until(lambda: LOG.read_text().count(f"{other} is ready") == 2)
        assert kube.gated("urgent")
        kube.saving.clear()
        until(lambda: kube.running_on("urgent"))
    assert "[not-active]" not in LOG.read_text()
