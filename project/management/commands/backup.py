from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import CommandError

from project.operations.backups import back_up
from project.operations.command import OperatorsCommand


class Command(OperatorsCommand):
    help = (
        "Write the records, the stored files and the encryption key to one file. The server may be running."
    )

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)

    def handle(self, *args: Any, file: Path, **options: Any) -> None:
        gaps, problems = back_up(file), []
        for name in gaps.missing_files:
            self.stderr.write(f"The stored file {name} is gone, and so not in the backup.")
        if gaps.missing_files:
            problems.append("Stored files are missing: check DESKHAND_DATA_DIR and DESKHAND_S3_URL.")
        if lost := gaps.unreadable_credentials:
            problems.append(
                f"Its key does not open {lost} of the credentials: check DESKHAND_ENCRYPTION_KEY."
            )
        if problems:
            raise CommandError(" ".join([f"Wrote {file}, but it is not whole.", *problems]))
        self.stdout.write(f"Wrote {file}. It opens every stored credential, so keep it safe.")
