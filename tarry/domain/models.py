"""Language models as Tarry knows them."""

from typing import Literal

from pydantic import Field

from tarry.domain.base import Input, Model

Provider = Literal["openai", "anthropic", "google", "xai", "ollama", "compatible", "local"]
LOCAL_MODEL = "local"


class ModelSpec(Model):
    """All that is needed to reach a model, but for its key."""

    id: str
    """A stored model's id, `provider:name` for one from the environment, or `local`."""
    label: str
    provider: Provider
    name: str
    base_url: str | None = None
    context_window: int | None = None
    vision: bool | None = None
    """Whether it takes images; None leaves that to what is known of the provider."""
    input_price: float | None = None
    output_price: float | None = None
    """US dollars per million tokens, for a model whose price is not public."""
    allow_private: bool = False
    origin: Literal["environment", "tenant", "embedded"] = "tenant"


class ModelOptions(Input):
    temperature: float | None = Field(None, ge=0, le=2)
    max_output_tokens: int | None = Field(None, ge=1, le=1_000_000)
    thinking: Literal["off", "low", "medium", "high"] | None = None


class Usage(Model):
    input_tokens: int = 0
    output_tokens: int = 0
    cached_tokens: int = 0
    cost: float | None = None
    """US dollars; None when the model's price is not known."""

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens

    def __add__(self, other: Usage) -> Usage:
        costs = [cost for cost in (self.cost, other.cost) if cost is not None]
        return Usage(
            input_tokens=self.input_tokens + other.input_tokens,
            output_tokens=self.output_tokens + other.output_tokens,
            cached_tokens=self.cached_tokens + other.cached_tokens,
            cost=sum(costs) if costs else None,
        )
