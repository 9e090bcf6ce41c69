// One request, from its bytes to its outcome. Whatever happens around every call happens here.
#pragma once

#include <google/protobuf/arena.h>

#include <chrono>
#include <memory>
#include <optional>
#include <string_view>
#include <utility>

#include "keystore/base/caller.h"
#include "keystore/base/seal_state.h"
#include "server/access/rate_limiter.h"
#include "server/access/rules.h"
#include "server/audit/audit_log.h"
#include "server/base/published.h"
#include "server/dispatch/router.h"
#include "server/metrics/call_counts.h"

namespace mortise::server {

// What all calls share.
struct CallEnvironment {
  const Published<Rules>& rules;
  CallCounts& counts;
  keystore::SealState& seal_state;
  RateLimiter& rate_limiter;
  AuditLog& audit;
};

// What a call asks of whatever carries it.
class CallSource {
 public:
  // Asked again before each operation, since a reload can withdraw a certificate's CA.
  virtual absl::StatusOr<std::shared_ptr<const Principal>> Identify() = 0;
  virtual absl::Status CheckWaiting() const = 0;

 protected:
  ~CallSource() = default;
};

// Used by one thread at a time: Admit, Decode, Run, and then Record, whichever of them failed.
class Call final : public keystore::Caller {
 public:
  Call(const CallEnvironment& environment, const Method& method, CallSource& source);

  // Names the caller under the rules now in force, and refuses one that none of them names.
  absl::Status Admit();
  // Also charges the caller's rate, and chooses the queue. It keeps no pointer to the bytes.
  absl::Status Decode(std::string_view bytes);
  // Drops the work if nobody waits for it any more.
  absl::Status Run();
  void Record(const absl::Status& outcome);

  const Message& response() const { return *response_; }

  // Where Run belongs. A handler that finds its work to be slower than that changes it and returns,
  // and is run again there.
  Queue queue() const { return queue_; }
  void set_queue(Queue queue) { queue_ = queue; }

  // For batches: BeginOperation, Handle, and then RecordOperation, whichever of them failed.
  absl::Status BeginOperation();
  absl::Status Handle(const Method& method, const Message& request, Message& response);
  // In place of Handle, for a request that was answered in a group.
  absl::Status Accept(const Method& method, const Message& request, const Message& response,
                      std::optional<std::size_t> algorithm);
  void RecordOperation(const Method& as_single_call, const Message* failed_request,
                       const absl::Status& outcome);
  // Changes when the caller is admitted under new rules.
  std::uint64_t edition() const { return admitted_edition_; }
  // How many more operations the caller's rate allows.
  std::size_t allowance() const { return allowance_; }
  std::optional<std::size_t> TakeAlgorithm() { return std::exchange(algorithm_, std::nullopt); }
  bool has_unknown_fields() const { return has_unknown_fields_; }

  bool May(keystore::Right right, std::string_view key_name) const override {
    return grants_.Allow(right, key_name);
  }
  std::string_view Name() const override;
  absl::Status CheckWaiting() const override;
  absl::Status BeginChange() const override;
  bool BeginCatchingUp() override;
  bool MaySearchAnotherVersion() override;
  void NoteAlgorithm(std::size_t index) override { algorithm_ = index; }

 private:
  absl::Status AdmitAgainAfterReload();
  absl::Status ChargeRate();
  AuditSubject SubjectOf(const Method& method, const Message* request) const;
  void RecordFailure(const Method& method, const Message* request,
                     const absl::Status& outcome) const;

  const CallEnvironment& environment_;
  const Method& method_;
  CallSource& source_;
  const std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();

  std::shared_ptr<const Principal> principal_;
  std::shared_ptr<const Rules> rules_;  // Keeps grants_ valid.
  Grants grants_;
  std::uint64_t admitted_edition_ = 0;

  std::optional<std::size_t> algorithm_;
  Queue queue_ = Queue::kFast;
  bool has_unknown_fields_ = false;
  bool has_caught_up_ = false;
  std::size_t searched_versions_ = 0;

  // Of a batch that is over the rate: how many operations may still run, and what the rest are
  // told.
  std::size_t allowance_ = SIZE_MAX;
  absl::Status over_rate_;

  // What Handle is running.
  const Method* handling_ = nullptr;
  const Message* handled_request_ = nullptr;
  mutable bool changed_a_key_ = false;

  alignas(8) char first_block_[1024];  // A single call's messages fit.
  google::protobuf::Arena arena_{first_block_, sizeof first_block_};
  Message* request_ = nullptr;
  Message* response_ = nullptr;
};

}  // namespace mortise::server
