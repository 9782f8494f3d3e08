"""The Anonlink Entity Service's REST API, and pages for the projects that are made through it."""
