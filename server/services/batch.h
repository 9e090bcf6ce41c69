// Runs the operations of a Batch, or of one message of a Pipeline.
#pragma once

#include <array>
#include <cstddef>

#include "keystore/services/operations/key_operations.h"
#include "server/dispatch/router.h"

namespace mortise::server {

// Each operation goes to the handler of its single call, so that the two cannot differ. Only a
// success can come from elsewhere: neighbours that sign, or that agree, are tried as a group, as
// gathered single calls are.
class BatchRunner {
 public:
  using Operations = google::protobuf::RepeatedPtrField<v1::Operation>;
  using Results = google::protobuf::RepeatedPtrField<v1::Result>;

  static constexpr int kMaxOperations = 1024;

  // The router must have the single calls already.
  BatchRunner(const Router& router, keystore::KeyOperations& keys);

  Queue ChooseQueue(Call& call, const Operations& operations) const;
  // `request` holds the operations.
  absl::Status Run(Call& call, const Message& request, const Operations& operations,
                   Results& results) const;

 private:
  class Groups;

  absl::Status RunOne(Call& call, const v1::Operation& operation, int index, const Groups& groups,
                      v1::Result& result) const;

  keystore::KeyOperations& keys_;
  // By Operation::RequestCase. Null for an empty operation.
  std::array<const Method*, 16> singles_{};
};

}  // namespace mortise::server
