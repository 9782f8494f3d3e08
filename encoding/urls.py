from django.urls import include, path

from .views import agreement, encoder, schemas, uploads

app_name = "encoding"

in_project = [
    path("schema/", schemas.schema, name="schema"),
    path("schema/edit/", schemas.change_schema, name="change_schema"),
    path("schema/import/", schemas.import_schema, name="import_schema"),
    path("schema/export/", schemas.export_schema, name="export_schema"),
    path("schema/refit/", schemas.refit_schema, name="refit_schema"),
    path("schema/forecasts/", schemas.request_forecast, name="request_forecast"),
    path("schema/forecasts/<uuid:forecast_id>/", schemas.forecast, name="forecast"),
    path("schema/profile/", agreement.profile, name="profile"),
    path("schema/profile/skip/", schemas.skip_profiles, name="skip_profiles"),
    path("keys/", agreement.key_agreement, name="agreement"),
    path("keys/pack/", agreement.download_pack, name="pack"),
    path("keys/renew/", agreement.renew_secret, name="renew"),
    path("upload/", uploads.upload, name="upload"),
    path("upload/manifest/", uploads.manifest, name="manifest"),
    path("upload/begin/", uploads.begin_transfer, name="begin_transfer"),
    path("upload/part/", uploads.send_part, name="upload_part"),
    path("upload/finish/", uploads.finish_transfer, name="finish_transfer"),
    path("upload/discard/", uploads.discard_transfer, name="discard_transfer"),
]
urlpatterns = [
    path("encoder/", encoder.encoder, name="encoder"),
    path("encoder/<slug:kind>/", encoder.encoder_file, name="encoder_file"),
    path("projects/new/", schemas.create_project, name="create_project"),
    path("projects/<uuid:project_id>/", include(in_project)),
]
