"""A model to train, and the arithmetic that follows from its sizes alone."""

from dataclasses import dataclass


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
    recompute: bool = True
    kv_heads: int | None = None
    head_dim: int | None = None
    tied_embeddings: bool = True
    experts: Experts | None = None
    latent_attention: LatentAttention | None = None
    local_attention: LocalAttention | None = None
    other_parameters: int = 0  # norms and position tables, which take part in no matrix product

    @property
    def parameters(self) -> int:
        tables = (1 if self.tied_embeddings else 2) * self.vocabulary * self.d_model
        return self._unrouted + self.routed_parameters + tables + self.other_parameters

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

    @property
    def kv_width(self) -> int:
        """The keys and values of one token in one layer."""
        of_all_heads = self._query_width + self._value_width
        return of_all_heads * (self.kv_heads or self.heads) // self.heads

    @property
    def layer_flops(self) -> float:
        """Of one token's forward pass through the layers. It attends only to earlier tokens."""
        keys = self.layers * self.sequence_length / 2
        if local := self.local_attention:
            keys += local.layers * (local.mean_keys(self.sequence_length) - keys / self.layers)
        attention = keys * (self._query_width + self._value_width)
        return 2 * (self._unrouted + self._routed_a_token + attention)

    @property
    def logit_flops(self) -> int:
        return 2 * self.vocabulary * self.d_model

    @property
    def step_flops(self) -> float:
        """Forward, and twice that backward, with nothing recomputed."""
        tokens = self.batch_sequences * self.sequence_length
        return 3 * (self.layer_flops + self.logit_flops) * tokens

    @property
    def _query_width(self) -> int:
        return self.heads * self.head_dim if self.head_dim else self.d_model

    @property
    def _value_width(self) -> int:
        latent = self.latent_attention
        return self.heads * latent.value_dim if latent else self._query_width

    @property
    def _attention(self) -> int:
        queries, keys_and_values = self.d_model * self._query_width, self.d_model * self.kv_width
        if latent := self.latent_attention:
            if latent.query_rank:
                queries = latent.query_rank * (self.d_model + self._query_width)
            expanded = self._query_width - self.heads * latent.rope_dim + self._value_width
            keys_and_values = self.d_model * (latent.kv_rank + latent.rope_dim)
            keys_and_values += latent.kv_rank * expanded
        return queries + keys_and_values + self._value_width * self.d_model

    def _mlp(self, width: int) -> int:
        return (2 + self.gated_mlp) * self.d_model * width

    @property
    def _unrouted(self) -> int:
        """The layers' matrices that every token meets."""
        total = self.layers * self._attention
        total += (self.layers - self.expert_layers) * self._mlp(self.d_ff)
        if experts := self.experts:
            router = self.d_model * experts.count
            total += self.expert_layers * (router + self._mlp(experts.shared_d_ff))
        return total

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


@dataclass(frozen=True)
class Workload:
    name: str
    model: Transformer | Recommender
    compute_efficiency: float = 0.5
    slices: int = 1
    dcn_gb_per_s_per_chip: float | None = None
    hop_latency_us: float = 1  # as reported in "How to Scale Your Model", Austin et al., 2025
    notes: tuple[str, ...] = ()  # what was assumed or left out in reading it
