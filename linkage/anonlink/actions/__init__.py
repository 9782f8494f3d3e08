"""What can be done to an Anonlink project. Each action takes the project's lock before it changes anything."""
