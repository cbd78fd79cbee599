"""Translates between protocol 1.0 objects and their 0.3 JSON-RPC spelling."""

from collections.abc import Callable

from a2a_interop._wire.lenient import Json, as_object, as_objects, as_text, without_none
from a2a_interop._wire.protocol import SETTLED_STATES, Operation

_EVENT_KINDS = {
    "task": "task",
    "message": "message",
    "statusUpdate": "status-update",
    "artifactUpdate": "artifact-update",
}
_FILE_FIELDS = {"raw": "bytes", "url": "uri", "mediaType": "mimeType", "filename": "name"}


def with_nested(value: Json, convert: Callable[[Json], Json], *wrappers: str) -> Json:
    """Converts each object within `value`, and any under the keys in `wrappers`."""
    keys = ("message", "status", "artifact", *wrappers)
    nested = {key: convert(value[key]) for key in keys if isinstance(value.get(key), dict)}
    lists = {
        key: [convert(item) for item in as_objects(value[key])]
        for key in ("history", "artifacts")
        if key in value
    }
    return value | nested | lists


def _upgrade(value: Json) -> Json:
    current = with_nested(value, _upgrade)
    current.pop("kind", None)
    current.pop("final", None)
    if "parts" in value:
        current["parts"] = [_upgrade_part(part) for part in as_objects(value["parts"])]
    if "role" in value:
        current["role"] = f"ROLE_{as_text(value['role']).upper()}"
    if "state" in value:
        current["state"] = f"TASK_STATE_{as_text(value['state']).upper().replace('-', '_')}"
    return current


def _downgrade(value: Json) -> Json:
    legacy = with_nested(value, _downgrade)
    if "parts" in value:
        legacy["parts"] = [_downgrade_part(part) for part in as_objects(value["parts"])]
    if "role" in value:
        legacy |= {"kind": "message", "role": as_text(value["role"]).removeprefix("ROLE_").lower()}
    if "state" in value:
        legacy["state"] = value["state"].removeprefix("TASK_STATE_").lower().replace("_", "-")
    return legacy


def _upgrade_part(part: Json) -> Json:
    file = as_object(part.get("file"))
    fields = {current: file.get(legacy) for current, legacy in _FILE_FIELDS.items()}
    return without_none({key: part.get(key) for key in ("text", "data", "metadata")} | fields)


def _downgrade_part(part: Json) -> Json:
    metadata = without_none({"metadata": part.get("metadata")})
    for kind in ("text", "data"):
        if kind in part:
            return {"kind": kind, kind: part[kind]} | metadata
    file = {legacy: part.get(current) for current, legacy in _FILE_FIELDS.items()}
    return {"kind": "file", "file": without_none(file)} | metadata


def upgrade_push(value: Json) -> Json:
    config = dict(as_object(value.get("pushNotificationConfig")))
    if authentication := as_object(config.get("authentication")):
        schemes = authentication.get("schemes")
        scheme = schemes[0] if isinstance(schemes, list) and schemes else None
        config["authentication"] = without_none(
            {"scheme": scheme, "credentials": authentication.get("credentials")}
        )
    return without_none(config | {"taskId": value.get("taskId")})


def downgrade_push(value: Json) -> Json:
    config = {key: value.get(key) for key in ("id", "url", "token")}
    if authentication := value.get("authentication"):
        schemes, credentials = [authentication["scheme"]], authentication.get("credentials")
        config["authentication"] = without_none({"schemes": schemes, "credentials": credentials})
    return without_none(
        {"taskId": value.get("taskId"), "pushNotificationConfig": without_none(config)}
    )


def upgrade_params(operation: Operation, params: Json) -> Json:
    if operation.sends_message:
        configuration = dict(as_object(params.get("configuration")))
        if configuration.pop("blocking", True) is False:
            configuration["returnImmediately"] = True
        if "pushNotificationConfig" in configuration:
            configuration["taskPushNotificationConfig"] = upgrade_push(configuration)
        return _upgrade(params) | {"configuration": configuration}
    if operation is Operation.CREATE_PUSH:
        return upgrade_push(params)
    if operation in (Operation.GET_PUSH, Operation.LIST_PUSH, Operation.DELETE_PUSH):
        ids = {"taskId": params.get("id"), "id": params.get("pushNotificationConfigId")}
        return without_none(ids)
    return params


def downgrade_params(operation: Operation, params: Json) -> Json:
    if operation.sends_message:
        configuration = dict(as_object(params.get("configuration")))
        configuration["blocking"] = not configuration.pop("returnImmediately", False)
        if push := configuration.pop("taskPushNotificationConfig", None):
            configuration |= downgrade_push(push)
        return _downgrade(params) | {"configuration": configuration}
    if operation is Operation.CREATE_PUSH:
        return downgrade_push(params)
    if operation in (Operation.GET_PUSH, Operation.LIST_PUSH, Operation.DELETE_PUSH):
        ids = {"id": params.get("taskId"), "pushNotificationConfigId": params.get("id")}
        return without_none(ids)
    return params


def upgrade_result(operation: Operation, result: object) -> Json:
    value = as_object(result)
    if operation.sends_message or operation.streams:
        kind = value.get("kind")
        return {key: _upgrade(value) for key, legacy in _EVENT_KINDS.items() if legacy == kind}
    if operation in (Operation.GET_TASK, Operation.CANCEL):
        return _upgrade(value)
    if operation in (Operation.CREATE_PUSH, Operation.GET_PUSH):
        return upgrade_push(value)
    if operation is Operation.LIST_PUSH:
        return {"configs": [upgrade_push(config) for config in as_objects(result)]}
    return value


def downgrade_result(operation: Operation, result: Json) -> object:
    if operation.sends_message or operation.streams:
        [(key, value)] = result.items()
        event = _downgrade(value) | {"kind": _EVENT_KINDS[key]}
        if key == "statusUpdate":
            event["final"] = value["status"]["state"] in SETTLED_STATES
        return event
    if operation in (Operation.GET_TASK, Operation.CANCEL):
        return _downgrade(result) | {"kind": "task"}
    if operation in (Operation.CREATE_PUSH, Operation.GET_PUSH):
        return downgrade_push(result)
    if operation is Operation.LIST_PUSH:
        return [downgrade_push(config) for config in result["configs"]]
    return None if operation is Operation.DELETE_PUSH else result
