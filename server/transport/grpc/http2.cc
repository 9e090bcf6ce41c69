#include "server/transport/grpc/http2.h"

#include <malloc.h>
#include <nghttp2/nghttp2.h>

#include <algorithm>
#include <cstdlib>
#include <initializer_list>
#include <new>
#include <set>
#include <unordered_map>
#include <utility>

#include "core/ct/secret.h"
#include "server/base/reasons.h"
#include "server/transport/connection.h"
#include "server/transport/grpc/stream.h"

namespace mortise::server {
namespace {

// What nghttp2 allocates for a session with no stream, and the most that an honest client adds for
// the session and for each stream.
constexpr std::size_t kNewSessionBytes = 28 << 10;
constexpr std::size_t kUsualSessionBytes = 48 << 10;
constexpr std::size_t kUsualStreamBytes = 1 << 10;
// nghttp2 only announces this. Compression lets a few bytes stand for megabytes of headers.
constexpr std::uint32_t kMaxHeaderBytes = 16 << 10;
// How much output is gathered for one write.
constexpr std::size_t kWriteSize = 64 << 10;

nghttp2_nv HeaderField(std::string_view name, std::string_view value) {
  const auto bytes = [](std::string_view text) {
    return const_cast<core::Byte*>(core::AsBytes(text).data());
  };
  return {bytes(name), bytes(value), name.size(), value.size(), NGHTTP2_NV_FLAG_NONE};
}

// An allocator for nghttp2 that adds up what a session holds.
nghttp2_mem CountingAllocator(std::size_t& held) {
  static constexpr auto kCount = [](void* block, void* total) {
    *static_cast<std::size_t*>(total) += malloc_usable_size(block);
    return block;
  };
  static constexpr auto kUncount = [](void* block, void* total) {
    *static_cast<std::size_t*>(total) -= malloc_usable_size(block);
    return block;
  };
  return {&held, [](std::size_t size, void* total) { return kCount(std::malloc(size), total); },
          [](void* block, void* total) { std::free(kUncount(block, total)); },
          [](std::size_t count, std::size_t size, void* total) {
            return kCount(std::calloc(count, size), total);
          },
          [](void* block, std::size_t size, void* total) {
            return kCount(std::realloc(kUncount(block, total), size), total);
          }};
}

class GrpcProtocol final : public Protocol {
 public:
  explicit GrpcProtocol(Connection& connection) : connection_(connection) {
    connection.RequireRoom(kNewSessionBytes);
    nghttp2_mem allocator = CountingAllocator(session_bytes_);
    if (nghttp2_session_server_new3(&session_, Callbacks(), this, Options(), &allocator) != 0) {
      throw std::bad_alloc();
    }
    const nghttp2_settings_entry settings[] = {
        {NGHTTP2_SETTINGS_MAX_CONCURRENT_STREAMS,
         static_cast<std::uint32_t>(connection.site().calls_per_connection)},
        {NGHTTP2_SETTINGS_MAX_HEADER_LIST_SIZE, kMaxHeaderBytes},
        {NGHTTP2_SETTINGS_NO_RFC7540_PRIORITIES, 1}};
    nghttp2_submit_settings(session_, 0, settings, std::size(settings));
    // Only the streams' windows hold a client back.
    nghttp2_session_set_local_window_size(session_, 0, 0, 1 << 30);
  }

  ~GrpcProtocol() override {
    for (auto& [id, stream] : streams_) stream.exchange().Cancel();
    nghttp2_session_del(session_);
  }

  bool Receive(Dispatcher::Turn& turn, core::MutableBytes bytes) override {
    turn_ = &turn;
    for (const std::int32_t id : std::exchange(resumable_, {})) {
      if (GrpcStream* stream = Find(id)) {
        stream->Resume(turn);
        GiveCredit(id, *stream);
      }
    }
    return nghttp2_session_mem_recv(session_, bytes.data(), bytes.size()) >= 0 && ChargeSession();
  }

  bool IsPaused() const override { return false; }
  bool CanResume() const override { return !resumable_.empty(); }

  // Gathered here and copied once, so that a small reply is one write and a small buffer.
  bool ProduceOutput() override {
    thread_local std::vector<core::Byte> gathered;
    gathered_ = &gathered;
    ssize_t size = 0;
    for (const core::Byte* frame = nullptr;
         gathered.size() < kWriteSize && (size = nghttp2_session_mem_send(session_, &frame)) > 0;) {
      gathered.insert(gathered.end(), frame, frame + size);
    }
    if (!gathered.empty()) {
      Buffer output(connection_.account(), gathered.size(), std::move(gathered_in_flight_));
      core::Copy(gathered, output.rest());
      core::WipeBytes(gathered);
      gathered.clear();
      connection_.Send(std::move(output));
    }
    gathered_in_flight_ = {};
    ChargeSession();
    return size >= 0 &&
           (nghttp2_session_want_read(session_) != 0 || nghttp2_session_want_write(session_) != 0);
  }

  // GOAWAY names the last stream that was read, so the client knows which calls never ran.
  void AnnounceClose() override { nghttp2_session_terminate_session(session_, NGHTTP2_NO_ERROR); }

  std::size_t prefix_size() const override { return kGrpcPrefixSize; }

  void Respond(Exchange& exchange, Buffer response, bool last) override {
    const auto id = static_cast<std::int32_t>(exchange.id());
    GrpcStream* const stream = Find(id);
    if (stream == nullptr) return;
    std::size_t size = response.rest().size() - kGrpcPrefixSize;
    for (std::size_t i = kGrpcPrefixSize; i-- > 0; size >>= 8) response.rest()[i] = size & 0xff;
    stream->responses.push_back(std::move(response));
    if (last) stream->outcome = absl::OkStatus();
    if (std::exchange(stream->headers_sent, true)) {
      nghttp2_session_resume_data(session_, id);
      return;
    }
    const nghttp2_nv headers[] = {HeaderField(":status", "200"),
                                  HeaderField("content-type", "application/grpc")};
    nghttp2_data_provider body{{}, MeasureData};
    body.source.ptr = stream;
    nghttp2_submit_response(session_, id, headers, std::size(headers), &body);
  }

  void End(Exchange& exchange, const absl::Status& status, Counted in_flight) override {
    const auto id = static_cast<std::int32_t>(exchange.id());
    GrpcStream* const stream = Find(id);
    if (stream == nullptr) return;
    stream->outcome = status;
    stream->in_flight = std::move(in_flight);
    if (stream->headers_sent) {
      nghttp2_session_resume_data(session_, id);
    } else {
      SubmitOutcome(id, *stream);
    }
  }

 private:
  static GrpcProtocol& Self(void* user) { return *static_cast<GrpcProtocol*>(user); }

  static const nghttp2_option* Options() {
    static const nghttp2_option* const options = [] {
      nghttp2_option* made = nullptr;
      if (nghttp2_option_new(&made) != 0) throw std::bad_alloc();
      nghttp2_option_set_no_auto_window_update(made, 1);
      nghttp2_option_set_no_closed_streams(made, 1);
      return made;
    }();
    return options;
  }

  static const nghttp2_session_callbacks* Callbacks() {
    static const nghttp2_session_callbacks* const callbacks = [] {
      nghttp2_session_callbacks* made = nullptr;
      if (nghttp2_session_callbacks_new(&made) != 0) throw std::bad_alloc();
      nghttp2_session_callbacks_set_on_begin_headers_callback(made, OnHeadersBegin);
      nghttp2_session_callbacks_set_on_header_callback(made, OnHeader);
      nghttp2_session_callbacks_set_on_frame_recv_callback(made, OnFrame);
      nghttp2_session_callbacks_set_on_data_chunk_recv_callback(made, OnData);
      nghttp2_session_callbacks_set_on_stream_close_callback(made, OnStreamClosed);
      nghttp2_session_callbacks_set_send_data_callback(made, CopyData);
      nghttp2_session_callbacks_set_on_frame_send_callback(made, OnFrameSent);
      return made;
    }();
    return callbacks;
  }

  GrpcStream* Find(std::int32_t id) {
    const auto found = streams_.find(id);
    return found != streams_.end() ? &found->second : nullptr;
  }

  // Long headers and floods of pings make a session grow. False if that must end it.
  bool ChargeSession() {
    constexpr std::size_t kStep = 4 << 10;
    const std::size_t held =
        (session_bytes_ + streams_.size() * sizeof(GrpcStream)) / kStep * kStep;
    Account& account = connection_.account();
    if (held != session_claim_.amount()) {
      session_claim_ = Claim::Force(account, Resource::kBytes, held);
    }
    return held <= kUsualSessionBytes + kUsualStreamBytes * streams_.size() ||
           (connection_.refusal().ok() && !account.IsOverdrawn());
  }

  void GiveCredit(std::int32_t id, GrpcStream& stream) {
    if (const std::size_t credit = stream.TakeCredit()) {
      nghttp2_submit_window_update(session_, 0, id, static_cast<std::int32_t>(credit));
    }
  }

  // The blocks of headers of two streams never interleave, so one GrpcHeaders serves all.
  static int OnHeadersBegin(nghttp2_session* /*session*/, const nghttp2_frame* /*frame*/,
                            void* user) {
    Self(user).headers_ = {};
    return 0;
  }

  static int OnHeader(nghttp2_session* /*session*/, const nghttp2_frame* /*frame*/,
                      const core::Byte* name, std::size_t name_size, const core::Byte* value,
                      std::size_t value_size, std::uint8_t /*flags*/, void* user) {
    Self(user).headers_.Add(core::AsText({name, name_size}), core::AsText({value, value_size}));
    return Self(user).headers_.size <= kMaxHeaderBytes ? 0 : NGHTTP2_ERR_CALLBACK_FAILURE;
  }

  static int OnFrame(nghttp2_session* /*session*/, const nghttp2_frame* frame, void* user) {
    GrpcProtocol& self = Self(user);
    const bool is_headers = frame->hd.type == NGHTTP2_HEADERS;
    if (is_headers && frame->headers.cat == NGHTTP2_HCAT_REQUEST) self.Open(frame->hd.stream_id);
    const bool ends = (is_headers || frame->hd.type == NGHTTP2_DATA) &&
                      (frame->hd.flags & NGHTTP2_FLAG_END_STREAM) != 0;
    GrpcStream* const stream = ends ? self.Find(frame->hd.stream_id) : nullptr;
    if (stream != nullptr) stream->ReceiveEnd(*self.turn_);
    return 0;
  }

  void Open(std::int32_t id) {
    if (!headers_.is_post || !headers_.is_grpc) {
      const nghttp2_nv status = HeaderField(":status", headers_.is_post ? "415" : "405");
      nghttp2_submit_response(session_, id, &status, 1, nullptr);
      return;
    }
    auto exchange = std::make_shared<Exchange>(connection_, id, headers_.timeout);
    streams_.try_emplace(id, connection_, exchange);
    exchange->Open(*turn_, headers_.path);
  }

  // The bytes are still in the buffer that Receive was given, so they may be wiped there.
  static int OnData(nghttp2_session* session, std::uint8_t /*flags*/, std::int32_t id,
                    const core::Byte* data, std::size_t size, void* user) {
    nghttp2_session_consume_connection(session, size);
    if (GrpcStream* stream = Self(user).Find(id)) {
      stream->Receive(*Self(user).turn_, {const_cast<core::Byte*>(data), size});
      Self(user).GiveCredit(id, *stream);
    }
    return 0;
  }

  static int OnStreamClosed(nghttp2_session* /*session*/, std::int32_t id, std::uint32_t /*error*/,
                            void* user) {
    GrpcProtocol& self = Self(user);
    if (const auto closed = self.streams_.extract(id)) closed.mapped().exchange().Cancel();
    return 0;
  }

  // Says how much of a response comes next, or that the trailers do. CopyData then takes it, so no
  // secret passes through nghttp2's own buffer.
  static ssize_t MeasureData(nghttp2_session* /*session*/, std::int32_t id, core::Byte* /*buffer*/,
                             std::size_t room, std::uint32_t* flags, nghttp2_data_source* source,
                             void* user) {
    GrpcStream& stream = *static_cast<GrpcStream*>(source->ptr);
    const std::size_t next = stream.responses.empty() ? 0 : stream.responses[0].rest().size();
    if (next == 0 && !stream.outcome) return NGHTTP2_ERR_DEFERRED;
    if (next != 0) *flags |= NGHTTP2_DATA_FLAG_NO_COPY;
    if (stream.outcome && stream.responses.size() <= 1 && next <= room) {
      *flags |= NGHTTP2_DATA_FLAG_EOF | NGHTTP2_DATA_FLAG_NO_END_STREAM;
      Self(user).SubmitOutcome(id, stream);
    }
    return static_cast<ssize_t>(std::min(next, room));
  }

  static int CopyData(nghttp2_session* /*session*/, nghttp2_frame* frame, const core::Byte* header,
                      std::size_t size, nghttp2_data_source* source, void* user) {
    constexpr std::size_t kFrameHeaderSize = 9;
    GrpcProtocol& self = Self(user);
    GrpcStream& stream = *static_cast<GrpcStream*>(source->ptr);
    Buffer& response = stream.responses[0];
    std::vector<core::Byte>& gathered = *self.gathered_;
    gathered.insert(gathered.end(), header, header + kFrameHeaderSize);
    gathered.insert(gathered.end(), response.rest().data(), response.rest().data() + size);
    response.Advance(size);
    if (response.rest().empty()) {
      // The stream keeps it if trailers are still to come.
      (stream.outcome ? stream.in_flight : self.gathered_in_flight_) =
          std::move(response.in_flight);
      stream.responses.erase(stream.responses.begin());
      if (stream.CanResume()) self.resumable_.insert(frame->hd.stream_id);
    }
    return gathered.size() < kWriteSize ? 0 : NGHTTP2_ERR_PAUSE;
  }

  // Trailers, or a whole response of headers if nothing has been sent.
  void SubmitOutcome(std::int32_t id, GrpcStream& stream) {
    std::vector<nghttp2_nv> fields;
    if (!stream.headers_sent) {
      fields = {HeaderField(":status", "200"), HeaderField("content-type", "application/grpc")};
    }
    const Failure failure(*stream.outcome);
    const std::string code = Concat(failure.code), message = PercentEncoded(failure.message);
    fields.push_back(HeaderField("grpc-status", code));
    if (failure.code != 0) {
      fields.push_back(HeaderField("grpc-message", message));
      fields.push_back(HeaderField("mortise-reason", failure.reason));
    }
    if (std::exchange(stream.headers_sent, true)) {
      nghttp2_submit_trailer(session_, id, fields.data(), fields.size());
    } else {
      nghttp2_submit_response(session_, id, fields.data(), fields.size(), nullptr);
    }
  }

  // Once it has its answer, a client that is still sending is told to stop.
  static int OnFrameSent(nghttp2_session* session, const nghttp2_frame* frame, void* user) {
    const std::int32_t id = frame->hd.stream_id;
    if (frame->hd.type != NGHTTP2_HEADERS || (frame->hd.flags & NGHTTP2_FLAG_END_STREAM) == 0) {
      return 0;
    }
    if (GrpcStream* stream = Self(user).Find(id)) {
      Self(user).gathered_in_flight_ = std::move(stream->in_flight);
    }
    if (nghttp2_session_get_stream_remote_close(session, id) == 0) {
      nghttp2_submit_rst_stream(session, 0, id, NGHTTP2_NO_ERROR);
    }
    return 0;
  }

  Connection& connection_;
  std::size_t session_bytes_ = 0;
  Claim session_claim_;
  nghttp2_session* session_ = nullptr;
  std::unordered_map<std::int32_t, GrpcStream> streams_;
  std::set<std::int32_t> resumable_;
  GrpcHeaders headers_;

  // For the callbacks, during Receive and during ProduceOutput.
  Dispatcher::Turn* turn_ = nullptr;
  std::vector<core::Byte>* gathered_ = nullptr;
  Counted gathered_in_flight_;
};

}  // namespace

std::unique_ptr<Protocol> NewGrpcProtocol(Connection& connection) {
  return std::make_unique<GrpcProtocol>(connection);
}

}  // namespace mortise::server
