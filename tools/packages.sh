# shellcheck shell=bash disable=SC2034
# The Debian 12 packages that each job needs, for the other scripts to source.

compilers=(g++ cmake ninja-build pkg-config protobuf-compiler protobuf-compiler-grpc)
daemon_libraries=(
  libgrpc++-dev libprotobuf-dev libabsl-dev libssl-dev libspdlog-dev prometheus-cpp-dev
  libcurl4-openssl-dev zlib1g-dev libcli11-dev libtomlplusplus-dev nlohmann-json3-dev
  libsystemd-dev libsqlite3-dev libargon2-dev libtss2-dev libnghttp2-dev libp11-kit-dev
  libpq-dev libbotan-2-dev libevent-dev libcpp-httplib-dev
)
core_test_libraries=(
  libgtest-dev libgmock-dev libbenchmark-dev libssl-dev libsodium-dev libgmp-dev nlohmann-json3-dev
)
test_programs=(
  python3-pytest python3-pytest-xdist python3-grpcio python3-protobuf python3-cryptography
  openssl faketime swtpm opensc gnutls-bin libengine-pkcs11-openssl openssh-client softhsm2
  default-jre-headless
  nginx mosquitto mosquitto-clients python3-pykcs11 python3-jwt postgresql prometheus python3-yaml
  valgrind systemd man-db procps strongswan-pki libstrongswan-standard-plugins
)
# For the Python, Go and browser clients. Go and npm are added only if the machine has none.
sdk_programs=(
  git python3-venv clang-19 lld-19 libc++-19-dev-wasm32 chromium chromium-driver python3-selenium
  fonts-dejavu-core
)
recipe_programs=(
  python3-pytest python3-grpcio python3-protobuf python3-cryptography python3-venv iproute2 openssl
  libengine-pkcs11-openssl rauc squashfs-tools swupdate cpio docker-registry jq curl mosquitto
  python3-paho-mqtt openssh-server openssh-client systemd cryptsetup-bin gnutls-bin
  debian-archive-keyring
)
# What the tests that tools/test-systems runs need, under names that Debian 13 and Ubuntu share.
system_test_programs=(
  python3-pytest python3-pytest-xdist python3-grpcio python3-protobuf python3-cryptography
  python3-pykcs11 python3-yaml openssl faketime swtpm opensc gnutls-bin openssh-client valgrind procps
  python3-jwt postgresql
)
cross_programs=(g++-aarch64-linux-gnu g++-arm-linux-gnueabihf qemu-user mmdebstrap)
model_programs=(g++ openssl)
bench_peers=(softhsm2 openssl libengine-pkcs11-openssl nginx)
package_programs=(python3 binutils)
speed_libraries=(libsodium-dev)
gateway_programs=(python3-pytest mmdebstrap debian-archive-keyring)
fuzz_programs=(clang-19 libclang-rt-19-dev llvm-19)
lint_programs=(clang-format-19 clang-tidy-22 shellcheck python3-venv)

sysroots=${MORTISE_SYSROOTS:-$HOME/.cache/mortise/sysroots}
systems=$HOME/.cache/mortise/systems
checkers=$HOME/.cache/mortise/checkers
# Apache Milagro's own M-Pin client, which logs in to the daemon in a test.
milagro=$HOME/.cache/mortise/milagro
milagro_version=3.3.0
# It plays the device in the test of the LoRaWAN how-to.
lora_packet=$HOME/.cache/mortise/lora-packet
lora_packet_version=0.9.3
newer_openssl=$HOME/.cache/mortise/pq
# What the recipes need and Debian 12 lacks. pkcs11-provider comes from Debian 13.
recipe_tools=$HOME/.cache/mortise/recipes
recipe_imgtool=imgtool==2.5.0
recipe_cosign=cosign=3.0
recipe_go_programs=(
  github.com/smallstep/certificates/cmd/step-ca@v0.28.4 github.com/smallstep/cli/cmd/step@v0.28.7
)
python_checkers=("ruff==0.17.8" "mypy==2.5.0")
# Versions that Debian 12's Go builds. With micromamba, conda-forge's are used instead.
go_checkers=(github.com/bufbuild/buf/cmd/buf@v1.28.1 github.com/fullstorydev/grpcurl/cmd/grpcurl@v1.8.9)
# Python's and TypeScript's tools for the clients. Libraries are left at their current releases.
sdk_tools=$HOME/.cache/mortise/sdk
sdk_python=(
  "cryptography>=48" grpcio grpcio-tools hatchling pyjwt pytest types-grpcio types-protobuf
)
sdk_typescript=typescript@5.9.3

# A compiler needs about 1 GiB here, and a gateway may have more cores than that allows.
build_jobs() {
  awk -v cores="$(nproc)" '/^MemTotal/ { n = int($2 / 900000)
                                         print (n < 1 ? 1 : n < cores ? n : cores) }' /proc/meminfo
}
