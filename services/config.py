"""The `GLASSBOX_*` variables."""

import os
from pathlib import Path

from platformdirs import user_data_path
from pydantic import BaseModel, ConfigDict, Field, PositiveFloat, PositiveInt, ValidationError, field_validator

ROOT = Path(__file__).resolve().parent.parent


class Config(BaseModel):
    model_config = ConfigDict(frozen=True, validate_default=True)

    home: Path = Field(
        user_data_path("glassbox", appauthor=False), description="Folder for stored tables, the cache and job state."
    )
    course: Path | None = Field(None, description="The instructor's folder. Default: course/ in GLASSBOX_HOME.")
    tables_mb: PositiveInt = Field(2048, description="Size limit of all stored tables.")
    prefix: str = Field("/", pattern=r"^[\w/.~-]*$", description="Path under which the app is served, such as /ml/.")
    web_workers: PositiveInt | None = Field(None, description="Web processes. Default: one per core, at most 8.")
    job_workers: PositiveInt | None = Field(None, description="Job processes. Default: one per core, at most 8.")
    job_seconds: PositiveFloat = Field(300, description="Time limit of one job.")
    cache_mb: PositiveInt = Field(1024, description="Size limit of the shared result cache.")
    memory_mb: PositiveInt = Field(64, description="Size limit of each web process's own result cache.")

    @property
    def course_folder(self) -> Path:
        """Holds data/ and lessons/."""
        return (self.course or self.home / "course").expanduser()

    @field_validator("home")
    @classmethod
    def _absolute(cls, home: Path) -> Path:
        return home.expanduser().resolve()

    @field_validator("prefix")
    @classmethod
    def _between_slashes(cls, prefix: str) -> str:
        return f"/{prefix.strip('/')}/".replace("//", "/")

    @classmethod
    def from_environment(cls) -> "Config":
        given = {name: value for name in cls.model_fields if (value := os.environ.get(f"GLASSBOX_{name.upper()}"))}
        try:
            return cls.model_validate(given)
        except ValidationError as error:
            causes = (f"GLASSBOX_{str(each['loc'][0]).upper()}: {each['msg']}" for each in error.errors())
            raise ValueError("; ".join(causes)) from None
