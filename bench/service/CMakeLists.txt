add_executable(mortise-bench-service main.cc)
target_link_libraries(mortise-bench-service PRIVATE
  Mortise::client mortise_keystore gRPC::grpc++ OpenSSL::Crypto)
