import os
import sys

from celery import Celery

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "project.settings")

_import_path = sys.path.copy()
app = Celery("deskhand")
sys.path[:] = (
    _import_path  # Celery adds the current folder, where any stray file could stand in for a library.
)
app.config_from_object("django.conf:settings", namespace="CELERY")
app.autodiscover_tasks()
app.set_default()  # The current app is per thread; without this, other threads would publish nowhere.
