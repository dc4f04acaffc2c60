"""What a config.json leaves unsaid, by `model_type`: the `transformers` library fills that in."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Family:
    tied: bool = False
    gated: bool = True
    learned_positions: bool = False
    # Every so many layers one sees the whole sequence, and the rest a window. With 0, none does.
    global_every: int = 0
    shared_expert: str = ""  # the key of its width, if every layer with experts has one
    defaults: dict[str, int] = field(default_factory=dict)


_PLAIN = Family()
_UNGATED = Family(gated=False)
_GPT2 = Family(tied=True, gated=False, learned_positions=True)
# A nested `text_config` often holds only what differs from these.
_GEMMA3 = {
    "hidden_size": 2304,
    "intermediate_size": 9216,
    "num_hidden_layers": 26,
    "num_attention_heads": 8,
    "num_key_value_heads": 4,
    "head_dim": 256,
    "vocab_size": 262_208,
    "sliding_window": 4096,
}
_GEMMA4 = _GEMMA3 | {
    "num_hidden_layers": 30,
    "vocab_size": 262_144,
    "sliding_window": 512,
    "global_head_dim": 512,
    "hidden_size_per_layer_input": 256,
    "vocab_size_per_layer_input": 262_144,
}
_LLAMA = {
    "hidden_size": 4096,
    "intermediate_size": 11_008,
    "num_hidden_layers": 32,
    "num_attention_heads": 32,
    "vocab_size": 32_000,
}

FAMILIES = {
    "apertus": _UNGATED,
    "arcee": _UNGATED,
    "bloom": Family(tied=True, gated=False),
    "cohere": Family(tied=True),
    "cohere2": Family(tied=True, global_every=4),
    "deepseek_v2": _PLAIN,
    "deepseek_v3": _PLAIN,
    "flex_olmo": _PLAIN,
    "gemma": Family(tied=True, defaults={"head_dim": 256}),
    "gemma2": Family(tied=True, global_every=2, defaults=_GEMMA3 | {"vocab_size": 256_000}),
    "gemma3_text": Family(tied=True, global_every=6, defaults=_GEMMA3),
    "gemma4_text": Family(
        tied=True, global_every=6, shared_expert="intermediate_size", defaults=_GEMMA4
    ),
    "glm4": Family(defaults={"head_dim": 128}),
    "glm4_moe": _PLAIN,
    "glm4_moe_lite": _PLAIN,
    "gpt2": _GPT2,
    "gpt_bigcode": Family(
        tied=True, gated=False, learned_positions=True, defaults={"multi_query": True}
    ),
    "gpt_neox": _UNGATED,
    "gpt_oss": Family(global_every=2, defaults={"head_dim": 64}),
    "gptj": _UNGATED,
    "granite": _PLAIN,
    "granitemoe": _PLAIN,
    "kimi_k2": _PLAIN,
    "llama": Family(defaults=_LLAMA),
    "llama4_text": Family(
        global_every=4, shared_expert="intermediate_size", defaults={"head_dim": 128}
    ),
    "minimax_m2": _PLAIN,
    "ministral3": _PLAIN,
    "mistral": Family(defaults=_LLAMA | {"intermediate_size": 14_336, "num_key_value_heads": 8}),
    "mixtral": Family(defaults={"num_key_value_heads": 8}),
    "olmo": _PLAIN,
    "olmo2": _PLAIN,
    "olmo3": Family(global_every=4),
    "olmoe": _PLAIN,
    "phi": _UNGATED,
    "phi3": _PLAIN,
    "phimoe": _PLAIN,
    "qwen2": _PLAIN,
    "qwen2_moe": _PLAIN,
    "qwen3": Family(defaults={"head_dim": 128}),
    "qwen3_moe": _PLAIN,
    "seed_oss": _PLAIN,
    "smollm3": Family(tied=True),
    "stablelm": _PLAIN,
    "starcoder2": Family(tied=True, gated=False),
}
