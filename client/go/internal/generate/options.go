package main

import (
	"encoding/json"
	"fmt"
	"log"
	"strings"

	"google.golang.org/protobuf/compiler/protogen"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/types/dynamicpb"
)

// callOptions is mortise.v1.CallOptions. The generator cannot import the messages that it writes.
type callOptions struct {
	Right, Filter, Key, Audit, Retry, RetryUnless string
	OneOf, Also                                   []string
	Anyone, PerOperation, Slow, WorksSealed       bool
}

func optionsOf(plugin *protogen.Plugin, method *protogen.Method) (options callOptions) {
	declared := plugin.FilesByPath["mortise/v1/options.proto"].Desc.Extensions().ByName("call")
	extension, types := dynamicpb.NewExtensionType(declared), new(protoregistry.Types)
	succeed(types.RegisterExtension(extension))
	all := dynamicpb.NewMessage(declared.ContainingMessage())
	succeed(proto.UnmarshalOptions{Resolver: types}.Unmarshal(must(proto.Marshal(method.Desc.Options())), all))
	if !all.Has(extension.TypeDescriptor()) {
		log.Fatalf("rpc %s needs `option (call)`: see CallOptions in mortise/v1/options.proto", method.GoName)
	}
	call := all.Get(extension.TypeDescriptor()).Message().Interface()
	succeed(json.Unmarshal(must(protojson.Marshal(call)), &options))
	return options
}

// needs says in Markdown which rights a call needs.
func (o callOptions) needs() string {
	quoted := func(rights []string, separator string) string {
		return "`" + strings.Join(rights, "`"+separator+"`") + "`"
	}
	text := "none"
	switch {
	case o.Right != "":
		text = "`" + o.Right + "`"
	case o.OneOf != nil:
		text = quoted(o.OneOf, " or ")
	case o.Filter != "":
		text = "`" + o.Filter + "`, for each key shown"
	case o.PerOperation:
		text = "each operation's"
	}
	if o.Also != nil {
		text += " (" + quoted(o.Also, ", ") + ")"
	}
	return text
}

// row is the call's line in the manual's table.
func (o callOptions) row(name string) string {
	retry := "safe"
	switch {
	case o.Retry != "RETRY_SAFE":
		retry = "never"
	case o.RetryUnless != "":
		retry = "without `" + o.RetryUnless + "`"
	case o.PerOperation:
		retry = "as its operations"
	}
	var key string
	if o.Key != "" {
		key = "`" + o.Key + "`"
	}
	var notes []string
	if o.Slow {
		notes = append(notes, "slow")
	}
	if o.WorksSealed {
		notes = append(notes, "works sealed")
	}
	audit := strings.ToLower(strings.TrimPrefix(o.Audit, "AUDIT_KIND_"))
	return fmt.Sprintf("| `%s` | %s | %s | %s | %s | %s |\n", name, o.needs(), key, audit, retry, strings.Join(notes, ", "))
}

// repeatable is a Go expression: whether the request that `request` names may be sent again.
func (o callOptions) repeatable(message *protogen.Message, request string) string {
	switch {
	case o.Retry != "RETRY_SAFE":
		return "false"
	case o.PerOperation:
		return "allRepeatable(" + request + ".GetOperations())"
	}
	for _, field := range message.Fields {
		if string(field.Desc.Name()) == o.RetryUnless {
			return request + ".Get" + field.GoName + `() == ""`
		}
	}
	return "true"
}
