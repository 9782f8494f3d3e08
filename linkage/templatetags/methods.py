"""The comparison of methods, for the schema editor."""

from django import template

from linkage.methods.picture import own_picture

register = template.Library()
register.simple_tag(own_picture, name="methods_picture")
