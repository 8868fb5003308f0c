"""Every setting, and the only reader of the environment. `docs/configuration.md` lists them."""

import os
from functools import cached_property
from pathlib import Path
from typing import Literal, get_args

from platformdirs import user_cache_path, user_data_path
from pydantic import Field, FilePath, NonNegativeInt, PositiveFloat, PositiveInt, SecretStr, model_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from tarry.domain.interrupts import InterruptKind
from tarry.domain.models import LOCAL_MODEL, ModelSpec, Provider

MEGABYTE = 1024 * 1024
EMBEDDED_HEARTBEAT_SECONDS = 20
WEEK = 7 * 86400

_KEY_VARIABLES: dict[Provider, tuple[str, ...]] = {
    "anthropic": ("ANTHROPIC_API_KEY",),
    "openai": ("OPENAI_API_KEY",),
    "google": ("GOOGLE_API_KEY", "GEMINI_API_KEY"),
    "xai": ("XAI_API_KEY",),
}
DEFAULT_MODELS: dict[Provider, str] = {
    "anthropic": "claude-sonnet-5-6",
    "openai": "gpt-6.2-sol",
    "google": "gemini-3.8-flash",
    "xai": "grok-4.7",
}


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="TARRY_", env_ignore_empty=True, hide_input_in_errors=True)

    # Where things are
    data_dir: Path = Field(default_factory=lambda: user_data_path("tarry"))
    cache_dir: Path = Field(default_factory=lambda: user_cache_path("tarry"))
    host: str = "127.0.0.1"
    port: int = Field(8421, ge=1, le=65535)
    public_url: str | None = None
    admin_token: SecretStr | None = Field(None, min_length=16)
    admin_email: str = "admin@localhost"
    secret_key: SecretStr | None = Field(None, min_length=32)
    previous_secret_keys: SecretStr | None = None
    """Separated by commas."""
    database_url: SecretStr | None = None
    blob_url: str | None = None
    temporal_address: str | None = None
    temporal_namespace: str = "default"
    temporal_api_key: SecretStr | None = None
    temporal_tls: bool = False
    temporal_tls_ca: FilePath | None = None
    temporal_tls_cert: FilePath | None = None
    temporal_tls_key: FilePath | None = None
    temporal_tls_server_name: str | None = None
    temporal_ui: bool = False
    temporal_ui_url: str | None = None
    task_queue: str = "tarry"

    # Watching it
    log_level: Literal["DEBUG", "INFO", "WARNING", "ERROR"] = "INFO"
    log_format: Literal["auto", "text", "json"] = "auto"
    metrics_host: str = "127.0.0.1"
    metrics_port: int | None = Field(None, ge=1, le=65535)
    otlp_endpoint: str | None = Field(None, pattern="^https?://")
    stuck_seconds: PositiveFloat = 300

    # The client commands
    url: str | None = None
    token: SecretStr | None = None

    # Models
    model: str | None = None
    model_base_url: str | None = None
    model_api_key: SecretStr | None = None
    model_context_window: PositiveInt | None = None
    local_model: str = "qwen3:4b"
    local_context_window: PositiveInt = 8192
    model_attempts: PositiveInt = 4
    model_retry_seconds: PositiveFloat = 1
    model_silence_seconds: PositiveFloat = 180

    # Tools
    connect_seconds: PositiveFloat = 20
    call_seconds: PositiveFloat = 600
    tool_list_seconds: PositiveFloat = 30
    max_offered_tools: PositiveInt = 64
    connector_idle_seconds: PositiveFloat = 300
    max_command_servers: PositiveInt = 32

    # The web
    max_searches: NonNegativeInt = 5
    max_page_reads: NonNegativeInt = 20
    max_lookups: NonNegativeInt = 5
    monthly_searches: NonNegativeInt = 5000
    monthly_page_reads: NonNegativeInt = 20_000
    monthly_lookups: NonNegativeInt = 1000
    web_seconds: PositiveFloat = 20
    max_page_bytes: PositiveInt = 5 * MEGABYTE
    web_private_origins: list[str] = []

    # Files
    unsent_upload_seconds: PositiveFloat = 86400
    max_unsent_uploads: PositiveInt = 100
    download_link_seconds: PositiveFloat = 300
    document_seconds: PositiveFloat = 60
    document_memory_bytes: PositiveInt = 2048 * MEGABYTE
    max_chart_rows: PositiveInt = 50_000
    max_chart_bytes: PositiveInt = 5 * MEGABYTE

    # Webhooks and automations
    webhook_seconds: PositiveFloat = 20
    webhook_retry_seconds: list[PositiveFloat] = [5, 300, 1800, 7200, 18_000, 36_000, 72_000, 86_400]
    webhook_reminder_seconds: PositiveFloat = 86_400
    max_webhooks: PositiveInt = 20
    max_automations: PositiveInt = 100
    max_automation_runs: PositiveInt = 10

    # Limits
    max_message_bytes: PositiveInt = MEGABYTE
    max_upload_bytes: PositiveInt = 50 * MEGABYTE
    max_result_bytes: PositiveInt = 64 * MEGABYTE
    max_plugin_bytes: PositiveInt = 100 * MEGABYTE
    max_plugin_files: PositiveInt = 2000
    max_json_depth: PositiveInt = 64
    max_json_values: PositiveInt = 50_000
    max_queued_messages: PositiveInt = 100
    max_inline_result: PositiveInt = 8000
    max_preview_characters: PositiveInt = 100_000
    max_steps: int = Field(200, ge=1, le=10_000)
    max_calls_per_step: int = Field(128, ge=1, le=1000)  # Temporal allows 2,000 pending activities
    max_depth: PositiveInt = 3
    max_children: PositiveInt = 50
    max_lanes: int = Field(3, ge=1, le=100)
    max_workflow_bytes: PositiveInt = 200_000
    max_workflow_steps: int = Field(100, ge=1, le=500)
    sign_in_attempts: PositiveInt = 10
    requests_per_minute: PositiveInt = 120_000
    invitation_seconds: PositiveFloat = WEEK
    max_tenant_activities: PositiveInt = 400
    max_history_events: int = Field(600, ge=1, le=10_000)  # Temporal ends a run at 51,200
    approval_seconds: PositiveFloat | None = None
    confirmation_seconds: PositiveFloat = 600
    question_seconds: PositiveFloat = WEEK
    authorization_seconds: PositiveFloat = WEEK
    integration_seconds: PositiveFloat = WEEK
    proposal_seconds: PositiveFloat = WEEK

    # Recovery
    heartbeat_seconds: PositiveFloat = 4
    reconcile_seconds: PositiveFloat = 5
    drain_seconds: float = Field(10, ge=0)

    @model_validator(mode="after")
    def _check(self) -> Settings:
        if self.model_base_url and not self.model:
            raise ValueError("TARRY_MODEL_BASE_URL needs TARRY_MODEL, the model's name at that address")
        if self.model and self.environment_model(self.model) is None:
            raise ValueError(
                "TARRY_MODEL must be provider:name, with that provider's key in the environment "
                "(openai, anthropic, google, xai or ollama), or a plain name with TARRY_MODEL_BASE_URL"
            )
        if self.database_url and not self.secret_key:
            raise ValueError("TARRY_DATABASE_URL needs TARRY_SECRET_KEY, the same in every process")
        if bool(self.temporal_tls_cert) != bool(self.temporal_tls_key):
            raise ValueError("TARRY_TEMPORAL_TLS_CERT and TARRY_TEMPORAL_TLS_KEY go together")
        return self

    @property
    def is_alone(self) -> bool:
        """Whether this process does all the work. Others can join only if they reach both data and engine."""
        return not (self.database_url and self.temporal_address)

    @property
    def heartbeat_timeout(self) -> float:
        """With the embedded engine no other worker waits to take over, and each beat costs a commit."""
        is_chosen = "heartbeat_seconds" in self.model_fields_set
        return self.heartbeat_seconds if is_chosen or self.temporal_address else EMBEDDED_HEARTBEAT_SECONDS

    @property
    def base_url(self) -> str:
        """The address that people open."""
        host = "127.0.0.1" if self.host in ("0.0.0.0", "::") else self.host
        return (self.public_url or f"http://{f'[{host}]' if ':' in host else host}:{self.port}").rstrip("/")

    def interrupt_seconds(self, kind: InterruptKind) -> float | None:
        seconds: float | None = getattr(self, f"{kind}_seconds")
        return seconds

    @cached_property
    def environment_models(self) -> list[ModelSpec]:
        """The models that the environment names or holds a key for, the default first."""
        ids = [self.model, *(f"{provider}:{name}" for provider, name in DEFAULT_MODELS.items())]
        return [spec for each in dict.fromkeys(ids) if each and (spec := self.environment_model(each))]

    def environment_model(self, model_id: str) -> ModelSpec | None:
        """The model with this id, if the environment holds what it takes to reach it."""
        if model_id == LOCAL_MODEL:
            return ModelSpec(
                id=LOCAL_MODEL,
                label=f"Local ({self.local_model})",
                provider="local",
                name=self.local_model,
                context_window=self.local_context_window,
                allow_private=True,
                origin="embedded",
            )
        base_url: str | None
        if self.model_base_url and model_id == self.model:
            provider, name, base_url = "compatible", model_id, self.model_base_url
        else:
            provider, _, name = model_id.partition(":")
            base_url = os.environ.get(f"{provider.upper()}_BASE_URL") or None
            named_ollama = provider == "ollama" and (base_url or (self.model or "").startswith("ollama:"))
            if not name or provider not in get_args(Provider) or not (named_ollama or _key_of(provider)):
                return None
        return ModelSpec.model_validate(
            {
                "id": model_id,
                "label": name,
                "provider": provider,
                "name": name,
                "base_url": base_url,
                "context_window": self.model_context_window if model_id == self.model else None,
                "allow_private": True,
                "origin": "environment",
            }
        )

    def environment_key(self, spec: ModelSpec) -> str | None:
        if spec.provider == "compatible":
            return self.model_api_key.get_secret_value() if self.model_api_key else None
        return _key_of(spec.provider)


def _key_of(provider: str) -> str | None:
    names = next((names for known, names in _KEY_VARIABLES.items() if known == provider), ())
    return next((os.environ[name] for name in names if os.environ.get(name)), None)


def child_environment() -> dict[str, str]:
    """What an embedded program inherits: enough to run and download, and none of Tarry's secrets."""
    kept = ("PATH", "HOME", "USER", "LANG", "TMPDIR", "SSL_CERT_FILE", "SSL_CERT_DIR", "REQUESTS_CA_BUNDLE")
    return {
        name: value
        for name, value in os.environ.items()
        if name in kept or name.upper().endswith("_PROXY") or name.startswith(("HF_HUB_", "HF_ENDPOINT"))
    }
