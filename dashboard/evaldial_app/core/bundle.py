"""The stored form of a share: a ZIP of `manifest.json` and the files, which are named by their number."""

import io
import json
import zipfile
from typing import NamedTuple, Self

from pydantic import TypeAdapter

from evaldial import InputError
from evaldial.readers import Plan, Source

_FORMAT, _VERSION = "evaldial-share", 1
_TEXTS = TypeAdapter(tuple[str, ...], config={"defer_build": True})


class Bundle(NamedTuple):
    """The files of a share, with `notes`: the warnings about the original files that these would not give.

    `plan` says how to read stored tables. Trials and codes are stored as they were read, and need none.
    `left_out` names the columns and files that its owner had, and did not store. A share of 0.1.0 does not say.
    """

    files: tuple[Source, ...]
    notes: tuple[str, ...] = ()
    plan: Plan | None = None
    left_out: tuple[str, ...] | None = None

    @classmethod
    def from_bytes(cls, content: bytes) -> Self:
        try:
            with zipfile.ZipFile(io.BytesIO(content)) as archive:
                manifest = json.loads(archive.read("manifest.json"))
                if is_known := (manifest["format"], manifest["version"]) == (_FORMAT, _VERSION):
                    names, notes = map(_TEXTS.validate_python, (manifest["files"], manifest["notes"]))
                    plan = Plan.from_json(json.dumps(manifest["plan"])) if "plan" in manifest else None
                    left_out = _TEXTS.validate_python(manifest["left_out"]) if "left_out" in manifest else None
                    files = [Source.from_bytes(name, archive.read(str(place))) for place, name in enumerate(names)]
        except MemoryError:
            raise
        except Exception as error:  # zipfile fails on a damaged header in a dozen ways.
            raise InputError("The shared data is damaged. Ask its owner to share it again.") from error
        if not is_known:
            raise InputError("This share was made by a later version of evaldial. Upgrade the server to open it.")
        return cls(tuple(files), notes, plan, left_out)

    def to_bytes(self) -> bytes:
        manifest = {
            "format": _FORMAT,
            "version": _VERSION,
            "files": [file.name for file in self.files],
            "notes": self.notes,
            **({"plan": self.plan.to_dict()} if self.plan else {}),
            **({} if self.left_out is None else {"left_out": self.left_out}),
        }
        with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            archive.writestr("manifest.json", json.dumps(manifest))
            for place, file in enumerate(self.files):
                archive.writestr(str(place), file.read())
        return content.getvalue()
