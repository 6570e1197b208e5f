"""A server's settings. Each comes from its flag, or else from the variable EVALDIAL_<NAME>."""

import ipaddress
import os
from pathlib import Path
from typing import Any, Self

from pydantic import Field, SecretStr, field_validator

from evaldial import Limits
from evaldial_app.core.checked import Checked

LOOPBACK_NAMES = ("localhost", "127.0.0.1", "::1")


class Settings(Checked):
    host: str = Field(default="127.0.0.1", description="The address to listen on.")
    port: int | None = Field(default=None, ge=1, le=65535, description="By default the first free from 8501.")
    allowed_hosts: tuple[str, ...] = Field(
        default=(), description="The names by which others reach it, with commas between."
    )
    base_path: str = Field(default="", pattern=r"^[\w./-]*$", description="The sub-path that a proxy serves it under.")
    embedded: bool = Field(default=False, description="It is shown in another site's frame, over HTTPS.")
    password: SecretStr | None = Field(default=None, description="Guards every page, download and link.")
    store: str = Field(
        default=str(Path("~", ".evaldial", "shares")), description="A folder or an fsspec URL for shared data."
    )
    store_mb: float = Field(default=1000, ge=0, description="The store's quota. 0 turns sharing off.")
    share_days: float = Field(default=30, gt=0, le=36500, description="How long a share lasts.")
    upload_mb: int | None = Field(default=None, ge=1, description="The largest upload: 4,000 on loopback, else 200.")
    keep_folder: str = Field(
        default=str(Path("~", ".evaldial", "uploads")), description="The folder in which uploads are kept."
    )
    keep_mb: float | None = Field(default=None, ge=0, description="That folder's quota. By default, as the store's.")
    keep_hours: float = Field(
        default=24, ge=0, le=876000, description="How long an upload is kept after its last use. 0 keeps none."
    )
    runs: bool | None = Field(
        default=None, description="Whether the first page lists a served folder's runs, and does not open them all."
    )
    device: str = Field(default="auto", description="Where to compute: auto, cpu, cuda, cuda:N, mps or torch-cpu.")
    scheduler: str | None = Field(
        default=None, description="The address of a Dask scheduler, for codes and Parquet data sets."
    )
    limits: str = Field(default="", description="Changes to the limits on files, as rows=2e8,models=500.")
    cache_mb: int = Field(default=2000, ge=1, description="The memory kept for files and results.")

    @classmethod
    def load(cls, **flags: Any) -> Self:
        variables = {name: os.environ.get(f"EVALDIAL_{name.upper()}") or None for name in cls.model_fields}
        return cls.of(**variables | {name: value for name, value in flags.items() if value is not None})

    @property
    def serves_others(self) -> bool:
        """Whether any setting says that someone else can reach the server, perhaps through a proxy."""
        return not is_loopback(self.host) or bool(self.allowed_hosts or self.base_path or self.embedded)

    @property
    def keep_quota_mb(self) -> float:
        return self.store_mb if self.keep_mb is None else self.keep_mb

    @property
    def keeps_uploads(self) -> bool:
        return bool(self.keep_quota_mb and self.keep_hours)

    @property
    def file_limits(self) -> Limits:
        return (Limits.serving_others() if self.serves_others else Limits()).adjusted(self.limits)

    @property
    def health_path(self) -> str:
        return "/" + f"{self.base_path}/_stcore/health".lstrip("/")

    @field_validator("allowed_hosts", mode="before")
    @classmethod
    def _split(cls, value: Any) -> Any:
        return value.lower().replace(",", " ").split() if isinstance(value, str) else value

    @field_validator("base_path")
    @classmethod
    def _stripped(cls, value: str) -> str:
        return value.strip("/")


def is_loopback(host: str | None) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host or "").is_loopback
    except ValueError:
        return False
