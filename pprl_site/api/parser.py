"""The API reads JSON under the same limits as the encoder."""

from typing import IO, Any

from rest_framework import exceptions, parsers

from encoding.encoder.json_text import parse_json


class Parser(parsers.JSONParser):
    def parse(self, stream: IO[Any], *context: Any, **named: Any) -> Any:
        try:
            return parse_json(stream.read())
        except ValueError as error:
            raise exceptions.ParseError(str(error)) from None
