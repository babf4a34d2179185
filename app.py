"""The standalone app, for `flask run` and `gunicorn app:app`."""

from dashboard.site.factory import create_app

app = create_app()
