"""Our tables restate a2a.proto, so they are compared with the descriptors that a2a-sdk installs."""

import asyncio
import subprocess
from pathlib import Path

import pytest
from google.api import field_behavior_pb2
from google.protobuf.descriptor_pb2 import FieldDescriptorProto, FileDescriptorProto

from a2a_interop._runtimes.process_build import build
from a2a_interop._stacks.catalogue import Catalogue, shipped_stacks
from a2a_interop._wire.schema.current import SCHEMA

PRINT_DESCRIPTOR = (
    "import sys; from a2a.types import a2a_pb2;"
    "sys.stdout.buffer.write(a2a_pb2.DESCRIPTOR.serialized_pb)"
)
OUR_TYPES = {"int32": "int", "Struct": "object", "Value": "any", "Timestamp": "timestamp"}


@pytest.fixture(scope="module")
def official():
    stack = Catalogue(shipped_stacks()).find("server", "a2a-sdk").stack
    python = Path(asyncio.run(build(stack, print)).search_path.split(":")[0]) / "python"
    printed = subprocess.run([python, "-c", PRINT_DESCRIPTOR], capture_output=True, check=True)
    return FileDescriptorProto.FromString(printed.stdout)


def type_of(field, message):
    name = field.type_name.rpartition(".")[2]
    name = name or FieldDescriptorProto.Type.Name(field.type).removeprefix("TYPE_").lower()
    for entry in message.nested_type:
        if entry.name == name:
            return f"{{{type_of(entry.field[1], entry)}}}"
    name = OUR_TYPES.get(name, name)
    return f"[{name}]" if field.label == field.LABEL_REPEATED else name


def mark_of(field):
    if field_behavior_pb2.REQUIRED in field.options.Extensions[field_behavior_pb2.field_behavior]:
        return "!"
    return "?" if field.proto3_optional else "|" * field.HasField("oneof_index")


def json_name(field):
    first, *rest = field.name.split("_")
    return field.json_name or first + "".join(map(str.capitalize, rest))


def test_each_object_has_the_fields_of_the_proto(official):
    theirs = {
        message.name: {
            (each.number, json_name(each), type_of(each, message), mark_of(each))
            for each in message.field
        }
        for message in official.message_type
    }
    ours = {name: set(map(tuple, fields.values())) for name, fields in SCHEMA.objects.items()}

    assert ours == theirs | {"Empty": set()}


def test_the_enums_and_the_package_are_those_of_the_proto(official):
    theirs = {
        enum.name: {value.number: value.name for value in enum.value} for enum in official.enum_type
    }

    assert {name: dict(enumerate(values)) for name, values in SCHEMA.enums.items()} == theirs
    assert SCHEMA.package == official.package
