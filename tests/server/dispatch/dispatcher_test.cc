// The dispatcher alone: the test is its transport, and the handlers are stand-ins that need no
// store.
#include "server/dispatch/dispatcher.h"

#include <gmock/gmock.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <future>
#include <optional>
#include <thread>

#include "absl/strings/str_split.h"
#include "keystore/base/partial_change.h"
#include "mortise/v1/crypto.pb.h"
#include "server/base/reasons.h"

namespace mortise::server {
namespace {

using namespace std::chrono_literals;
using Code = absl::StatusCode;
using testing::HasSubstr;

constexpr const char* kAda = "user:1000";
constexpr const char* kBob = "user:1001";
constexpr const char* kStranger = "user:2000";

// For one request at a time.
class TestRequester final : public Requester {
 public:
  explicit TestRequester(Dispatcher& dispatcher, const std::string& identity = kAda)
      : dispatcher_(dispatcher), principal_{{identity}, identity} {}

  bool answered() const { return answer_.wait_for(0s) == std::future_status::ready; }
  Answer TakeAnswer() {
    Answer answer = answer_.get();
    delivery_ = {};
    answer_ = delivery_.get_future();
    return answer;
  }
  std::string TakeReason() {
    const Answer answer = TakeAnswer();
    return answer.status().ok() ? "OK" : keystore::ReasonOf(answer.status());
  }

  std::atomic<State> current = State::kWaiting;
  bool certificate_expired = false;

 private:
  std::shared_ptr<const Peer> Identify() override {
    if (certificate_expired) {
      return dispatcher_.Recognise(
          keystore::Error(reason::kUntrustedCertificate, "it has expired"));
    }
    return dispatcher_.Recognise(std::make_shared<const Principal>(principal_));
  }
  State state() const override { return current; }
  void Deliver(Answer answer) override {
    std::promise<Answer>(std::move(delivery_)).set_value(std::move(answer));
  }

  Dispatcher& dispatcher_;
  const Principal principal_;
  std::promise<Answer> delivery_;
  std::future<Answer> answer_ = delivery_.get_future();
};

class DispatcherTest : public testing::Test {
 protected:
  struct Folder {
    Folder() { EXPECT_NE(mkdtemp(path.data()), nullptr); }
    ~Folder() { std::filesystem::remove_all(path); }
    std::string path = std::filesystem::temp_directory_path() / "mortise-dispatch-XXXXXX";
  };

  static Limits SmallLimits() {
    Limits limits;
    limits.queued_calls = 2;
    limits.streams = 1;
    return limits;
  }

  static Rules RulesForAda(std::size_t rate = 0) {
    return Rules({{{kAda, kBob}, {*KeyPattern::Parse("*")}, Rights().set(), std::nullopt}}, rate);
  }

  DispatcherTest() {
    // Mac answers with its message, after whatever the test has it do.
    mac = &router.Add<v1::MacRequest, v1::MacResponse>(
        [this](Call& call, const v1::MacRequest& request, v1::MacResponse& response) {
          ++runs;
          response.set_mac(request.message());
          return handle(call);
        },
        [this](Call& call, const v1::MacRequest& request) {
          if (request.message() == "lanes") call.NoteLanes();
          return queue;
        });
    // Pipeline tells only whether its first operation may begin.
    Method& added = router.Add<v1::PipelineRequest, v1::PipelineResponse>(
        [](Call& call, const v1::PipelineRequest& /*request*/, v1::PipelineResponse& response) {
          const absl::Status begun = call.BeginOperation();
          if (!begun.ok()) {
            response.add_results()->mutable_error()->set_reason(keystore::ReasonOf(begun));
          }
          return absl::OkStatus();
        },
        Queue::kFast);
    added.count_operations = [](const Message& /*request*/) { return 1; };
    pipeline = &added;

    seal_state.Open();
    dispatcher.emplace(router, rules, seal_state, *audit, shares, /*processors=*/1);
  }

  static std::string MacRequestOf(const std::string& message) {
    v1::MacRequest request;
    request.mutable_key()->set_name("key");
    request.set_message(message);
    return request.SerializeAsString();
  }

  // Every path through the dispatcher must wipe the request.
  void Submit(TestRequester& requester, std::string request = MacRequestOf("secret")) {
    Dispatcher::Turn turn(*dispatcher);
    turn.Submit(dispatcher->Begin(requester, *mac), core::AsMutableBytes(request));
    turn.Run();
    EXPECT_THAT(request, testing::Each('\0'));
  }

  std::string ReasonFor(std::string request = MacRequestOf("secret"), const char* who = kAda) {
    TestRequester requester(*dispatcher, who);
    Submit(requester, std::move(request));
    return requester.TakeReason();
  }

  template <class Response>
  static Response Decoded(const Answer& answer) {
    std::string bytes(answer.size(), '\0');
    if (answer.status().ok()) answer.EncodeInto(core::AsMutableBytes(bytes));
    Response response;
    EXPECT_TRUE(answer.status().ok() && response.ParseFromString(bytes)) << answer.status();
    return response;
  }

  // Keeps the one thread of the bulk queue busy with this requester's call, until `release` is set.
  void OccupyBulkQueue(TestRequester& requester) {
    queue = Queue::kBulk;
    handle = [released = release.get_future().share()](Call& call) {
      released.wait();
      return call.CheckWaiting();
    };
    Submit(requester);
    while (runs == 0) std::this_thread::sleep_for(1ms);
  }

  std::uint64_t CountOf(Code code) const {
    return dispatcher->counts().Sum(mac->index, std::nullopt)->calls[static_cast<int>(code)];
  }

  // Of a log that has been closed.
  std::vector<std::string> AuditLines(const std::string& log) const {
    std::string text;
    std::getline(std::ifstream(folder.path + "/audit-" + log + ".jsonl"), text, '\0');
    return absl::StrSplit(text, '\n');
  }

  Queue queue = Queue::kFast;
  std::function<absl::Status(Call&)> handle = [](Call& /*call*/) { return absl::OkStatus(); };
  std::atomic<int> runs = 0;
  std::promise<void> release;

  const Folder folder;
  std::optional<AuditLog> audit{AuditOptions{folder.path}};
  keystore::SealState seal_state;
  Published<Rules> rules{RulesForAda()};
  Shares shares{SmallLimits()};
  Router router;
  Method* mac;
  const Method* pipeline;
  std::optional<Dispatcher> dispatcher;
};

TEST_F(DispatcherTest, AnswersAQuickCallWithinItsTurn) {
  TestRequester ada(*dispatcher);
  Submit(ada, MacRequestOf("hello"));
  ASSERT_TRUE(ada.answered());
  EXPECT_EQ(Decoded<v1::MacResponse>(ada.TakeAnswer()).mac(), "hello");
  EXPECT_EQ(CountOf(Code::kOk), 1U);
}

TEST_F(DispatcherTest, RefusesWithoutRunningTheHandler) {
  const std::string good = MacRequestOf("secret");
  EXPECT_EQ(ReasonFor(good, kStranger), "UNKNOWN_CALLER");
  EXPECT_EQ(ReasonFor("\xff", kStranger), "UNKNOWN_CALLER");
  EXPECT_EQ(ReasonFor(good.substr(0, good.size() - 1)), "MALFORMED_REQUEST");
  EXPECT_EQ(ReasonFor(good + "\xf8\x07\x01"), "UNKNOWN_FIELD");
  seal_state.Close();
  EXPECT_EQ(ReasonFor(good), "SEALED");
  EXPECT_EQ(runs, 0);
  EXPECT_EQ(CountOf(Code::kPermissionDenied), 2U);
  EXPECT_EQ(CountOf(Code::kInvalidArgument), 2U);
}

TEST_F(DispatcherTest, ChargesTheCallersRate) {
  rules.Set(RulesForAda(/*rate=*/1));
  EXPECT_EQ(ReasonFor(), "OK");
  int tries = 1;  // A slow machine may refill the bucket between two calls.
  while (tries < 100 && ReasonFor() != "RATE_LIMITED") ++tries;
  EXPECT_LT(tries, 100);
  EXPECT_EQ(runs, tries);
}

TEST_F(DispatcherTest, WritesARefusalToTheAuditLog) {
  EXPECT_EQ(ReasonFor(MacRequestOf("secret"), kStranger), "UNKNOWN_CALLER");
  dispatcher.reset();
  audit.reset();
  EXPECT_THAT(AuditLines("access"),
              testing::Contains(testing::AllOf(HasSubstr("UNKNOWN_CALLER"), HasSubstr(kStranger))));
}

TEST_F(DispatcherTest, RecordsAFailureThatMayHaveChangedTheStoreAsAChangeButNotItsRetries) {
  handle = [](Call& /*call*/) { return keystore::MarkMayHaveChanged(absl::CancelledError("")); };
  for (int i = 0; i < 3; ++i) EXPECT_EQ(ReasonFor(), "CANCELLED");
  audit->RecordChange(AuditEvent("Reload"));
  EXPECT_EQ(ReasonFor(), "CANCELLED");
  dispatcher.reset();
  audit.reset();
  EXPECT_THAT(AuditLines("changes"),
              testing::ElementsAre(HasSubstr("Start"), HasSubstr("CANCELLED"), HasSubstr("Reload"),
                                   HasSubstr("CANCELLED"), HasSubstr("Stop"), ""));
}

TEST_F(DispatcherTest, RecordsEveryFailureThatHasChangedTheStore) {
  handle = [](Call& /*call*/) { return keystore::MarkHasChanged(absl::CancelledError("")); };
  for (int i = 0; i < 2; ++i) EXPECT_EQ(ReasonFor(), "CANCELLED");
  dispatcher.reset();
  audit.reset();
  EXPECT_THAT(AuditLines("changes"), testing::Contains(HasSubstr("CANCELLED")).Times(2));
}

TEST_F(DispatcherTest, AKeysLastLineNamesItsLastDoubtfulChange) {
  const auto recorded = [this](const char* what, const char* key) {
    return audit->RecordFailedChange(AuditEvent(what).Text("key", key),
                                     keystore::MarkMayHaveChanged(absl::UnavailableError("")));
  };
  EXPECT_TRUE(recorded("Enable", "a"));
  EXPECT_TRUE(recorded("Enable", "b"));
  EXPECT_FALSE(recorded("Enable", "a")) << "a retry, although another key came between";
  EXPECT_TRUE(recorded("Disable", "a"));
  EXPECT_TRUE(recorded("Enable", "a"));
}

TEST_F(DispatcherTest, GathersTheCallsOfATurnAndRunsTheRestAlone) {
  std::vector<std::string> together;
  mac->handle_together = [&](core::Span<GatheredCall> calls) {
    for (GatheredCall& each : calls) {
      together.emplace_back(each.call->Name());
      each.answered = each.call->Name() == kBob;
      if (each.answered) static_cast<v1::MacResponse*>(each.response)->set_mac("gathered");
    }
  };
  TestRequester ada(*dispatcher), bob(*dispatcher, kBob), stranger(*dispatcher, kStranger);
  Dispatcher::Turn turn(*dispatcher);
  for (TestRequester* each : {&ada, &stranger, &bob}) {
    std::string request = MacRequestOf("alone");
    turn.Submit(dispatcher->Begin(*each, *mac), core::AsMutableBytes(request));
  }
  turn.Run();
  EXPECT_THAT(together, testing::ElementsAre(kAda, kBob));
  EXPECT_EQ(Decoded<v1::MacResponse>(ada.TakeAnswer()).mac(), "alone");
  EXPECT_EQ(Decoded<v1::MacResponse>(bob.TakeAnswer()).mac(), "gathered");
  EXPECT_EQ(stranger.TakeReason(), "UNKNOWN_CALLER");

  EXPECT_EQ(ReasonFor(), "OK");
  EXPECT_EQ(together.size(), 2U) << "a lone call is not gathered";
}

TEST_F(DispatcherTest, AGatheredCallThatIsFoundSlowLeavesTheReadingThread) {
  mac->handle_together = [](core::Span<GatheredCall> calls) {
    for (GatheredCall& each : calls) EXPECT_FALSE(each.call->BeginSlowWork().ok());
  };
  handle = [reader = std::this_thread::get_id()](Call& call) {
    absl::Status may_begin = call.BeginSlowWork();
    EXPECT_FALSE(may_begin.ok() && std::this_thread::get_id() == reader);
    return may_begin;
  };
  TestRequester ada(*dispatcher), bob(*dispatcher, kBob);
  Dispatcher::Turn turn(*dispatcher);
  for (TestRequester* each : {&ada, &bob}) {
    std::string request = MacRequestOf("slow");
    turn.Submit(dispatcher->Begin(*each, *mac), core::AsMutableBytes(request));
  }
  turn.Run();
  EXPECT_EQ(ada.TakeReason(), "OK");
  EXPECT_EQ(bob.TakeReason(), "OK");
}

TEST_F(DispatcherTest, SlowCallsWithLanesLeaveTheirQueueTogether) {
  queue = Queue::kBulk;
  std::promise<void> started, resume;
  handle = [&](Call& /*call*/) {
    if (runs == 1) {
      started.set_value();
      resume.get_future().wait();
    }
    return absl::OkStatus();
  };
  mac->handle_together = [](core::Span<GatheredCall> calls) {
    for (GatheredCall& each : calls) {
      each.answered = true;
      static_cast<v1::MacResponse*>(each.response)->set_mac("gathered");
    }
  };
  for (const std::string last : {"lanes", "none"}) {
    runs = 0;
    started = {};
    resume = {};
    TestRequester first(*dispatcher), second(*dispatcher), third(*dispatcher);
    const auto submit = [&](TestRequester& requester, const std::string& message) {
      Dispatcher::Turn turn(*dispatcher);
      std::string request = MacRequestOf(message);
      turn.Submit(dispatcher->Begin(requester, *mac), core::AsMutableBytes(request));
      turn.Run();
    };
    submit(first, "lanes");
    started.get_future().wait();
    submit(second, "lanes");
    submit(third, last);
    resume.set_value();
    const bool together = last == "lanes";
    EXPECT_EQ(Decoded<v1::MacResponse>(first.TakeAnswer()).mac(), "lanes");
    EXPECT_EQ(Decoded<v1::MacResponse>(second.TakeAnswer()).mac(), together ? "gathered" : "lanes");
    EXPECT_EQ(Decoded<v1::MacResponse>(third.TakeAnswer()).mac(), together ? "gathered" : "none");
  }
}

TEST_F(DispatcherTest, RefusesARequestBeforeItArrivesIfItWouldNotFit) {
  TestRequester ada(*dispatcher), bob(*dispatcher, kBob);
  std::vector<std::unique_ptr<Call>> arriving;
  do {
    arriving.push_back(dispatcher->Begin(ada, *mac));
    arriving.back()->Expect(3 << 20);
  } while (!arriving.back()->refused());
  EXPECT_EQ(arriving.size(), 7U);  // Six fit in half of 42 MiB.
  const std::unique_ptr<Call> other = dispatcher->Begin(bob, *mac);
  other->Expect(3 << 20);
  EXPECT_FALSE(other->refused());
  arriving.clear();
  EXPECT_LT(shares.total(Resource::kBytes), 7U << 20);
}

TEST_F(DispatcherTest, RunsACallAgainInTheQueueThatItsHandlerAsksFor) {
  std::vector<std::thread::id> threads;
  handle = [&](Call& call) {
    threads.push_back(std::this_thread::get_id());
    call.set_queue(Queue::kDisk);
    return absl::OkStatus();
  };
  EXPECT_EQ(ReasonFor(), "OK");
  const std::thread::id here = std::this_thread::get_id();
  EXPECT_THAT(threads, testing::ElementsAre(here, testing::Ne(here)));
  EXPECT_EQ(CountOf(Code::kOk), 1U);
}

TEST_F(DispatcherTest, AFullQueueRefusesAtOnce) {
  TestRequester running(*dispatcher), first(*dispatcher), second(*dispatcher);
  OccupyBulkQueue(running);
  Submit(first);
  Submit(second);
  EXPECT_EQ(shares.total(Resource::kBulkQueue), 2U);
  EXPECT_EQ(ReasonFor(), "OVERLOADED");
  release.set_value();
  for (TestRequester* each : {&running, &first, &second}) EXPECT_EQ(each->TakeReason(), "OK");
}

TEST_F(DispatcherTest, DropsQueuedCallsThatNobodyWaitsFor) {
  TestRequester running(*dispatcher), late(*dispatcher), gone(*dispatcher);
  OccupyBulkQueue(running);
  Submit(late);
  Submit(gone);
  late.current = Requester::State::kPastDeadline;
  gone.current = Requester::State::kGone;
  release.set_value();
  EXPECT_EQ(running.TakeReason(), "OK");
  EXPECT_EQ(late.TakeReason(), "DEADLINE_EXCEEDED");
  EXPECT_EQ(gone.TakeReason(), "CANCELLED");
  EXPECT_EQ(runs, 1);
}

TEST_F(DispatcherTest, AQueuedCallMeetsTheRulesOfWhenItRuns) {
  TestRequester running(*dispatcher), waiting(*dispatcher);
  OccupyBulkQueue(running);
  Submit(waiting);
  rules.Set(Rules());
  release.set_value();
  EXPECT_EQ(running.TakeReason(), "OK");
  EXPECT_EQ(waiting.TakeReason(), "UNKNOWN_CALLER");
}

TEST_F(DispatcherTest, ARequestThatIsHeldBackDoesNotOutlastItsCallersCertificate) {
  TestRequester single(*dispatcher), stream(*dispatcher);
  std::unique_ptr<Call> call = dispatcher->Begin(single, *mac);
  std::unique_ptr<Call> message = dispatcher->Begin(stream, *pipeline);
  single.certificate_expired = stream.certificate_expired = true;

  Dispatcher::Turn turn(*dispatcher);
  std::string request = MacRequestOf("late");
  turn.Submit(std::move(call), core::AsMutableBytes(request));
  turn.Submit(std::move(message), {});
  turn.Run();
  EXPECT_EQ(single.TakeReason(), "UNTRUSTED_CERTIFICATE");
  const auto response = Decoded<v1::PipelineResponse>(stream.TakeAnswer());
  ASSERT_EQ(response.results_size(), 1);
  EXPECT_EQ(response.results(0).error().reason(), "UNTRUSTED_CERTIFICATE");
}

TEST_F(DispatcherTest, ADrainWaitsUntilTheAnswerHasBeenSent) {
  TestRequester ada(*dispatcher);
  Submit(ada);
  std::optional<Answer> unsent(ada.TakeAnswer());
  EXPECT_EQ(dispatcher->calls_in_flight(), 1U);
  const std::future<void> drained = std::async(std::launch::async, [&] { dispatcher->Drain(1h); });
  EXPECT_EQ(drained.wait_for(50ms), std::future_status::timeout);
  unsent.reset();
  drained.wait();
  EXPECT_EQ(ReasonFor(), "STOPPING");
}

TEST_F(DispatcherTest, CallsGiveUpOnceADrainHasLostPatience) {
  TestRequester running(*dispatcher);
  OccupyBulkQueue(running);
  dispatcher->Drain(1ms);
  release.set_value();
  EXPECT_EQ(running.TakeReason(), "STOPPING");
}

TEST_F(DispatcherTest, OpensStreamsForKnownCallersUpToTheirShare) {
  TestRequester ada(*dispatcher), bob(*dispatcher, kBob), stranger(*dispatcher, kStranger);
  const auto open = [&](TestRequester& requester) -> std::string {
    Claim place;
    std::unique_ptr<Call> refused = dispatcher->OpenStream(requester, *pipeline, place);
    if (!refused) return "OK";
    Dispatcher::Turn turn(*dispatcher);
    turn.Submit(std::move(refused), {});
    turn.Run();
    return requester.TakeReason();
  };
  EXPECT_EQ(open(stranger), "UNKNOWN_CALLER");
  {
    Claim kept;
    EXPECT_EQ(dispatcher->OpenStream(ada, *pipeline, kept), nullptr);
    EXPECT_EQ(open(ada), "OVERLOADED");
    EXPECT_EQ(open(bob), "OK");
    EXPECT_EQ(dispatcher->calls_in_flight(), 0U);
  }
  EXPECT_EQ(open(ada), "OK");
}

TEST_F(DispatcherTest, AStreamOutlivesAReloadThatShutsItsCallerOut) {
  TestRequester ada(*dispatcher);
  const auto next_operation = [&]() -> std::string {
    Dispatcher::Turn turn(*dispatcher);
    turn.Submit(dispatcher->Begin(ada, *pipeline), {});
    turn.Run();
    const auto response = Decoded<v1::PipelineResponse>(ada.TakeAnswer());
    return response.results().empty() ? "OK" : response.results(0).error().reason();
  };
  EXPECT_EQ(next_operation(), "OK");
  rules.Set(Rules());
  EXPECT_EQ(next_operation(), "UNKNOWN_CALLER");
  rules.Set(RulesForAda());
  EXPECT_EQ(next_operation(), "OK");
}

}  // namespace
}  // namespace mortise::server
