"""Translates between protocol 1.0 objects and the 0.3 spelling for gRPC and HTTP+JSON."""

from a2a_interop._wire import legacy
from a2a_interop._wire.lenient import Json, as_object, as_objects, as_text, without_none
from a2a_interop._wire.protocol import SETTLED_STATES, Operation, State

_CANCELLED = "TASK_STATE_CANCELLED"
_FILE_FIELDS = {
    "raw": "fileWithBytes",
    "url": "fileWithUri",
    "mediaType": "mimeType",
    "filename": "name",
}
_WRAPPERS = ("task", "statusUpdate", "artifactUpdate")
_CONFIGS = "/pushNotificationConfigs/"


def _upgrade(value: Json) -> Json:
    current = legacy.with_nested(value, _upgrade, *_WRAPPERS)
    current.pop("final", None)
    for key in ("parts", "content"):
        if key in value:
            current["parts"] = [_upgrade_part(part) for part in as_objects(current.pop(key))]
    if value.get("state") == _CANCELLED:
        current["state"] = State.CANCELED.value
    return current


def _downgrade(value: Json) -> Json:
    old = legacy.with_nested(value, _downgrade, *_WRAPPERS)
    old.pop("referenceTaskIds", None)
    if "parts" in value:
        parts = [_downgrade_part(part) for part in as_objects(old.pop("parts"))]
        old["parts" if "artifactId" in value else "content"] = parts
    if value.get("state") == State.CANCELED:
        old["state"] = _CANCELLED
    if "statusUpdate" in value:
        old["statusUpdate"]["final"] = value["statusUpdate"]["status"]["state"] in SETTLED_STATES
    return old


def _upgrade_part(part: Json) -> Json:
    file = as_object(part.get("file"))
    fields = {current: file.get(old) for current, old in _FILE_FIELDS.items()}
    if "data" in part:
        fields["data"] = as_object(part["data"]).get("data", {})
    return without_none({key: part.get(key) for key in ("text", "metadata")} | fields)


def _downgrade_part(part: Json) -> Json:
    metadata = without_none({"metadata": part.get("metadata")})
    if "text" in part:
        return {"text": part["text"]} | metadata
    if "data" in part:
        return {"data": {"data": part["data"]}} | metadata
    file = without_none({old: part.get(current) for current, old in _FILE_FIELDS.items()})
    return ({"file": file} if file else {}) | metadata


def _ids(resource_name: object) -> tuple[str, str]:
    task, _, config_id = as_text(resource_name).partition(_CONFIGS)
    return task.removeprefix("tasks/"), config_id


def _config_name(params: Json) -> str:
    return f"tasks/{params.get('taskId', '')}{_CONFIGS}{params.get('id', '')}"


def _upgrade_push(value: Json) -> Json:
    task_id, config_id = _ids(value.get("name"))
    task_id = task_id or as_text(value.get("taskId"))  # As the text of 0.3 has it.
    return {"id": config_id} | legacy.upgrade_push(value | {"taskId": task_id})


def _downgrade_push(value: Json) -> Json:
    config = legacy.downgrade_push(value)["pushNotificationConfig"]
    return {"name": _config_name(value), "pushNotificationConfig": config}


def _paging(params: Json) -> Json:
    return {key: params[key] for key in ("pageSize", "pageToken", "historyLength") if key in params}


def upgrade_params(operation: Operation, params: Json) -> Json:
    if operation.sends_message:
        configuration = dict(as_object(params.get("configuration")))
        # Protobuf cannot tell false from absent, so only a request with no configuration waits.
        if "configuration" in params and not configuration.pop("blocking", False):
            configuration["returnImmediately"] = True
        if push := configuration.pop("pushNotification", None):
            wrapped = {"pushNotificationConfig": push}
            configuration["taskPushNotificationConfig"] = legacy.upgrade_push(wrapped)
        return _upgrade(params) | {"configuration": configuration}
    task_id, config_id = _ids(params.get("name") or params.get("parent"))
    if operation is Operation.CREATE_PUSH:
        config = _upgrade_push(as_object(params.get("config")))
        return config | {"taskId": task_id, "id": params.get("configId") or config["id"]}
    if operation in (Operation.GET_PUSH, Operation.LIST_PUSH, Operation.DELETE_PUSH):
        return {"taskId": task_id, "id": config_id} | _paging(params)
    return {"id": task_id} | _paging(params)


def downgrade_params(operation: Operation, params: Json) -> Json:
    if operation.sends_message:
        configuration = dict(as_object(params.get("configuration")))
        configuration["blocking"] = not configuration.pop("returnImmediately", False)
        if push := configuration.pop("taskPushNotificationConfig", None):
            configuration["pushNotification"] = _downgrade_push(push)["pushNotificationConfig"]
        return _downgrade(params) | {"configuration": configuration}
    parent = {"parent": f"tasks/{params.get('taskId', '')}"}
    if operation is Operation.CREATE_PUSH:
        return parent | {"configId": params.get("id", ""), "config": _downgrade_push(params)}
    if operation is Operation.LIST_PUSH:
        return parent | _paging(params)
    if operation in (Operation.GET_PUSH, Operation.DELETE_PUSH):
        return {"name": _config_name(params)}
    return ({"name": f"tasks/{params['id']}"} if "id" in params else {}) | _paging(params)


def upgrade_result(operation: Operation, result: object) -> Json:
    value = as_object(result)
    if operation in (Operation.CREATE_PUSH, Operation.GET_PUSH):
        return _upgrade_push(value)
    if operation is Operation.LIST_PUSH:
        return value | {"configs": [_upgrade_push(c) for c in as_objects(value.get("configs"))]}
    return value if operation is Operation.EXTENDED_CARD else _upgrade(value)


def downgrade_result(operation: Operation, result: Json) -> Json:
    if operation in (Operation.CREATE_PUSH, Operation.GET_PUSH):
        return _downgrade_push(result)
    if operation is Operation.LIST_PUSH:
        return {"configs": [_downgrade_push(config) for config in result["configs"]]}
    return result if operation is Operation.EXTENDED_CARD else _downgrade(result)
