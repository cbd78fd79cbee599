"""Protobuf messages, built from the schema tables. Needs the `grpc` extra.

The pool is private, so that an SDK's generated code can live in the same process.
"""

import re
from functools import cache

from google.protobuf import json_format, struct_pb2, timestamp_pb2
from google.protobuf.descriptor_pb2 import (
    DescriptorProto,
    FieldDescriptorProto,
    FileDescriptorProto,
)
from google.protobuf.descriptor_pool import DescriptorPool
from google.protobuf.message import DecodeError, Message
from google.protobuf.message_factory import GetMessageClass

from a2a_interop._wire.lenient import Json
from a2a_interop._wire.protocol import Binding, Dialect
from a2a_interop._wire.schema import schema_of
from a2a_interop._wire.schema.model import Field, Schema

STATUS_DETAILS = "grpc-status-details-bin"
_SCALARS = {
    "string": FieldDescriptorProto.TYPE_STRING,
    "bool": FieldDescriptorProto.TYPE_BOOL,
    "int": FieldDescriptorProto.TYPE_INT32,
    "bytes": FieldDescriptorProto.TYPE_BYTES,
}
_WELL_KNOWN = {"object": "Struct", "any": "Value", "timestamp": "Timestamp"}
_IMPORTS = (struct_pb2.DESCRIPTOR, timestamp_pb2.DESCRIPTOR)
# Required, yet absent from the wire whenever they hold their default.
_IMPLIED: dict[str, Json] = {
    "ListTasksResponse": {"tasks": [], "nextPageToken": "", "pageSize": 0, "totalSize": 0},
    "AgentCard": {"description": "", "skills": []},
}


def serialise(type_name: str, value: Json, version: str) -> bytes:
    """Raises ValueError if protobuf cannot hold the value."""
    message = _new(type_name, version)
    try:
        json_format.ParseDict(value, message, ignore_unknown_fields=True)
    except json_format.Error as error:
        raise ValueError(str(error)) from None
    return message.SerializeToString()


def parse(type_name: str, data: bytes, version: str) -> Json:
    """Raises ValueError if the bytes are no such message."""
    message = _new(type_name, version)
    try:
        message.ParseFromString(data)
        return _IMPLIED.get(type_name, {}) | json_format.MessageToDict(message)
    except (DecodeError, json_format.Error, RecursionError) as error:
        raise ValueError(str(error)) from None


def _new(type_name: str, version: str) -> Message:
    schema = schema_of(Dialect(Binding.GRPC, version))
    return GetMessageClass(_pool(schema).FindMessageTypeByName(f"{schema.package}.{type_name}"))()


@cache
def _pool(schema: Schema) -> DescriptorPool:
    pool = DescriptorPool()
    file = FileDescriptorProto(name="a2a.proto", package=schema.package, syntax="proto3")
    for imported in _IMPORTS:
        pool.AddSerializedFile(imported.serialized_pb)
        file.dependency.append(imported.name)
    for name, values in schema.enums.items():
        enum = file.enum_type.add(name=name)
        for number, value in enumerate(values):
            enum.value.add(name=value, number=number)
    for name, fields in schema.objects.items():
        message = file.message_type.add(name=name)
        if any(field.in_oneof for field in fields.values()):
            message.oneof_decl.add(name="choice")
        for field in fields.values():
            _add_field(schema, message, field)
    pool.AddSerializedFile(file.SerializeToString())
    return pool


def _add_field(schema: Schema, message: DescriptorProto, field: Field) -> None:
    name = re.sub("[A-Z]", lambda capital: f"_{capital[0].lower()}", field.name)
    added = message.field.add(name=name, json_name=field.name, number=field.number)
    added.label = added.LABEL_REPEATED if field.type[0] in "[{" else added.LABEL_OPTIONAL
    type_name = field.type.strip("[]{}")
    if field.type.startswith("{"):
        entry = message.nested_type.add(name=f"{field.name[0].upper()}{field.name[1:]}Entry")
        entry.options.map_entry = True
        _add_field(schema, entry, Field(1, "key", "string", ""))
        _add_field(schema, entry, Field(2, "value", type_name, ""))
        type_name = f"{message.name}.{entry.name}"
    if type_name in _SCALARS:
        added.type = _SCALARS[type_name]
    elif type_name in _WELL_KNOWN:
        added.type = added.TYPE_MESSAGE
        added.type_name = f".google.protobuf.{_WELL_KNOWN[type_name]}"
    else:
        added.type = added.TYPE_ENUM if type_name in schema.enums else added.TYPE_MESSAGE
        added.type_name = f".{schema.package}.{type_name}"
    if field.in_oneof:
        added.oneof_index = 0
    elif field.tracks_presence:
        added.proto3_optional, added.oneof_index = True, len(message.oneof_decl)
        message.oneof_decl.add(name=f"_{name}")
