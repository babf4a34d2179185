"""The standalone app, for `flask run` and `gunicorn app:app`."""

from dashboard.site.factory import create_app
from dashboard.site.server.start_up import claim_secret_if_served

app = create_app()
claim_secret_if_served(app)
