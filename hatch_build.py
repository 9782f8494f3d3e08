"""Building the site's wheel: its requirements come from requirements.txt, and it carries the encoder's builds."""

import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from hatchling.builders.wheel import WheelBuilder
from hatchling.metadata.plugin.interface import MetadataHookInterface

_PAGE = "dist/veilmatch-encoder.html"


class Requirements(MetadataHookInterface):
    def update(self, metadata: dict[str, Any]) -> None:
        metadata["dependencies"] = Path(self.root, "requirements.txt").read_text().split()


class Encoder(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        root = Path(self.root)
        encoder = WheelBuilder(str(root / "encoding/encoder"))
        builds = [*map(Path, encoder.build(directory=str(root / "build/encoder"), versions=["standard"]))]
        if shutil.which("npm") and shutil.which("make"):
            subprocess.run(["make", f"PYTHON={sys.executable}", _PAGE], cwd=root, check=True)
            builds.append(root / _PAGE)
        else:
            self.app.display_warning("Without npm and make, the site will offer the encoder's wheel but not its page.")
        build_data["force_include"] |= {str(path): f"pprl_site/dist/{path.name}" for path in builds}
