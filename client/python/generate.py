"""Writes the part of the package that follows from the .proto files. Each build runs it.

mortise/v1 gets the messages, and mortise/_calls.py a typed method and a retry rule for every call.
"""

import keyword
import re
import shutil
import tempfile
from collections.abc import Iterator
from importlib import resources
from pathlib import Path
from typing import Any

from google.protobuf import descriptor_pb2, descriptor_pool, message_factory
from google.protobuf.descriptor import FieldDescriptor, MethodDescriptor
from grpc_tools import protoc
from hatchling.builders.hooks.plugin.interface import BuildHookInterface

HERE = Path(__file__).resolve().parent
PACKAGE = HERE / "src/mortise"
# A source distribution has its own copy.
PROTOS = HERE / "proto" if (HERE / "proto").is_dir() else HERE.parents[1] / "proto"

BANNER = "# Written by generate.py. Do not edit.\n"
IMPORTS = """
import datetime
from collections.abc import AsyncIterable, AsyncIterator, Iterable, Iterator, Mapping
from typing import Any

from google.protobuf import duration_pb2, field_mask_pb2, timestamp_pb2

from mortise import v1
from mortise._messages import Bytes, Method, accepted, as_bytes, too_many
from mortise._senders import AsyncSender, BatchSender, Pending, Sender
"""
SCALARS = {
    FieldDescriptor.TYPE_BOOL: "bool",
    FieldDescriptor.TYPE_BYTES: "Bytes",
    FieldDescriptor.TYPE_DOUBLE: "float",
    FieldDescriptor.TYPE_FLOAT: "float",
    FieldDescriptor.TYPE_STRING: "str",
}
SPECIAL_MESSAGES = {
    "google.protobuf.Duration": "duration_pb2.Duration | datetime.timedelta",
    "google.protobuf.FieldMask": "field_mask_pb2.FieldMask | list[str]",
    "google.protobuf.Timestamp": "timestamp_pb2.Timestamp | datetime.datetime",
    "mortise.v1.KeyRef": "str | v1.KeyRef | Mapping[str, Any]",
}


def snake_case(name: str) -> str:
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", name).lower()


def qualified(full_name: str) -> str:
    return full_name.removeprefix("mortise.")


def element_type(field: Any) -> str:
    if field.message_type:
        name = field.message_type.full_name
        return SPECIAL_MESSAGES.get(name, f"{qualified(name)} | Mapping[str, Any]")
    if field.enum_type:
        return f"{qualified(field.enum_type.full_name)} | str"
    return SCALARS.get(field.type, "int")


def field_type(field: Any) -> str:
    if field.message_type and field.message_type.GetOptions().map_entry:
        return "Mapping[{}, {}]".format(*map(element_type, field.message_type.fields))
    return f"Iterable[{element_type(field)}]" if is_repeated(field) else element_type(field)


def is_repeated(field: Any) -> bool:
    return bool(field.is_repeated if hasattr(field, "is_repeated") else field.label == 3)


class Api:
    """The compiled .proto files, with their comments."""

    def __init__(self, files: descriptor_pb2.FileDescriptorSet) -> None:
        self.pool = descriptor_pool.DescriptorPool()
        self.comments: dict[str, str] = {}
        self.files = [file for file in files.file if file.package == "mortise.v1"]
        for file in files.file:
            self.pool.Add(file)
        for file in self.files:
            for location in file.source_code_info.location:
                match list(location.path):  # Field numbers of descriptor.proto, and indices.
                    case [6, service, 2, method]:
                        name = file.service[service].method[method].name
                    case [4, message]:
                        name = file.message_type[message].name
                    case [4, message, 2, field]:
                        parent = file.message_type[message]
                        name = f"{parent.name}.{parent.field[field].name}"
                    case _:
                        continue
                self.comments[name] = " ".join(location.leading_comments.split())

    def methods(self) -> Iterator[MethodDescriptor]:
        for file in self.files:
            for service in self.pool.FindFileByName(file.name).services_by_name.values():
                yield from service.methods

    def operations(self) -> Iterator[tuple[str, MethodDescriptor]]:
        """Each kind of operation in a batch: its field's name, and its single call."""
        by_request: dict[Any, MethodDescriptor] = {m.input_type: m for m in self.methods()}
        for field in self.pool.FindMessageTypeByName("mortise.v1.Operation").fields:
            yield field.name, by_request[field.message_type]

    def options(self, method: MethodDescriptor) -> Any:
        """The method's CallOptions. Only this pool's MethodOptions knows the extension."""
        call: Any = self.pool.FindExtensionByName("mortise.v1.call")
        known: Any = message_factory.GetMessageClass(call.containing_type)
        options = known.FromString(method.GetOptions().SerializeToString())
        if not options.HasExtension(call):
            raise ValueError(f"rpc {method.name} needs `option (call)`: see options.proto")
        return options.Extensions[call]

    def docstring(self, method: MethodDescriptor) -> str:
        request = method.input_type
        about = [f"{method.containing_service.name}.{method.name}."]
        about += [self.comments[method.name], self.comments[request.name]]
        notes = {f.name: self.comments[f"{request.name}.{f.name}"] for f in request.fields}
        lines = [f"\n{name}: {note}" for name, note in notes.items() if note]
        return repr("\n".join([" ".join(filter(None, about)), "".join(lines)]).strip())

    def exports(self) -> str:
        lines = []
        for file in self.files:
            names = [message.name for message in file.message_type]
            names += [enum.name for enum in file.enum_type]
            names += [value.name for enum in file.enum_type for value in enum.value]
            module = Path(file.name).stem
            lines += [f"from .{module}_pb2 import {name} as {name}\n" for name in names]
        return "".join(lines)


def parameter(field: Any) -> str:
    name: str = field.name
    return f"{name}_" if keyword.iskeyword(name) or name in ("self", "timeout") else name


def argument(field: Any) -> str:
    """An expression for a field's value. It calls no function in the usual case, to save time."""
    name = parameter(field)
    match field.message_type.name if field.message_type else "":
        case "KeyRef":
            return f"{{'name': {name}}} if isinstance({name}, str) else {name}"
        case "FieldMask":
            return f"{{'paths': {name}}} if isinstance({name}, list) else {name}"
    if field.type != field.TYPE_BYTES or is_repeated(field):
        return name
    return f"{name} if {name} is None or type({name}) is bytes else as_bytes({name!r}, {name})"


def signature(method: MethodDescriptor, *, timeout: bool, omit: str = "") -> tuple[str, list[str]]:
    """A method's parameters, of which only the first may be positional, and the lines that make
    `_request` of them."""
    request = method.input_type
    fields = [field for field in request.fields if field.name != omit]
    declared = [f"{parameter(field)}: {field_type(field)} | None = None" for field in fields]
    positional, named = declared[:1], declared[1:] + ["timeout: float | None = None"] * timeout
    parameters = ", ".join(["self", *positional, *["*"] * bool(named), *named])
    lines = []
    for choice in request.oneofs:
        if len(names := [parameter(field) for field in choice.fields]) > 1:
            lines += [
                f"if {' + '.join(f'({name} is not None)' for name in names)} > 1:",
                f"    raise too_many({', '.join(f'{name}={name}' for name in names)})",
            ]
    values = [
        f"**{{{field.name!r}: {argument(field)}}}"
        if keyword.iskeyword(field.name)
        else f"{field.name}={argument(field)}"
        for field in fields
    ]
    return parameters, [*lines, f"_request = _new_{request.name}({', '.join(values)})"]


def constant(method: MethodDescriptor) -> str:
    return snake_case(method.name).upper()


def function(header: str, docstring: str, *body: str) -> str:
    return f"\n    {header}:\n" + "".join(f"        {line}\n" for line in (docstring, *body))


def client_methods(api: Api, method: MethodDescriptor, asynchronous: bool) -> Iterator[str]:
    name, about = snake_case(method.name), api.docstring(method)
    call = constant(method)
    request, response = method.input_type, f"v1.{method.output_type.name}"
    define, wait = ("async def", "await ") if asynchronous else ("def", "")

    if method.client_streaming or method.server_streaming:
        if not (method.client_streaming and method.server_streaming):
            raise NotImplementedError(f"{method.name} streams in one direction only")
        source, results = f"Iterable[v1.{request.name}]", f"Iterator[{response}]"
        if asynchronous:
            source, results = f"{source} | Async{source}", f"Async{results}"
        yield function(
            f"def {name}(self, requests: {source}, *, timeout: float | None = None) -> {results}",
            about,
            f"return self._stream({call}, requests, timeout)",
        )
        return

    parameters, built = signature(method, timeout=True)
    result = f"{wait}self._call({call}, _request, timeout)"
    may_refuse = {"valid", "verdict"} & set(method.output_type.fields_by_name)
    yield function(
        f"{define} {name}({parameters}) -> {response}",
        about,
        *built,
        f"return accepted({result})" if may_refuse else f"return {result}",
    )
    if name.startswith("list_") and "page_token" in request.fields_by_name:
        items: Any = next(filter(is_repeated, method.output_type.fields))
        parameters, built = signature(method, timeout=True, omit="page_token")
        item = qualified(items.message_type.full_name)
        yield function(
            f"{define} {name.replace('list_', 'list_all_')}({parameters}) -> list[{item}]",
            repr(f"What all the pages of {name} hold."),
            *built,
            f"found: list[{item}] = []",
            "while True:",
            f"    page = {result}",
            f"    found += page.{items.name}",
            "    if not page.next_page_token:",
            "        return found",
            "    _request.page_token = page.next_page_token",
        )


def batch_methods(api: Api) -> Iterator[str]:
    for name, method in api.operations():
        parameters, built = signature(method, timeout=False)
        yield function(
            f"def {name}({parameters}) -> Pending[v1.{method.output_type.name}]",
            api.docstring(method),
            *built,
            f"return self._add(v1.Operation({name}=_request))",
        )


def repeatable(api: Api, method: MethodDescriptor, request: str) -> str:
    """An expression: whether the request that `request` names may be sent again."""
    options = api.options(method)
    retries = api.pool.FindEnumTypeByName("mortise.v1.Retry").values_by_name
    if options.retry != retries["RETRY_SAFE"].number:
        return "False"
    if options.per_operation:
        rules = {name: repeatable(api, single, f"each.{name}") for name, single in api.operations()}
        tests = [
            f"(not each.HasField({n!r}) or {rule})" for n, rule in rules.items() if rule != "True"
        ]
        return f"all({' and '.join(tests) or True} for each in {request}.operations)"
    return f"not {request}.{options.retry_unless}" if options.retry_unless else "True"


def constants(api: Api) -> Iterator[str]:
    for method in api.methods():
        path = f"/{method.containing_service.full_name}/{method.name}"
        rule = repeatable(api, method, "request")
        if rule not in ("True", "False"):
            rule = f"lambda request: {rule}"
        declared = f"slow={api.options(method).slow}, repeatable={rule}"
        yield f"\n{constant(method)} = Method({path!r}, v1.{method.output_type.name}, {declared})\n"
        # Untyped, since protoc's stubs name fewer kinds of argument than a constructor takes.
        yield f"_new_{method.input_type.name}: Any = v1.{method.input_type.name}\n"


def compile_protos() -> Api:
    shutil.rmtree(PACKAGE / "v1", ignore_errors=True)
    with tempfile.TemporaryDirectory() as folder:
        descriptors = Path(folder, "api")
        arguments = ["protoc", f"-I{PROTOS}", f"-I{resources.files('grpc_tools') / '_proto'}"]
        arguments += [f"--python_out={PACKAGE.parent}", f"--pyi_out={PACKAGE.parent}"]
        arguments += [f"-o{descriptors}", "--include_imports", "--include_source_info"]
        if protoc.main(arguments + sorted(map(str, PROTOS.glob("mortise/v1/*.proto")))) != 0:
            raise RuntimeError(f"protoc failed on the files in {PROTOS}")
        return Api(descriptor_pb2.FileDescriptorSet.FromString(descriptors.read_bytes()))


def generate() -> None:
    api = compile_protos()
    text = [BANNER, IMPORTS, *constants(api)]
    for kind in ("", "Async"):
        text.append(f"\n\nclass {kind}Calls({kind}Sender):")
        for method in api.methods():
            text += client_methods(api, method, asynchronous=bool(kind))
    text += ["\n\nclass BatchCalls(BatchSender):", *batch_methods(api)]
    (PACKAGE / "_calls.py").write_text("".join(text), "utf-8")
    (PACKAGE / "v1/__init__.py").write_text(BANNER + api.exports(), "utf-8")


class GenerateHook(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if self.target_name == "wheel":
            generate()
            messages = (PACKAGE / "v1/keys_pb2.py").read_text("utf-8")
            runtime = re.findall(r"Protobuf Python Version: ([\d.]+)", messages)[0]
            build_data["dependencies"].append(f"protobuf>={runtime}")


if __name__ == "__main__":
    generate()
