"""Content for an analyst: the files of a release, and the sealing of a custodian's columns.

The site gives each record a random place and a random key. Its custodian gets them all, and masks every row under its
own key. The analyst gets only those of linked records. So a custodian does not learn which of its records linked, and
the analyst cannot read those that did not.
"""
