from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError

from accounts_app.models import User
from core.errors import DeskhandError
from project.database import migrate_if_needed
from project.triai.importing import import_triai


class Command(BaseCommand):
    help = "Bring in TriAI's agents, memories, messages and query history, from config.yaml's home_db."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--owner", required=True, metavar="NAME", help="The staff user who gets them.")

    def handle(self, *args: Any, owner: str, **options: Any) -> None:
        migrate_if_needed()
        user = User.objects.filter(username=owner).first()
        if user is None:
            raise CommandError(
                f"There is no user {owner}. Add one with: {settings.PROGRAM} adduser {owner} --staff"
            )
        try:
            report = import_triai(user)
        except DeskhandError as error:
            raise CommandError(f"Nothing was imported. {error.detail}") from None
        self.stdout.write("\n".join(report.lines()))
