mortise_add_test(client mortise_command mortise_grpc mortise_keyfile)

# The program in the library's manual, which tests/e2e/follow_the_manual/test_manual.py runs against the daemon.
set(manual ${PROJECT_SOURCE_DIR}/docs/client-library.md)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${manual})
file(READ ${manual} text)
string(REGEX MATCH "```cpp\n([^`]*)```" example "${text}")
file(CONFIGURE OUTPUT manual_example.cc CONTENT "${CMAKE_MATCH_1}" @ONLY)
add_executable(client_example ${CMAKE_CURRENT_BINARY_DIR}/manual_example.cc)
target_link_libraries(client_example PRIVATE Mortise::client)

# A client that stays, which tests/e2e/write_programs/test_client_connections.py runs.
add_executable(long_lived_signer ../programs/long_lived/signer.cc)
target_link_libraries(long_lived_signer PRIVATE Mortise::client)

# A program that loads the PKCS#11 module, which tests/e2e/use_pkcs11/test_pkcs11_life.py runs.
add_executable(pkcs11_host ../programs/pkcs11_host.cc)
target_include_directories(pkcs11_host PRIVATE ${PROJECT_SOURCE_DIR})
target_include_directories(pkcs11_host SYSTEM PRIVATE ${P11_KIT_INCLUDE_DIR})
target_link_libraries(pkcs11_host PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
set_target_properties(pkcs11_host PROPERTIES DISABLE_PRECOMPILE_HEADERS ON)

if(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
  add_executable(pkcs11_timing_test
    ../programs/pkcs11_timing_test.cc ${PROJECT_SOURCE_DIR}/client/pkcs11/refusal.cc)
  target_include_directories(pkcs11_timing_test SYSTEM PRIVATE ${P11_KIT_INCLUDE_DIR})
  target_link_libraries(pkcs11_timing_test PRIVATE mortise_test_support)
  add_test(NAME pkcs11_timing_test COMMAND pkcs11_timing_test --gtest_brief=1)
endif()
