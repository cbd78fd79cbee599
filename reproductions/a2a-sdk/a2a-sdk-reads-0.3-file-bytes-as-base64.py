# /// script
# requires-python = ">=3.11"
# dependencies = ["a2a-sdk[grpc]==1.4.1"]
# ///
"""The 0.3 layer puts base64 text in file_with_bytes, and cannot read a file's own bytes."""

import base64

from a2a.compat.v0_3.a2a_v0_3_pb2 import FilePart
from a2a.compat.v0_3.proto_utils import FromProto, ToProto
from a2a.compat.v0_3.types import FileWithBytes

PNG = b"\x89PNG"

# The gRPC and HTTP+JSON bindings of 0.3 convert each file with these two functions.
sent = ToProto.file(FileWithBytes(bytes=base64.b64encode(PNG).decode())).file_with_bytes
try:
    file = FromProto.file(FilePart(file_with_bytes=PNG))
    assert isinstance(file, FileWithBytes)
    read = repr(base64.b64decode(file.bytes))
except ValueError as error:
    read = type(error).__name__

print(f"expected: sent as {PNG!r}, read as {PNG!r}")
print(f"got: sent as {sent!r}, read as {read}")

# Output:
# expected: sent as b'\x89PNG', read as b'\x89PNG'
# got: sent as b'iVBORw==', read as UnicodeDecodeError
