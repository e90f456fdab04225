import json
from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError

from accounts_app.scope import as_user
from accounts_app.services.tokens import create_token
from accounts_app.services.users import create_user
from core.errors import DeskhandError
from project.database import migrate_if_needed


class Command(BaseCommand):
    help = "Create a user, and print their id and an API token as JSON."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name")
        parser.add_argument("--password", help="Without one, the user can use only the API.")
        parser.add_argument("--staff", action="store_true", help="Make the user an administrator.")

    def handle(self, *args: Any, name: str, password: str | None, staff: bool, **options: Any) -> None:
        migrate_if_needed()
        try:
            user = create_user(name, password=password, staff=staff)
        except DeskhandError as error:
            raise CommandError(error.detail) from None
        with as_user(user):
            _, token = create_token("adduser")
        if not password:
            self.stderr.write(
                f"To let {name} sign in to the pages: {settings.PROGRAM} changepassword {name}", str
            )
        self.stdout.write(json.dumps({"user_id": str(user.pk), "username": user.username, "token": token}))
