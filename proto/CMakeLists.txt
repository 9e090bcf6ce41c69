# The public API as two libraries: the messages, which the key store shares, and the gRPC stubs.

# Both run on the build machine, also in a cross build.
find_program(PROTOC protoc REQUIRED)
find_program(GRPC_CPP_PLUGIN grpc_cpp_plugin REQUIRED)

# Compiles .proto files under `root` to C++, and lists the sources in `messages` and `stubs`.
function(mortise_compile_protos root messages stubs)
  set(out ${PROJECT_BINARY_DIR}/generated)
  file(MAKE_DIRECTORY ${out})
  foreach(proto IN LISTS ARGN)
    file(RELATIVE_PATH stem ${root} ${proto})
    string(REGEX REPLACE "\\.proto$" "" stem ${out}/${stem})
    add_custom_command(
      OUTPUT ${stem}.pb.cc ${stem}.pb.h ${stem}.grpc.pb.cc ${stem}.grpc.pb.h
      COMMAND ${PROTOC} -I ${root} -I ${PROJECT_SOURCE_DIR}/proto --cpp_out=${out}
              --grpc_out=${out} --plugin=protoc-gen-grpc=${GRPC_CPP_PLUGIN} ${proto}
      DEPENDS ${proto})
    list(APPEND ${messages} ${stem}.pb.cc)
    list(APPEND ${stubs} ${stem}.grpc.pb.cc)
  endforeach()
  # Every generated file has static arrays of the same names.
  set_source_files_properties(${${messages}} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  return(PROPAGATE ${messages} ${stubs})
endfunction()

file(GLOB protos CONFIGURE_DEPENDS mortise/v1/*.proto)
mortise_compile_protos(${CMAKE_CURRENT_SOURCE_DIR} message_sources stub_sources ${protos})

# The table of calls. It needs no protobuf, so the PKCS#11 module can read it too.
set(calls ${PROJECT_BINARY_DIR}/generated/mortise/v1/calls.h)
add_custom_command(OUTPUT ${calls} DEPENDS calls.cmake ${protos}
  COMMAND ${CMAKE_COMMAND} -DPROTOC=${PROTOC} -DROOT=${CMAKE_CURRENT_SOURCE_DIR} -DOUTPUT=${calls}
          -P ${CMAKE_CURRENT_SOURCE_DIR}/calls.cmake)
add_custom_target(mortise_calls DEPENDS ${calls})

add_library(mortise_proto STATIC ${message_sources})
add_dependencies(mortise_proto mortise_calls)
target_include_directories(mortise_proto SYSTEM PUBLIC
  $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/generated>)
target_link_libraries(mortise_proto PUBLIC protobuf::libprotobuf)
target_compile_options(mortise_proto PRIVATE -w)
# The other messages are never hot, and build faster for size.
list(FILTER message_sources EXCLUDE REGEX "/(crypto|keys)\\.pb")
if(NOT MORTISE_QUICK_REBUILDS)
  set_source_files_properties(${message_sources} PROPERTIES COMPILE_OPTIONS -Os)
endif()

# Only a test's stand-in for the daemon needs stubs, and only these.
list(FILTER stub_sources INCLUDE REGEX "/crypto\\.grpc")
add_library(mortise_grpc STATIC EXCLUDE_FROM_ALL ${stub_sources})
target_link_libraries(mortise_grpc PUBLIC mortise_proto gRPC::grpc++)
target_compile_options(mortise_grpc PRIVATE -w -O0)
