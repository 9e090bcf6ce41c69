#include "server/transport/grpc/transport.h"

#include <google/protobuf/stubs/logging.h>
#include <grpc/grpc_security.h>
#include <grpcpp/alarm.h>
#include <grpcpp/ext/proto_server_reflection_plugin.h>
#include <grpcpp/resource_quota.h>
#include <grpcpp/security/server_credentials.h>
#include <grpcpp/server_builder.h>
#include <grpcpp/server_posix.h>

#include <optional>
#include <thread>

#include "absl/synchronization/mutex.h"
#include "keystore/base/limits.h"
#include "server/base/log.h"
#include "server/transport/admission.h"
#include "server/transport/grpc/exchange.h"
#include "server/transport/grpc/health.h"
#include "server/transport/grpc/readers.h"

namespace mortise::server {
namespace {

// Mutual TLS with the material now published, which gRPC asks for at each handshake. Its own file
// watcher would break on a half-written file, and lag behind a reload.
class ReloadableTls final : public grpc::ServerCredentials {
 public:
  explicit ReloadableTls(const Published<TlsMaterial>& material) : material_(material) {}

  void SetAuthMetadataProcessor(const std::shared_ptr<grpc::AuthMetadataProcessor>&) override {}

 private:
  int AddPortToServer(const std::string& address, grpc_server* server) override {
    grpc_server_credentials* credentials = grpc_ssl_server_credentials_create_with_options(
        grpc_ssl_server_credentials_create_options_using_config_fetcher(
            GRPC_SSL_REQUEST_AND_REQUIRE_CLIENT_CERTIFICATE_AND_VERIFY, Fetch, this));
    const int port = grpc_server_add_http2_port(server, address.c_str(), credentials);
    grpc_server_credentials_release(credentials);
    return port;
  }

  static grpc_ssl_certificate_config_reload_status Fetch(
      void* context, grpc_ssl_server_certificate_config** config) {
    auto& self = *static_cast<ReloadableTls*>(context);
    const std::uint64_t edition = self.material_.edition();
    if (self.given_edition_.exchange(edition) == edition) {
      return GRPC_SSL_CERTIFICATE_CONFIG_RELOAD_UNCHANGED;
    }
    const std::shared_ptr<const TlsMaterial> tls = self.material_.Get();
    const grpc_ssl_pem_key_cert_pair pair{tls->private_key_pem().c_str(), tls->chain_pem().c_str()};
    *config = grpc_ssl_server_certificate_config_create(tls->client_ca_pem().c_str(), &pair, 1);
    return GRPC_SSL_CERTIFICATE_CONFIG_RELOAD_NEW;
  }

  const Published<TlsMaterial>& material_;
  std::atomic<std::uint64_t> given_edition_ = 0;
};

void RouteLibraryLogs() {
  gpr_set_log_function([](gpr_log_func_args* entry) {
    const std::string line = Concat("gRPC: ", entry->message);
    entry->severity == GPR_LOG_SEVERITY_ERROR ? WarnSparingly(line)
                                              : WriteLog(LogLevel::kDebug, line);
  });
  google::protobuf::SetLogHandler(
      [](google::protobuf::LogLevel level, const char*, int, const std::string& message) {
        Log(level == google::protobuf::LOGLEVEL_FATAL ? LogLevel::kError : LogLevel::kDebug,
            "protobuf: ", message);
      });
}

void SetLimits(const GrpcTransport::Options& options, grpc::ServerBuilder& builder) {
  constexpr int kReflectionThreads = 16;  // Each open reflection stream holds one.
  builder.SetResourceQuota(grpc::ResourceQuota("mortised")
                               .Resize(options.buffer_bytes)
                               .SetMaxThreads(kReflectionThreads));
  builder.SetMaxReceiveMessageSize(keystore::kMaxMessageSize);
  builder.AddChannelArgument(GRPC_ARG_MAX_CONCURRENT_STREAMS,
                             static_cast<int>(options.calls_per_connection));
  builder.AddChannelArgument(GRPC_ARG_SERVER_HANDSHAKE_TIMEOUT_MS, 10'000);
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_PERMIT_WITHOUT_CALLS, 1);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MIN_RECV_PING_INTERVAL_WITHOUT_DATA_MS, 5'000);
  builder.AddChannelArgument(GRPC_ARG_ENABLE_CHANNELZ, 0);
  // gRPC inflates a message whole before it checks its size.
  builder.SetCompressionAlgorithmSupportStatus(GRPC_COMPRESS_DEFLATE, false);
  builder.SetCompressionAlgorithmSupportStatus(GRPC_COMPRESS_GZIP, false);
}

// A message to ourselves, through the queue that requests take.
class Pulse final : private Event {
 public:
  bool Take(grpc::CompletionQueue& queue) {
    if (!arrived_.exchange(false)) return false;
    alarm_.Set(&queue, gpr_now(GPR_CLOCK_MONOTONIC), static_cast<Event*>(this));
    return true;
  }

 private:
  void Complete(bool /*ok*/) override { arrived_ = true; }

  grpc::Alarm alarm_;
  std::atomic<bool> arrived_ = true;
};

class RunningTransport final : public GrpcTransport {
 public:
  RunningTransport(Dispatcher& dispatcher, const Admission& admission)
      : api_(dispatcher, admission, completions_) {}

  // `tls` is null if there is no TCP listener.
  absl::Status Build(const Published<TlsMaterial>* tls, const Options& options) {
    // Debian builds Abseil with this check on, which takes a global lock for each mutex of gRPC's.
    absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);
    grpc::reflection::InitProtoReflectionServerBuilderPlugin();

    grpc::ServerBuilder builder;
    SetLimits(options, builder);
    for (auto& [name, service] : api_.by_name()) builder.RegisterService(&service);
    builder.RegisterService(&health_.service());
    completions_.queue = builder.AddCompletionQueue();
    if (tls != nullptr) {
      credentials_ = std::make_shared<ReloadableTls>(*tls);
      tls_acceptor_ = builder.experimental().AddExternalConnectionAcceptor(
          grpc::ServerBuilder::experimental_type::ExternalConnectionType::FROM_FD, credentials_);
    }
    server_ = builder.BuildAndStart();
    if (!server_) return Error(reason::kSystemError, "gRPC failed to start: see the lines above");

    health_.AwaitCalls();
    api_.AwaitCalls();
    readers_.emplace(*completions_.queue, options.threads);
    return absl::OkStatus();
  }

  // gRPC's own graceful shutdown would wait for idle streams and for silent clients, so the daemon
  // drains the dispatcher first, and this waits for no client.
  ~RunningTransport() override {
    if (server_) server_->Shutdown(std::chrono::system_clock::now());
    // gRPC has cancelled the calls, but those that the dispatcher has queued are yet to be
    // answered, and their answers pass through the completion queue.
    while (completions_.users > 0) std::this_thread::sleep_for(std::chrono::milliseconds(2));
    if (!readers_)
      readers_.emplace(*completions_.queue, 1);  // Even an unused queue must be drained.
    readers_.reset();
  }

  void ServeLocal(Descriptor connection) override {
    grpc::AddInsecureChannelFromFd(server_.get(), connection.Release());
  }

  void ServeRemote(Descriptor connection) override {
    grpc::experimental::ExternalConnectionAcceptor::NewConnectionParameters parameters;
    parameters.fd = connection.Release();
    tls_acceptor_->HandleNewConnection(&parameters);
  }

  bool TakePulse() override { return pulse_.Take(*completions_.queue); }
  void SetSealed(bool sealed) override { health_.SetSealed(sealed); }
  void SetStale(bool stale) override { health_.SetStale(stale); }
  void SetStopping() override { health_.SetStopping(); }

 private:
  Completions completions_;
  ApiServices api_;
  Health health_{api_.by_name(), completions_};
  Pulse pulse_;
  std::shared_ptr<grpc::ServerCredentials> credentials_;
  std::unique_ptr<grpc::experimental::ExternalConnectionAcceptor> tls_acceptor_;
  std::unique_ptr<grpc::Server> server_;
  std::optional<Readers> readers_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<GrpcTransport>> GrpcTransport::Start(Dispatcher& dispatcher,
                                                                    const Admission& admission,
                                                                    const Options& options) {
  RouteLibraryLogs();
  auto transport = std::make_unique<RunningTransport>(dispatcher, admission);
  RETURN_IF_ERROR(transport->Build(admission.tls(), options));
  return transport;
}

}  // namespace mortise::server
