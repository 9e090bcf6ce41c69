#include "server/audit/store_watch.h"

namespace mortise::server {

AuditSealWatch::AuditSealWatch(AuditLog& log, keystore::KeyStore& store)
    : log_(log), store_(store) {
  store_.seal_state().AddListener(*this);
}

AuditSealWatch::~AuditSealWatch() { store_.seal_state().RemoveListener(*this); }

void AuditSealWatch::OnUnseal() {
  log_.key().Set(store_.DeriveSecret("audit"));
  log_.RecordInBoth(AuditEvent("Unsealed").Text("store", store_.GetStats().store_id));
}

void AuditSealWatch::OnSeal() {
  log_.RecordInBoth(AuditEvent("Sealed"));
  log_.key().Wipe();
}

keystore::Options WithAuditHooks(keystore::Options options, AuditLog& log) {
  const auto rotation = [](std::string_view outcome, std::string_view key) {
    return AuditEvent("AutomaticRotation").Text("outcome", outcome).Text("key", key);
  };
  options.before_rotation = [&log, rotation](std::string_view key) {
    return log.Announce(rotation("BEGUN", key));
  };
  options.after_rotation = [&log, rotation](std::string_view key, std::uint32_t version,
                                            std::uint32_t primary) {
    log.RecordChange(
        rotation("OK", key).Number("version", version).Number("primary_version", primary));
  };
  const auto erasure = [](std::string_view outcome, std::string_view key, std::uint32_t version) {
    AuditEvent event = AuditEvent("Erasure").Text("outcome", outcome).Text("key", key);
    if (version != 0) event.Number("version", version);
    return event;
  };
  options.before_erasure = [&log, erasure](std::string_view key, std::uint32_t version) {
    return log.Announce(erasure("BEGUN", key, version));
  };
  options.after_erasure = [&log, erasure](std::string_view key, std::uint32_t version) {
    log.RecordChange(erasure("OK", key, version));
  };
  options.after_doubtful_rotation = [&log, rotation](std::string_view key,
                                                     const absl::Status& failure) {
    log.RecordFailedChange(rotation(keystore::ReasonOf(failure), key), failure);
  };
  options.after_doubtful_erasure = [&log, erasure](std::string_view key,
                                                   const absl::Status& failure) {
    log.RecordFailedChange(erasure(keystore::ReasonOf(failure), key, 0), failure);
  };
  options.before_recovery = [&log](std::string_view who, std::string_view protector,
                                   std::string_view finding) {
    log.RecordChange(
        AuditEvent(who, "RollbackAccepted").Text("protector", protector).Text("cause", finding));
  };
  return options;
}

}  // namespace mortise::server
