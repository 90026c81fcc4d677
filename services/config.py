"""The `GLASSBOX_*` variables."""

import os
import re
from difflib import get_close_matches
from pathlib import Path

from platformdirs import user_data_path
from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    SecretStr,
    ValidationError,
    field_validator,
)

ROOT = Path(__file__).resolve().parent.parent

_SET_BY_KUBERNETES = re.compile(r"_(SERVICE_HOST|PORT)(_|$)")  # for each service, such as one named glassbox-redis


class Config(BaseModel):
    model_config = ConfigDict(frozen=True, validate_default=True)

    home: Path = Field(
        user_data_path("glassbox", appauthor=False), description="Folder for stored tables, the cache and job state."
    )
    course: Path | None = Field(None, description="The instructor's folder. Default: course/ in GLASSBOX_HOME.")
    scratch: Path | None = Field(None, description="Folder for all that can be recomputed. Default: GLASSBOX_HOME.")
    tables_mb: PositiveInt = Field(2048, description="Size limit of all stored tables.")
    prefix: str = Field("/", description="Path under which the app is served, such as /ml/.")
    web_workers: PositiveInt | None = Field(None, description="Web processes. Default: one per core, at most 8.")
    job_workers: PositiveInt | None = Field(None, description="Job processes. Default: one per core, at most 8.")
    job_seconds: PositiveFloat = Field(300, description="Time limit of one job.")
    cache_mb: PositiveInt = Field(1024, description="Size limit of the shared result cache.")
    memory_mb: PositiveInt = Field(64, description="Size limit of each web process's own result cache.")
    queue_limit: PositiveInt = Field(300, description="The most jobs that may wait or run at once.")
    redis_url: SecretStr | None = Field(None, description="Redis for the shared cache and for jobs on Celery.")
    proxies: NonNegativeInt = Field(0, description="How many proxies in front add X-Forwarded-* headers.")
    embed_sites: str = Field("", description="Sites that may show the labs in a frame, separated by spaces or commas.")
    passcode: SecretStr | None = Field(None, description="Asked for before anything but /healthz is served.")
    log_requests: bool = Field(False, description="Whether each request is logged.")

    @property
    def course_folder(self) -> Path:
        """Holds data/ and lessons/."""
        return (self.course or self.home / "course").expanduser()

    @property
    def scratch_folder(self) -> Path:
        """Holds cache/, compiled/ and jobs/."""
        return (self.scratch or self.home).expanduser().resolve()

    @field_validator("redis_url")
    @classmethod
    def _redis_address(cls, url: SecretStr | None) -> SecretStr | None:
        if url and not url.get_secret_value().startswith(("redis://", "rediss://")):
            raise ValueError("must start with redis:// or rediss://")
        return url

    @field_validator("embed_sites")
    @classmethod
    def _origins(cls, text: str) -> str:
        sites = [site.rstrip("/") for site in text.replace(",", " ").split()]
        for site in sites:
            if not re.fullmatch(r"\*|https?://(\*\.)?[a-zA-Z0-9.-]+(:\d+)?", site):
                raise ValueError(f"{site!r} is not a site such as https://canvas.example.edu")
        return " ".join(sites)

    @field_validator("home")
    @classmethod
    def _absolute(cls, home: Path) -> Path:
        return home.expanduser().resolve()

    @field_validator("prefix")
    @classmethod
    def _between_slashes(cls, prefix: str) -> str:
        if not re.fullmatch(r"[a-zA-Z0-9_/.~-]*", prefix):
            raise ValueError("must be a path such as /ml/, with no host, of letters, digits and _ . ~ -")
        parts = [part for part in prefix.split("/") if part]
        if {".", ".."} & set(parts):
            raise ValueError("must not contain . or .. as a part")
        return "/" + "".join(f"{part}/" for part in parts)

    @field_validator("passcode")
    @classmethod
    def _not_blank(cls, passcode: SecretStr | None) -> SecretStr | None:
        if passcode and not passcode.get_secret_value().strip():
            raise ValueError("must not be only spaces")
        return passcode

    @classmethod
    def from_environment(cls) -> "Config":
        variables = {f"GLASSBOX_{name.upper()}": name for name in cls.model_fields}
        # GLASSBOX_PASSWORD, if it were ignored, would leave the server open.
        for variable in sorted(os.environ.keys() - variables.keys()):
            if variable.startswith("GLASSBOX_") and os.environ[variable] and not _SET_BY_KUBERNETES.search(variable):
                near = get_close_matches(variable.removeprefix("GLASSBOX_").lower(), cls.model_fields, 1, 0.55)
                if near:
                    raise ValueError(f"{variable} is not a setting. Did you mean GLASSBOX_{near[0].upper()}?")
        given = {name: value for variable, name in variables.items() if (value := os.environ.get(variable))}
        try:
            return cls.model_validate(given)
        except ValidationError as error:
            causes = (
                f"GLASSBOX_{str(each['loc'][0]).upper()}: {each['msg'].removeprefix('Value error, ')}"
                for each in error.errors()
            )
            raise ValueError("; ".join(causes)) from None
