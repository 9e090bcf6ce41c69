# mortised is daemon/ on two libraries, which the tests link too: the gRPC transport, and the folders
# below it. Those are listed bottom up.

find_package(nlohmann_json CONFIG REQUIRED)
find_package(spdlog CONFIG REQUIRED)
pkg_check_modules(server_libraries REQUIRED IMPORTED_TARGET
  libsystemd prometheus-cpp-pull)

file(GLOB sources CONFIGURE_DEPENDS
  base/*.cc metrics/*.cc access/*.cc audit/*.cc config/*.cc dispatch/*.cc services/*.cc
  transport/*.cc)
add_library(mortise_server STATIC ${sources})
target_compile_definitions(mortise_server PUBLIC MORTISE_VERSION="${PROJECT_VERSION}")
target_link_libraries(mortise_server
  PUBLIC mortise_keystore mortise_toml absl::inlined_vector PkgConfig::server_libraries
  PRIVATE CLI11::CLI11 mortise_pem OpenSSL::SSL spdlog::spdlog nlohmann_json::nlohmann_json)

file(GLOB transport_sources CONFIGURE_DEPENDS transport/grpc/*.cc)
mortise_compile_protos(${PROJECT_SOURCE_DIR} health_messages health_stubs
  ${CMAKE_CURRENT_SOURCE_DIR}/transport/grpc/health.proto)
set_source_files_properties(${health_messages} PROPERTIES COMPILE_OPTIONS -w)
add_library(mortise_grpc_transport STATIC ${transport_sources} ${health_messages})
target_link_libraries(mortise_grpc_transport
  PUBLIC mortise_server gRPC::grpc++ gRPC::grpc++_reflection)

file(GLOB daemon_sources CONFIGURE_DEPENDS daemon/*.cc)
add_executable(mortised ${daemon_sources})
target_link_libraries(mortised PRIVATE mortise_file_rule mortise_grpc_transport)

install(TARGETS mortised)
