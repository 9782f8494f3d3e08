"""Settings. With no environment the site is self-contained; docs/operating.md lists what can be set."""

from pathlib import Path
from urllib.parse import urlsplit

import environ
from django.conf import global_settings
from platformdirs import user_data_path
from pythonjsonlogger.core import RESERVED_ATTRS
from pythonjsonlogger.json import JsonFormatter

from .oidc import oidc_provider
from .redaction import hide_secrets
from .secret_key import stored_secret_key

env = environ.Env()

BASE_DIR = Path(__file__).resolve().parent.parent
# The wheel carries its templates, static files and encoder inside this package, and keeps its data elsewhere.
_installed = (BASE_DIR / "pprl_site/templates").is_dir()
_assets = BASE_DIR / "pprl_site" if _installed else BASE_DIR
DATA_DIR = Path(env.str("VEILMATCH_DATA", user_data_path("veilmatch") if _installed else BASE_DIR / "var")).resolve()
DATA_DIR.mkdir(mode=0o700, parents=True, exist_ok=True)
ENCODER_DIR = Path(env.str("VEILMATCH_ENCODER_DIR", _assets / "dist"))

SECRET_KEY = env.str("SECRET_KEY", "") or stored_secret_key(DATA_DIR / "secret_key")
ENCRYPTION_KEY = env.str("ENCRYPTION_KEY", "") or stored_secret_key(DATA_DIR / "encryption_key")
OLD_ENCRYPTION_KEY = env.str("OLD_ENCRYPTION_KEY", "")  # still opens what it sealed, until `rotate_key` has run
DEBUG = False

# The address that people type. Links, allowed hosts and the HTTPS settings all follow from it.
SITE_URL: str = env.str("VEILMATCH_URL", "http://127.0.0.1:8000").rstrip("/")
ALLOWED_HOSTS = [urlsplit(SITE_URL).hostname, "127.0.0.1", "localhost"]
CSRF_TRUSTED_ORIGINS = [SITE_URL]
if SITE_URL.startswith("https:"):
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = True
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True
ALLAUTH_TRUSTED_PROXY_COUNT = env.int("VEILMATCH_PROXIES", 0)

MAX_UPLOAD_BYTES = env.int("VEILMATCH_MAX_UPLOAD_BYTES", 20 * 10**9)
REQUESTS_A_MINUTE = env.int("VEILMATCH_REQUESTS_A_MINUTE", 6_000)
METRICS_TOKEN = env.str("VEILMATCH_METRICS_TOKEN", "")
LEASE_SECONDS = env.float("VEILMATCH_LEASE_SECONDS", 60)
ANONLINK = env.bool("VEILMATCH_ANONLINK", False)
ANONLINK_MAX_PAIRS = env.int("VEILMATCH_ANONLINK_MAX_PAIRS", 20_000_000)

INSTALLED_APPS = [
    "pprl_site",
    "linkage",
    "linkage.retention",
    "linkage.review",
    "linkage.disclosure",
    "linkage.release",
    "linkage.intersection",
    "linkage.anonlink",
    "encoding",
    "projects",
    "allauth",
    "allauth.account",
    "allauth.mfa",
    "allauth.socialaccount",
    "allauth.socialaccount.providers.openid_connect",
    "django_htmx",
    "drf_spectacular",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
]
MIDDLEWARE = [
    "pprl_site.monitoring.MonitoringMiddleware",
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "csp.middleware.CSPMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "pprl_site.rate_limit.RateLimitMiddleware",
    "django.contrib.auth.middleware.LoginRequiredMiddleware",
    "pprl_site.middleware.SizeLimitMiddleware",
    # After those two, because looking for its token means reading the whole body.
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "allauth.account.middleware.AccountMiddleware",
]
ROOT_URLCONF = "pprl_site.urls"
WSGI_APPLICATION = "pprl_site.wsgi.application"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [_assets / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "pprl_site.context.site",
            ],
        },
    }
]
LANGUAGE_CODE = "en-gb"
TIME_ZONE = env.str("VEILMATCH_TIME_ZONE", "UTC")

# Database, files and queue

DATABASES = (
    # Connecting to PostgreSQL costs more than most requests do.
    {"default": {"CONN_MAX_AGE": 60, "CONN_HEALTH_CHECKS": True, **env.db_url("DATABASE_URL")}}
    if env.str("DATABASE_URL", "")
    else {
        "default": {
            "ENGINE": "django.db.backends.sqlite3",
            "NAME": DATA_DIR / "site.sqlite3",
            # Taking the write lock at BEGIN makes writers queue. Taking it later makes them fail.
            "OPTIONS": {"transaction_mode": "IMMEDIATE", "timeout": 30, "init_command": "PRAGMA secure_delete=ON"},
        }
    }
)
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

MEDIA_ROOT = Path(env.str("VEILMATCH_FILES", DATA_DIR / "files")).resolve()
# boto3 reads its credentials, region and endpoint from its own AWS_ variables.
AWS_STORAGE_BUCKET_NAME = env.str("VEILMATCH_BUCKET", "")
_storage = "storages.backends.s3.S3Storage" if AWS_STORAGE_BUCKET_NAME else "projects.vault.storage.SyncedFolder"
STORAGES = {**global_settings.STORAGES, "default": {"BACKEND": _storage}}
# Even an error page reads a form to its end, so no file goes to disk unless SizeLimitMiddleware allows it.
FILE_UPLOAD_HANDLERS = ["django.core.files.uploadhandler.MemoryFileUploadHandler"]
FILE_UPLOAD_TEMP_DIR = Path(env.str("VEILMATCH_SCRATCH", DATA_DIR / "scratch"))  # this machine's, for nameless files
FILE_UPLOAD_TEMP_DIR.mkdir(parents=True, exist_ok=True)
STATIC_URL = "/static/"
STATICFILES_DIRS = [_assets / "static"]
WHITENOISE_USE_FINDERS = True

REDIS_URL = env.str("REDIS_URL", "")
QUEUE_FILE = DATA_DIR / "queue.sqlite3"
# Counts of sign-ins and requests. At the usual 300 entries, a flood of other attempts would push them out.
_memory = {"BACKEND": "django.core.cache.backends.locmem.LocMemCache", "OPTIONS": {"MAX_ENTRIES": 10**6}}
_redis = {"BACKEND": "django.core.cache.backends.redis.RedisCache", "LOCATION": REDIS_URL}
CACHES = {"default": _redis if REDIS_URL else _memory, "requests": {**_memory, "LOCATION": "requests"}}

# Email

SENDS_EMAIL = bool(env.str("EMAIL_URL", ""))
if SENDS_EMAIL:
    vars().update(env.email_url("EMAIL_URL"))
EMAIL_TIMEOUT = 10
DEFAULT_FROM_EMAIL = env.str("VEILMATCH_FROM", f"Veilmatch <veilmatch@{urlsplit(SITE_URL).hostname}>")

# Accounts

AUTH_USER_MODEL = "projects.User"
AUTHENTICATION_BACKENDS = ["allauth.account.auth_backends.AuthenticationBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator", "OPTIONS": {"min_length": 12}},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
    {"NAME": "django.contrib.auth.password_validation.NumericPasswordValidator"},
]
ACCOUNT_ADAPTER = "projects.accounts.adapters.AccountAdapter"
ACCOUNT_EMAIL_UNKNOWN_ACCOUNTS = False
ACCOUNT_EMAIL_VERIFICATION = "none"
ACCOUNT_LOGIN_METHODS = {"email"}
ACCOUNT_RATE_LIMITS = {"reset_password": "10/m/ip,5/h/key"}
ACCOUNT_REAUTHENTICATION_METHODS = {"password", "mfa"}
ACCOUNT_SESSION_REMEMBER = False
ACCOUNT_SIGNUP_FIELDS = ["email*", "password1*", "password2*"]
ACCOUNT_USER_MODEL_USERNAME_FIELD = None
LOGIN_URL = "account_login"
LOGIN_REDIRECT_URL = "projects:list"
PASSWORD_RESET_TIMEOUT = 3600
SESSION_COOKIE_AGE = 12 * 3600
SESSION_SERIALIZER = "projects.accounts.sealing.SessionSerializer"

MFA_ADAPTER = "projects.accounts.adapters.SecondFactorAdapter"
MFA_ALLOW_UNVERIFIED_EMAIL = True  # a site without email can verify no address
MFA_RECOVERY_CODES_SHOW_ONCE = True
MFA_TOTP_ISSUER = f"Veilmatch {urlsplit(SITE_URL).hostname}"
MFA_TOTP_TOLERANCE = 1

OIDC_ISSUER = env.str("OIDC_ISSUER", "").rstrip("/")
OIDC_NAME = env.str("OIDC_NAME", "your organisation")
SOCIALACCOUNT_ADAPTER = "projects.accounts.sso.SingleSignOnAdapter"
SOCIALACCOUNT_LOGIN_ON_GET = True  # the policy below forbids a form to lead to another site
if OIDC_ISSUER:
    SOCIALACCOUNT_PROVIDERS = oidc_provider(
        OIDC_ISSUER, env.str("OIDC_CLIENT_ID"), env.str("OIDC_CLIENT_SECRET"), env.bool("OIDC_TRUST_EMAIL", False)
    )

CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": ["'none'"],
        "base-uri": ["'none'"],
        "frame-ancestors": ["'none'"],
        **{kind: ["'self'"] for kind in ("connect-src", "form-action", "img-src", "script-src", "style-src")},
    }
}

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": ["projects.authentication.TokenAuthentication"],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_PARSER_CLASSES": ["pprl_site.api.parser.Parser"],
    "DEFAULT_SCHEMA_CLASS": "pprl_site.api.description.BySubject",
    "EXCEPTION_HANDLER": "projects.api.errors.error_response",
    "NON_FIELD_ERRORS_KEY": "body",
    "URL_FORMAT_OVERRIDE": None,
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Veilmatch",
    "DESCRIPTION": "Each call needs a token with the scope that its `x-scope` names.",
    "VERSION": "1",
    "POSTPROCESSING_HOOKS": [],  # choices stay where they are used
    "SORT_OPERATIONS": False,
    "SORT_OPERATION_PARAMETERS": False,
}

_json_logs = env.bool("VEILMATCH_JSON_LOGS", False)
_log_line = "%(asctime)s %(levelname)s %(name)s %(message)s"
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "plain": {"format": _log_line},
        # Django attaches the request to its errors, and that holds the whole address.
        "json": {"()": JsonFormatter, "fmt": _log_line, "reserved_attrs": [*RESERVED_ATTRS, "request"]},
    },
    "handlers": {"console": {"class": "logging.StreamHandler", "formatter": "json" if _json_logs else "plain"}},
    "root": {"handlers": ["console"], "level": "WARNING"},
    # Django's warnings about refused requests quote the path, which for an invitation is a credential.
    "loggers": {
        "django": {"level": "ERROR"},
        "django.request": {"filters": [hide_secrets]},
        "django.security.csrf": {"level": "ERROR"},
        "pprl_site.monitoring": {"level": "INFO" if _json_logs else "WARNING"},
    },
}
