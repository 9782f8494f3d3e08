"""Parts of the quality report, for the site's pages."""

from django import template

from linkage.report import reading, rendering, words

register = template.Library()
register.simple_tag(rendering.part, name="report_part")
register.filter("named", reading.named)
register.filter("rate", words.rate)
register.filter("threshold", words.threshold)
