from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from project.database import nothing_running
from project.operations.backups import restore
from project.operations.command import OperatorsCommand


class Command(OperatorsCommand):
    help = "Fill an empty installation from a backup."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)

    def handle(self, *args: Any, file: Path, **options: Any) -> None:
        with nothing_running():
            held = restore(file)
        self.stdout.write(f"Restored {file}.")
        if held:
            self.stdout.write(f"Posts that fell due since it was made, and now wait for a person: {held}.")
