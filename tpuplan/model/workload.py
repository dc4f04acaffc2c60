"""A model to train, and the arithmetic that follows from its sizes alone."""

from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple


@dataclass(frozen=True)
class Experts:
    """A mixture of experts, in place of the MLP of all but `dense_layers` layers."""

    count: int
    per_token: int
    d_ff: int
    shared_d_ff: int = 0
    dense_layers: int = 0


@dataclass(frozen=True)
class LatentAttention:
    """Queries, keys and values made from narrow vectors, as in DeepSeek V2 and V3."""

    kv_rank: int
    rope_dim: int  # the part of `head_dim` that carries position; all heads share its key
    value_dim: int
    query_rank: int | None = None


@dataclass(frozen=True)
class LocalAttention:
    """Layers that see only a sliding window of tokens, or only their own chunk."""

    layers: int
    window: int
    chunked: bool = False

    def mean_keys(self, sequence_length: int) -> float:
        window = min(self.window, sequence_length)
        return window / 2 if self.chunked else window - window**2 / (2 * sequence_length)


class Attention(NamedTuple):
    """Layers whose attention is alike."""

    layers: int
    mean_keys: float  # that a token sees
    query_dim: int  # of one head
    value_dim: int
    kv_heads: int
    slides: bool


class Matrices(NamedTuple):
    """The weights that one token meets in all the layers, by what they make."""

    qkv: int
    out: int
    mlp_in: int
    mlp_out: int
    routed_in: int
    routed_out: int


@dataclass(frozen=True)
class Transformer:
    layers: int
    d_model: int
    d_ff: int
    heads: int
    vocabulary: int
    sequence_length: int
    batch_sequences: int
    gated_mlp: bool = False
    kv_heads: int | None = None
    head_dim: int | None = None
    tied_embeddings: bool = True
    experts: Experts | None = None
    latent_attention: LatentAttention | None = None
    local_attention: LocalAttention | None = None
    other_parameters: int = 0  # norms and tables, which take part in no matrix product
    global_head_dim: int | None = None  # these two are for the layers with no window
    global_kv_heads: int | None = None
    # Where some layers share keys and values, or have more beside their MLP.
    fewer_kv_parameters: int = 0
    more_mlp_parameters: int = 0

    @cached_property
    def parameters(self) -> int:
        tables = (1 if self.tied_embeddings else 2) * self.vocabulary * self.d_model
        unrouted = sum(self.matrices) - self._routed_a_token
        return unrouted + self.routed_parameters + tables + self.other_parameters

    @property
    def active_parameters(self) -> int:
        """All but the experts that a token is not sent to."""
        return self.parameters - self.routed_parameters + self._routed_a_token

    @property
    def routed_parameters(self) -> int:
        experts = self.experts
        return self.expert_layers * experts.count * self._mlp(experts.d_ff) if experts else 0

    @property
    def expert_layers(self) -> int:
        return self.layers - self.experts.dense_layers if self.experts else 0

    @cached_property
    def attention(self) -> list[Attention]:
        local, latent, length = self.local_attention, self.latent_attention, self.sequence_length
        dim, kv_heads = (
            self.head_dim or max(1, self.d_model // self.heads),
            self.kv_heads or self.heads,
        )
        wide = self.global_head_dim or dim
        kinds = [
            (
                self.layers - (local.layers if local else 0),
                length / 2,
                wide,
                self.global_kv_heads,
                False,
            )
        ]
        if local:
            kinds.append((local.layers, local.mean_keys(length), dim, None, not local.chunked))
        return [
            Attention(
                layers, keys, its, latent.value_dim if latent else its, kv or kv_heads, slides
            )
            for layers, keys, its, kv, slides in kinds
            if layers
        ]

    @cached_property
    def kv_width(self) -> float:
        """The keys and values of one token, in the mean layer."""
        widths = (a.layers * a.kv_heads * (a.query_dim + a.value_dim) for a in self.attention)
        return sum(widths) / self.layers

    @cached_property
    def matrices(self) -> Matrices:
        qkv = sum(kind.layers * self._qkv(kind) for kind in self.attention)
        out = sum(kind.layers * self.heads * kind.value_dim for kind in self.attention)
        widths, router = (self.layers - self.expert_layers) * self.d_ff, 0
        if experts := self.experts:
            widths += self.expert_layers * experts.shared_d_ff
            router = self.expert_layers * experts.count * self.d_model
        inputs, routed = 1 + self.gated_mlp, self._routed_a_token // (2 + self.gated_mlp)
        return Matrices(
            qkv - self.fewer_kv_parameters,
            out * self.d_model,
            inputs * widths * self.d_model + router + self.more_mlp_parameters,
            widths * self.d_model,
            inputs * routed,
            routed,
        )

    @property
    def attention_flops(self) -> float:
        """Of one token's forward pass. It attends only to earlier tokens."""
        pairs = (a.layers * a.mean_keys * (a.query_dim + a.value_dim) for a in self.attention)
        return 2 * self.heads * sum(pairs)

    @property
    def layer_flops(self) -> float:
        return 2 * sum(self.matrices) + self.attention_flops

    @property
    def logit_flops(self) -> int:
        return 2 * self.vocabulary * self.d_model

    @property
    def step_flops(self) -> float:
        """Forward, and twice that backward, with nothing recomputed."""
        tokens = self.batch_sequences * self.sequence_length
        return 3 * (self.layer_flops + self.logit_flops) * tokens

    def _qkv(self, kind: Attention) -> int:
        queries = self.heads * kind.query_dim
        if not (latent := self.latent_attention):
            return self.d_model * (queries + kind.kv_heads * (kind.query_dim + kind.value_dim))
        rank = latent.query_rank
        expanded = self.heads * (kind.query_dim - latent.rope_dim + kind.value_dim)
        keys_and_values = (
            self.d_model * (latent.kv_rank + latent.rope_dim) + latent.kv_rank * expanded
        )
        return keys_and_values + (
            rank * (self.d_model + queries) if rank else self.d_model * queries
        )

    def _mlp(self, width: int) -> int:
        return (2 + self.gated_mlp) * self.d_model * width

    @property
    def _routed_a_token(self) -> int:
        experts = self.experts
        return self.routed_parameters * experts.per_token // experts.count if experts else 0


@dataclass(frozen=True)
class Recommender:
    embedding_parameters: float
    dense_parameters: float
    features: int
    embedding_width: int
    batch_examples: int

    @property
    def parameters(self) -> int:
        return round(self.embedding_parameters + self.dense_parameters)

    @property
    def step_flops(self) -> float:
        return 6 * self.dense_parameters * self.batch_examples


class Precision(StrEnum):
    """Of the weights' matrix products. Attention and the logits stay in bf16."""

    BF16 = "bf16"
    FP8 = "fp8"
    INT8 = "int8"


class Remat(StrEnum):
    """What a layer computes again for its gradient."""

    AUTO = "auto"  # the least that fits
    FULL = "full"
    NONE = "none"


@dataclass(frozen=True)
class Workload:
    name: str
    model: Transformer | Recommender
    compute_efficiency: float | None = None  # in place of the fitted constants
    slices: int = 1
    dcn_gb_per_s_per_chip: float | None = None
    hop_latency_us: float = 1  # as reported in "How to Scale Your Model", Austin et al., 2025
    precision: Precision = Precision.BF16
    remat: Remat = Remat.AUTO
    notes: tuple[str, ...] = ()  # what was assumed or left out in reading it
