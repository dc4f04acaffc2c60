"""Hugging Face configs, against the totals that the models' makers publish."""

import json

import pytest

import tpuplan
from tests.models import MODELS, config, write_config
from tests.support import codes, dump, pod, run, run_json, write, write_fleet
from tpuplan.files.workload import load_workload

SHAPES = "shapes --chips 64 --sequence-length 4096 --batch-sequences 64 --workload"


def model_of(path):
    return load_workload(path, 32_768, 8).model


@pytest.mark.parametrize(
    ("name", "billions", "active"),
    [
        ("Llama 3.1 405B", "405.85", None),
        ("Llama 3.1 70B", "70.6", None),
        ("Llama 3.2 1B", "1.24", None),
        ("Mixtral 8x7B", "46.7", "12.9"),
        ("Qwen1.5 MoE", "14.3", "2.7"),
        ("Qwen3 235B", "235", "22"),
        ("DeepSeek V3", "671", None),
        ("DeepSeek V2 Lite", "15.7", None),
        ("Llama 4 Maverick", "401", "17"),  # its checkpoint's 402 has a vision encoder too
        ("Gemma 3 4B", "3.88", None),  # the same
        ("gpt-oss 120B", "116.8", None),
        ("GPT-2", "0.124", None),
    ],
)
def test_the_count_is_the_published_one_to_its_last_digit(name, billions, active):
    model = model_of(write_config(name))
    for count, published in ((model.parameters, billions), (model.active_parameters, active)):
        if published:
            assert f"{count / 1e9:.{len(published.partition('.')[2])}f}" == published


@pytest.mark.parametrize(
    ("name", "layers"),
    [("Gemma 3 4B", 29), ("Llama 4 Maverick", 36), ("Qwen1.5 MoE", 0), ("Mixtral 8x7B", 0)],
)
def test_layers_with_a_window(name, layers):
    local = model_of(write_config(name)).local_attention
    assert (local.layers if local else 0) == layers


def test_a_workload_file_says_the_same_in_its_own_keys():
    sizes = {"layers": 61, "d_model": 7168, "d_ff": 18432, "heads": 128, "vocabulary": 129280}
    sizes |= {"sequence_length": 1, "batch_sequences": 1, "gated_mlp": True, "kv_heads": 128}
    sizes |= {
        "head_dim": 192,
        "tied_embeddings": False,
        "other_parameters": 123 * 7168,
        "experts": {
            "count": 256,
            "per_token": 8,
            "d_ff": 2048,
            "shared_d_ff": 2048,
            "dense_layers": 3,
        },
        "latent_attention": {"kv_rank": 512, "rope_dim": 64, "value_dim": 128, "query_rank": 1536},
    }
    ours = dump("w.yaml", {"format": "tpuplan/workload/v1", "transformer": sizes})
    assert model_of(ours) == model_of(write_config("DeepSeek V3"))
    sizes |= {"kv_heads": 5, "head_dim": 64, "local_attention": {"layers": 62, "window": 8}}
    sizes["experts"] |= {"per_token": 257, "dense_layers": 61}
    dump("w.yaml", {"format": "tpuplan/workload/v1", "transformer": sizes})
    assert [problem.code for problem in tpuplan.validate([ours]).problems] == ["conflict"] * 6


def test_the_command_reads_a_config_as_windows_saves_it():
    text = json.dumps(MODELS["Llama 3.1 8B"], indent=2).replace("\n", "\r\n")
    found = run_json(SHAPES, write("llama.txt", text.encode("utf-16")))
    assert found["parameters"] == 8_030_261_248
    refused = run("shapes --chips 64 --sequence-length 8 --workload llama.txt")
    assert refused.exit_code == 2 and "add --batch-sequences N" in refused.stderr


def test_an_unknown_family_is_counted_only_if_it_looks_like_llama():
    like_llama = {"model_type": "new", "rms_norm_eps": 1e-5, "hidden_act": "silu"}
    found = run_json(SHAPES, write_config("Llama 3.1 8B", **like_llama))
    assert found["parameters"] == 8_030_261_248
    assert any("counted as a Llama" in note for note in found["assumptions"])
    path = write_config("Llama 3.1 8B", **like_llama, mamba_d_state=16)
    assert "`mamba_d_state`" in run_json(SHAPES, path, code=1)["problems"][0]["message"]


@pytest.mark.parametrize(
    ("changes", "code", "key"),
    [
        ({"model_type": "bert"}, "unsupported", "model_type"),
        ({"is_encoder_decoder": True}, "unsupported", "is_encoder_decoder"),
        ({"layer_types": ["linear_attention"]}, "unsupported", "layer_types"),
        ({"num_key_value_heads": 5}, "conflict", "num_key_value_heads"),
        ({"num_local_experts": 2, "num_experts_per_tok": 3}, "conflict", "num_experts_per_tok"),
        ({"hidden_size": [4096]}, "bad-value", "hidden_size"),
        ({"num_attention_heads": 0}, "bad-value", "num_attention_heads"),
        ({"vocab_size": float("nan")}, "bad-value", "vocab_size"),
        ({"tie_word_embeddings": "no"}, "bad-value", "tie_word_embeddings"),
        ({"vocab_size": None}, "missing-key", "vocab_size"),
    ],
)
def test_a_refusal_points_at_its_key(changes, code, key):
    path = write("c.json", json.dumps({"text_config": MODELS["Llama 3.1 8B"] | changes}, indent=1))
    (problem,) = run_json(SHAPES, path, code=1)["problems"]
    assert problem["code"] == code
    assert key in path.read_text().splitlines()[problem["line"] - 1]


def test_validate_passes_over_configs_in_a_folder_and_checks_one_that_is_named():
    write_config("Mixtral 8x7B", "repo/mixtral/config.json")
    write("repo/t5/config.json", json.dumps(config("t5", d_ff=2048, is_encoder_decoder=True)))
    write_fleet(pod(), path="repo/fleet.yaml")
    assert run_json("validate repo")["ok"] and run_json("validate repo/mixtral/config.json")["ok"]
    assert codes(run_json("validate repo/t5/config.json", code=1)) == ["unsupported"]


def test_both_keys_for_dense_layers_apply():
    keys = {"first_k_dense_replace": 5, "decoder_sparse_step": 2}
    assert model_of(write_config("Qwen3 235B", **keys)).expert_layers == len(range(5, 94, 2))
    keys["decoder_sparse_step"] = 1
    assert model_of(write_config("Qwen3 235B", **keys)).expert_layers == 89


@pytest.mark.parametrize(
    ("name", "changes", "note"),
    [
        ("Qwen3 235B", {"model_type": "qwen3_vl_moe_text"}, "Qwen3 MoE"),
        ("DeepSeek V3", {"model_type": "deepseek_v32", "index_topk": 2048}, "indexer"),
        ("DeepSeek V3", {"model_type": "glm_moe_dsa", "index_n_heads": 32}, "DeepSeek V3"),
    ],
)
def test_a_newer_family_is_counted_as_the_one_whose_keys_it_has(name, changes, note):
    found = load_workload(write_config(name, "new.json", **changes), 32_768, 8)
    assert found.model == model_of(write_config(name)) and note in str(found.notes)
    odd = write_config(name, **changes, zero_expert_num=256)
    assert codes(run_json(SHAPES, odd, code=1)) == ["unsupported"]
