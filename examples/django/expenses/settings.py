import os

SECRET_KEY = os.environ["SECRET_KEY"]
NOTICEBAR_URL = os.environ["NOTICEBAR_URL"]
NOTICEBAR_API_KEY = os.environ["NOTICEBAR_API_KEY"]
NOTICEBAR_TOKEN_SECRET = os.environ["NOTICEBAR_TOKEN_SECRET"]

ALLOWED_HOSTS = ["localhost"]
ROOT_URLCONF = "expenses.views"
LOGIN_URL = LOGOUT_REDIRECT_URL = "/sign-in"
LOGIN_REDIRECT_URL = "/"
DATABASES = {"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": "expenses.db"}}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "expenses",
]
MIDDLEWARE = [
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "expenses.notices.content_security_policy",
]
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.contrib.auth.context_processors.auth",
                "expenses.notices.template_values",
            ]
        },
    }
]
