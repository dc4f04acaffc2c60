from tests.support import allocate, ask, cubes, pod, run, run_json, write_fleet


def test_status_counts_what_a_hand_count_gives():
    inventory = pod(cubes=cubes(8, c8={"state": "installing"}), spares=1)
    write_fleet(inventory, failed=["host east/c6/h1", "host east/c6/h2", "chip east/c7/0.0.0"])
    allocate(ask("a", "4x4x8"))
    status = run_json("status fleet.yaml plan")
    uses = [cube["use"] for cube in status["pods"][0]["cubes"]]
    assert uses == ["torus", "torus", "free", "free", "spare", "failed", "failed", "installing"]
    assert status["largest"] == {"shape": "4x4x8", "chips": 128, "pod": "east"}
    assert (status["fits"]["2x4x4"], status["fits"]["4x4x4"], status["fits"]["4x8x8"]) == (6, 2, 0)
    assert status["stranded"] == [{"chips": 56 + 63, "why": "in cubes with failed chips"}]
    assert status["best_repair"]["parts"] == ["east/c7/0.0.0"]
    text = run("status fleet.yaml plan").stdout
    assert "c1 A" in text and "c8 inst" in text and "A = a 4x4x8" in text


def test_status_shows_slices_with_no_spare_and_those_that_need_repair():
    write_fleet(pod(cubes=2))
    allocate(ask("a", "4x4x8"))
    assert run_json("status fleet.yaml plan")["without_spare"] == ["a"]
    write_fleet(pod(cubes=2), failed=["host east/c1/h1"])
    assert "c1 A!" in run("status fleet.yaml plan").stdout
    allocate(code=4)
    assert run_json("status fleet.yaml plan")["best_repair"]["chips"] == 128
