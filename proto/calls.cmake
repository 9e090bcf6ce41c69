# Writes mortise/v1/calls.h from the options of each rpc, and fails if an rpc's are incomplete.
# It needs only protoc and CMake, which also run in a cross build.
#
# usage: cmake -DPROTOC=protoc -DROOT=proto -DOUTPUT=calls.h -P calls.cmake
cmake_minimum_required(VERSION 3.25)

# protoc prints descriptors with one field on a line, indented by its depth. The patterns below
# rely on that, and so not on how the .proto files are laid out.
cmake_path(ABSOLUTE_PATH ROOT)
file(GLOB protos ${ROOT}/mortise/v1/*.proto)
execute_process(
  COMMAND ${PROTOC} -I ${ROOT} -o /dev/stdout ${protos}
  COMMAND ${PROTOC} -I ${ROOT} --decode=google.protobuf.FileDescriptorSet mortise/v1/options.proto
  OUTPUT_VARIABLE api COMMAND_ERROR_IS_FATAL ANY)

# Sets the variable `field` to the list of that field's values in `text`.
function(read_field text field)
  string(REGEX MATCHALL " ${field}: [^\n]*" values "${text}")
  list(TRANSFORM values REPLACE "^ ${field}: |\"|\\.mortise\\.v1\\." "")
  set(${field} "${values}" PARENT_SCOPE)
endfunction()

function(refuse problem)
  message(FATAL_ERROR "rpc ${name} ${problem}: see CallOptions in mortise/v1/options.proto")
endfunction()

# A C++ condition for each kind of operation: that it is absent, or safe to repeat.
string(REGEX MATCH "\n    name: \"Operation\"\n(    [^\n]*\n)*" operation "${api}")
read_field("${operation}" name)
read_field("${operation}" type_name)
list(SUBLIST name 1 -1 members)
foreach(member type IN ZIP_LISTS members type_name)
  if(type)
    string(APPEND operation_is_safe " &&\n          (!each.has_${member}() || "
           "Declared<${type}>::MayRetry(each.${member}()))")
  endif()
endforeach()

# Appends one rpc of `service` to `rows`, or to `batch_rows`, which must come after the others.
function(add_row service method)
  foreach(field name input_type output_type right one_of filter anyone per_operation also key audit
                retry retry_unless slow)
    read_field("${method}" ${field})
  endforeach()
  if(NOT method MATCHES "\\[mortise.v1.call\\]")
    refuse("needs `option (call)`")
  endif()
  list(JOIN one_of "," choice)
  set(access ${right} ${choice} ${filter} ${anyone} ${per_operation})
  list(REMOVE_ITEM access false)
  list(LENGTH access count)
  if(NOT count EQUAL 1)
    refuse("must set exactly one of `right`, `one_of`, `filter`, `anyone` and `per_operation`")
  endif()
  foreach(field audit retry)
    if(NOT ${field} OR ${field} MATCHES "UNSPECIFIED")
      refuse("must set `${field}`")
    endif()
  endforeach()

  set(rights ${right} ${one_of} ${filter} ${also})
  list(LENGTH rights count)
  list(TRANSFORM rights REPLACE ".+" "\"\\0\"")
  list(JOIN rights ", " rights)
  set(key_of "std::string_view()")
  if(key)
    string(REPLACE "." "()." key_of "${key}()")
    string(PREPEND key_of request.)
  endif()
  string(COMPARE NOTEQUAL "${right}" "" has_right)
  string(COMPARE NOTEQUAL "${key}" "" has_key)
  string(COMPARE EQUAL "${retry}" RETRY_SAFE safe)
  string(COMPARE EQUAL "${slow}" true slow)
  set(may_retry "bool safe = kRetrySafe;")
  set(table rows)
  if(retry_unless)
    string(APPEND may_retry "\n    safe = safe && request.${retry_unless}().empty();")
  endif()
  if(per_operation)
    string(APPEND may_retry "\n    for (const auto& each : request.operations()) {"
           "\n      safe = safe${operation_is_safe};\n    }")
    set(table batch_rows)
  endif()
  string(APPEND ${table} "
class ${input_type};
class ${output_type};
template <>
struct Declared<${input_type}> {
  using Response = ${output_type};
  static constexpr const char* kPath = \"/mortise.v1.${service}/${name}\";
  static constexpr std::array<std::string_view, ${count}> kRights = {${rights}};
  static constexpr bool kHasRight = ${has_right}, kHasKey = ${has_key};
  static constexpr bool kRetrySafe = ${safe}, kSlow = ${slow};
  template <class Request>
  static std::string_view KeyOf([[maybe_unused]] const Request& request) {
    return ${key_of};
  }
  template <class Request>
  static bool MayRetry([[maybe_unused]] const Request& request) {
    ${may_retry}
    return safe;
  }
};
")
  return(PROPAGATE ${table})
endfunction()

string(REGEX MATCHALL "\n  service {\n    name: [^\n]*|\n    method {(\n      [^\n]*)*" parts "${api}")
foreach(part IN LISTS parts)
  if(part MATCHES "^\n  service {\n    name: \"(.*)\"")
    set(service ${CMAKE_MATCH_1})
  else()
    add_row(${service} "${part}")
  endif()
endforeach()

file(CONFIGURE OUTPUT ${OUTPUT} @ONLY CONTENT [[
// Written by proto/calls.cmake. Do not edit.
#pragma once

#include <array>
#include <string_view>

namespace mortise::v1 {

// The options of the call that takes this request. Only the two functions need its .pb.h.
//   kRights    Every right that the options name, starting with `right` or `one_of`.
//   kHasRight  The option `right` is set, so the first of kRights is always needed.
template <class Request>
struct Declared;
@rows@@batch_rows@
}  // namespace mortise::v1
]])
