"""The standalone app, for `flask run` and `gunicorn app:app`."""

from noticebar.site.factory import create_app
from noticebar.site.server.start_up import claim_secret_if_served

app = create_app()
claim_secret_if_served(app)
