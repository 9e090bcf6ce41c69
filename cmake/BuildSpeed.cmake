# Outside the core, most of a file's build time goes into the headers of protobuf, Abseil and
# googletest. The release preset reads them once for several files (CMAKE_UNITY_BUILD); the dev
# preset precompiles them, and leaves the code that uses them unoptimised.

option(MORTISE_QUICK_REBUILDS "Precompile headers, and optimise only the core" OFF)
if(MORTISE_QUICK_REBUILDS)
  # One precompiled header then serves libraries and programs alike.
  set(CMAKE_CXX_COMPILE_OPTIONS_PIE ${CMAKE_CXX_COMPILE_OPTIONS_PIC})
endif()

function(mortise_add_precompiled_headers name)
  file(CONFIGURE OUTPUT ${name}.cc CONTENT "")
  add_library(${name} OBJECT EXCLUDE_FROM_ALL ${CMAKE_CURRENT_BINARY_DIR}/${name}.cc)
  target_compile_options(${name} PRIVATE -O0)
  list(TRANSFORM ARGN REPLACE "(.+)" "<\\1>")
  target_precompile_headers(${name} PRIVATE ${ARGN})
endfunction()

function(mortise_use_precompiled_headers folder headers)
  get_directory_property(targets DIRECTORY ${folder} BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    get_target_property(type ${target} TYPE)
    if(NOT type MATCHES "UTILITY|INTERFACE")
      target_compile_options(${target} PRIVATE -O0 -Wno-error=invalid-pch)
      target_precompile_headers(${target} REUSE_FROM ${headers})
    endif()
  endforeach()
  get_directory_property(children DIRECTORY ${folder} SUBDIRECTORIES)
  foreach(child IN LISTS children)
    mortise_use_precompiled_headers(${child} ${headers})
  endforeach()
endfunction()

# To be called once every target exists.
function(mortise_speed_up_rebuilds)
  set(common algorithm atomic chrono condition_variable deque filesystem functional map memory mutex
    optional set string thread unordered_map vector absl/functional/function_ref.h
    absl/status/statusor.h absl/strings/str_cat.h absl/time/time.h
    google/protobuf/generated_message_reflection.h google/protobuf/map_field_inl.h
    google/protobuf/timestamp.pb.h)
  # gRPC's RE2 adds -pthread, which glibc does not need, and with it GCC ignores the header.
  if(TARGET re2::re2)
    set_property(TARGET re2::re2 PROPERTY INTERFACE_COMPILE_OPTIONS "")
  endif()
  mortise_add_precompiled_headers(service_headers ${common})
  foreach(folder proto keystore server client bench/load)
    mortise_use_precompiled_headers(${folder} service_headers)
  endforeach()
  if(MORTISE_TESTS)
    mortise_add_precompiled_headers(test_headers ${common} gmock/gmock.h)
    target_compile_definitions(test_headers PRIVATE GTEST_HAS_PTHREAD=1)
    target_compile_definitions(mortise_fuzz_targets PRIVATE GTEST_HAS_PTHREAD=1)
    mortise_use_precompiled_headers(tests test_headers)
  endif()
endfunction()
