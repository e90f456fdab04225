from typing import Any

from django.conf import settings
from django.core.management import CommandError

from project import environment
from project.database import migrate_if_needed, nothing_running
from project.operations import keys
from project.operations.command import OperatorsCommand


class Command(OperatorsCommand):
    help = "Encrypt every stored credential with a new key. Stop Deskhand first."

    def handle(self, *args: Any, **options: Any) -> None:
        with nothing_running():
            migrate_if_needed()
            if old_key := environment.text("DESKHAND_OLD_ENCRYPTION_KEY"):
                changed = keys.reseal_all(old_key, settings.ENCRYPTION_KEY)
                if lost := keys.count_unreadable(settings.ENCRYPTION_KEY):
                    raise CommandError(
                        f"Neither key opens {lost} credentials. Check DESKHAND_OLD_ENCRYPTION_KEY."
                    )
            elif environment.text("DESKHAND_ENCRYPTION_KEY"):
                raise CommandError(
                    "Put the present key in DESKHAND_OLD_ENCRYPTION_KEY and a new one in "
                    "DESKHAND_ENCRYPTION_KEY, and run this again."
                )
            else:
                if lost := keys.count_unreadable(settings.ENCRYPTION_KEY):
                    self.stderr.write(
                        f"Credentials that the present key does not open, and that stay so: {lost}."
                    )
                changed = keys.rotate_key_file()
        self.stdout.write(f"{changed} credentials now have the new key.")
