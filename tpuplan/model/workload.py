"""A model to train."""

from dataclasses import dataclass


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

    @property
    def parameters(self) -> int:
        layer = 4 * self.d_model**2 + (2 + self.gated_mlp) * self.d_model * self.d_ff
        return self.layers * layer + self.vocabulary * self.d_model


@dataclass(frozen=True)
class Recommender:
    embedding_parameters: float
    dense_parameters: float
    features: int
    embedding_width: int
    batch_examples: int


@dataclass(frozen=True)
class Workload:
    name: str
    model: Transformer | Recommender
    compute_efficiency: float = 0.5
    slices: int = 1
    dcn_gb_per_s_per_chip: float | None = None
