"""Make the tables and two accounts, then serve. `python examples/run.py django` runs this."""

import os

import django
import uvicorn
from django.core.asgi import get_asgi_application
from django.core.management import call_command

os.environ["DJANGO_SETTINGS_MODULE"] = "expenses.settings"
django.setup()
call_command("migrate", run_syncdb=True, verbosity=0)

from django.contrib.auth.models import User  # noqa: E402

if not User.objects.exists():
    User.objects.create_user("ada", "ada@example.org", "example", first_name="Ada")
    User.objects.create_user(
        "grace", "grace@example.org", "example", first_name="Grace", is_staff=True
    )

uvicorn.run(get_asgi_application(), port=int(os.environ["PORT"]), log_level="warning")
