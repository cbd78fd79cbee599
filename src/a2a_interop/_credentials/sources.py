"""What building a credential draws on."""

import shlex
from dataclasses import dataclass
from pathlib import Path

from a2a_interop._credentials.origins import Origin
from a2a_interop._credentials.parts import Value, fits_a_header
from a2a_interop._credentials.settings import Secret
from a2a_interop._errors import UsageError
from a2a_interop._redaction import Redactor


@dataclass(frozen=True)
class Sources:
    origin: Origin
    ca_file: Path | None
    redactor: Redactor
    token_shell: str = "$TOKEN"
    """How a shell line names a token that was minted, and so has no variable of the user's."""

    def read(self, secret: Secret) -> Value:
        text = secret.read()
        self.redactor.add(text)
        if secret.env:
            return Value(text, f"${secret.env}")
        path = shlex.quote(str(secret.file))
        if " " in text or not text.isascii():
            return Value(text, f"$(tr -d '\\r\\n' < {path})")
        # Keeps what is visible, which leaves out line ends and a byte order mark.
        return Value(text, f"$(LC_ALL=C tr -cd '[:graph:]' < {path})")

    def read_for_header(self, secret: Secret) -> Value:
        value = self.read(secret)
        if not fits_a_header(value.text):
            raise UsageError(f"{secret} holds several lines, or text that no header can carry")
        return value
