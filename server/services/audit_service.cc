#include <memory>

#include "absl/functional/bind_front.h"
#include "core/ct/choice.h"
#include "keystore/base/reasons.h"
#include "mortise/v1/audit.pb.h"
#include "server/audit/audit_log.h"
#include "server/audit/writer.h"
#include "server/base/log.h"
#include "server/dispatch/call.h"
#include "server/services/services.h"

namespace mortise::server {
namespace {

absl::Status AuthorizeAuditor(const Call& call) {
  if (call.May(keystore::Right::kAudit, "")) return absl::OkStatus();
  return Error(keystore::reason::kPermissionDenied, call.Name(),
               " lacks the right \"audit\": an access rule must grant it on the keys \"*\"");
}

absl::Status ReadAuditPage(AuditChain& chain, const absl::Status& last_write,
                           const std::string& token, v1::ReadAuditLogResponse& response) {
  ASSIGN_OR_RETURN(AuditFiles::Page page, chain.files().Read(token));
  response.set_text(std::move(page.text));
  response.set_next_page_token(page.next_token);
  if (!page.next_token.empty()) return absl::OkStatus();
  response.set_last_sequence(chain.head().sequence);
  response.set_last_hash(chain.head().hash.data(), chain.head().hash.size());
  response.set_write_error(Printable(MessageOf(last_write)));
  return absl::OkStatus();
}

// On the writer's thread, so that the last page and the head agree.
absl::Status ReadAuditLog(AuditLog& log, const Call& call, const v1::ReadAuditLogRequest& request,
                          v1::ReadAuditLogResponse& response) {
  RETURN_IF_ERROR(AuthorizeAuditor(call));
  if (request.log() != v1::AUDIT_LOG_CHANGES && request.log() != v1::AUDIT_LOG_ACCESS) {
    return Error(keystore::reason::kInvalidArgument, "log must be CHANGES or ACCESS");
  }
  AuditWriter& writer = request.log() == v1::AUDIT_LOG_CHANGES ? log.changes() : log.access();
  const auto answer = std::make_shared<std::pair<absl::Status, v1::ReadAuditLogResponse>>();
  const absl::Status ran = writer.RunAfterWriting(
      [answer, token = request.page_token()](AuditChain& chain, const absl::Status& last_write) {
        answer->first = ReadAuditPage(chain, last_write, token, answer->second);
      },
      std::chrono::seconds(5));
  if (!ran.ok() || keystore::HasReason(answer->first, reason::kSystemError)) {
    return Error(reason::kAuditUnavailable,
                 "cannot read the audit log: ", (ran.ok() ? answer->first : ran).message());
  }
  response = std::move(answer->second);
  return answer->first;
}

absl::Status CheckAuditMacs(const AuditKey& key, const Call& call,
                            const v1::CheckAuditMacsRequest& request,
                            v1::CheckAuditMacsResponse& response) {
  constexpr int kMaxMacs = 4096;
  RETURN_IF_ERROR(AuthorizeAuditor(call));
  if (request.macs_size() > kMaxMacs) {
    return Error(keystore::reason::kLimitExceeded, "send at most ", kMaxMacs, " MACs at a time");
  }
  for (int i = 0; i < request.macs_size(); ++i) {
    const v1::AuditMac& given = request.macs(i);
    const std::optional<AuditTag> tag = key.Tag(core::AsBytes(given.digest()));
    if (!tag) return Error(reason::kAuditUnavailable, "the audit log's key could not be derived");
    // The verdict is the answer, and so is public.
    if (!core::EqualBytes(*tag, core::AsBytes(given.mac())).Declassify()) response.add_wrong(i);
  }
  return absl::OkStatus();
}

}  // namespace

void AddAuditService(Router& router, AuditLog& log) {
  router.Add<v1::ReadAuditLogRequest, v1::ReadAuditLogResponse>(
      absl::bind_front(ReadAuditLog, std::ref(log)), Queue::kBulk);
  router.Add<v1::CheckAuditMacsRequest, v1::CheckAuditMacsResponse>(
      absl::bind_front(CheckAuditMacs, std::cref(log.key())), Queue::kBulk);
}

}  // namespace mortise::server
