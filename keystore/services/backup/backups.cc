#include "keystore/services/backup/backups.h"

#include <algorithm>
#include <chrono>

#include "keystore/base/bytes.h"
#include "keystore/base/checks.h"
#include "keystore/base/reasons.h"
#include "keystore/custody/custody.h"
#include "keystore/custody/passphrase.h"
#include "keystore/custody/recipients.h"
#include "keystore/records/identity.h"
#include "keystore/services/backup/export.h"

namespace mortise::keystore {
namespace {

// Beyond this, a new backup drops one of the caller that has most, so that no caller can crowd out
// another. It is the one that was read longest ago, whose client has probably gone.
constexpr std::size_t kMaxBackupSessions = 4;
constexpr auto kBackupIdleLimit = std::chrono::minutes(5);

absl::StatusOr<Recipients> NamedRecipients(const Options& options) {
  if (options.backup_recipients.empty()) {
    return Error(reason::kNoRecipients,
                 "the daemon's config names no backup.recipients: set that and restart it, ",
                 "or back up to a passphrase or a public key of your own");
  }
  return ReadNamedRecipients(options.backup_recipients);
}

// Chooses a backup's file key, and writes into its header who gets that back.
class FileKeyChooser {
 public:
  FileKeyChooser(const Caller& caller, Custody& custody, stored::BackupHeader& header)
      : caller_(caller), custody_(custody), header_(header) {}

  absl::StatusOr<SecretBytes> Choose(const v1::BeginBackupRequest& request, const Options& options,
                                     const RootKeys& keys, v1::BeginBackupResponse& response) {
    SecretBytes file_key = RandomSecret(kFileKeyBytes);
    if (request.has_passphrase()) {
      RETURN_IF_ERROR(AuthorizeOwnChoice());
      const Passphrase passphrase(request.passphrase());
      RETURN_IF_ERROR(passphrase.Choose(*header_.mutable_passphrase()));
      ASSIGN_OR_RETURN(file_key, passphrase.Stretch(header_.passphrase()));
    } else if (request.has_new_quorum()) {
      RETURN_IF_ERROR(AuthorizeOwnChoice());
      ASSIGN_OR_RETURN(const Quorum quorum,
                       Quorum::Deal(keys, request.new_quorum(), /*takes_backups=*/false,
                                    *response.mutable_shares()));
      AddQuorum(quorum.record(), file_key, header_);
    } else if (request.has_quorum()) {
      ASSIGN_OR_RETURN(const stored::Quorum quorum, custody_.QuorumNamed(request.quorum()));
      if (!quorum.takes_backups()) RETURN_IF_ERROR(AuthorizeOnStore(caller_, Right::kBackupToAny));
      AddQuorum(quorum, file_key, header_);
    } else {
      ASSIGN_OR_RETURN(const Recipients recipients, RecipientsFor(request, options));
      RETURN_IF_ERROR(AddRecipients(recipients, file_key, header_));
    }
    if (own_choice_) RETURN_IF_ERROR(custody_.RequireApproval(caller_, v1::APPROVED_ACTION_BACKUP));
    return file_key;
  }

 private:
  // Whoever chooses the recipient can read every key in the backup, exportable or not.
  absl::Status AuthorizeOwnChoice() {
    own_choice_ = true;
    return AuthorizeOnStore(caller_, Right::kBackupToAny);
  }

  absl::StatusOr<Recipients> RecipientsFor(const v1::BeginBackupRequest& request,
                                           const Options& options) {
    if (!request.has_recipients()) return NamedRecipients(options);
    ASSIGN_OR_RETURN(Recipients wanted, ParseRecipients(request.recipients()));
    const absl::StatusOr<Recipients> named = NamedRecipients(options);
    if (!named.ok() || !IncludesAll(*named, wanted)) RETURN_IF_ERROR(AuthorizeOwnChoice());
    return wanted;
  }

  const Caller& caller_;
  Custody& custody_;
  stored::BackupHeader& header_;
  bool own_choice_ = false;
};

absl::Status AuthorizeSomeBackup(const Caller& caller) {
  if (caller.May(Right::kBackupToAny, "")) return absl::OkStatus();
  return AuthorizeOnStore(caller, Right::kBackup);
}

}  // namespace

struct Backups::Session {
  using Clock = std::chrono::steady_clock;

  std::string owner;
  Clock::time_point last_use = Clock::now();  // Guarded by Backups::mutex_.

  std::mutex mutex;                      // For the rest.
  std::unique_ptr<BackupExport> source;  // Null after the last piece, or a failure.
  std::uint64_t next_piece = 0;
  absl::StatusOr<v1::ReadBackupResponse> latest;
};

Backups::Backups(Keyring& keyring, Custody& custody) : keyring_(keyring), custody_(custody) {
  keyring_.seal_state().AddListener(*this);
}

Backups::~Backups() { keyring_.seal_state().RemoveListener(*this); }

absl::Status Backups::BeginBackup(Caller& caller, const v1::BeginBackupRequest& request,
                                  v1::BeginBackupResponse& response) {
  RETURN_IF_ERROR(AuthorizeSomeBackup(caller));
  const std::shared_ptr<const RootKeys> keys = keyring_.records().root_keys();
  if (keys == nullptr) return SealedError();
  stored::BackupHeader header;
  ASSIGN_OR_RETURN(const SecretBytes file_key,
                   FileKeyChooser(caller, custody_, header)
                       .Choose(request, keyring_.options(), *keys, response));
  header.set_store_id(std::string(core::AsText(keys->current.store_id())));
  header.set_identity(IdentityOf(*keys));
  header.set_create_time(absl::ToUnixSeconds(keyring_.Now()));
  RETURN_IF_ERROR(caller.CheckWaiting());

  const auto session = std::make_shared<Session>();
  session->owner = caller.Name();
  session->source = std::make_unique<BackupExport>(keyring_, header, file_key);
  Stats stats;
  keyring_.records().AddStats(stats);
  response.set_backup_id(std::string(core::AsText(NewUid())));
  response.set_store_id(stats.store_id);
  response.set_fingerprint(FingerprintOf(header.identity()));
  response.set_keys(stats.keys);

  Sessions dropped;
  const std::lock_guard lock(mutex_);
  if (sessions_.size() >= kMaxBackupSessions) {
    std::map<std::string_view, int> held = {{session->owner, 1}};
    for (const auto& [id, other] : sessions_) ++held[other->owner];
    const auto goes_first = [&](const auto& a, const auto& b) {
      return std::pair(-held[a.second->owner], a.second->last_use) <
             std::pair(-held[b.second->owner], b.second->last_use);
    };
    dropped.insert(
        sessions_.extract(std::min_element(sessions_.begin(), sessions_.end(), goes_first)));
  }
  sessions_.emplace(response.backup_id(), session);
  return absl::OkStatus();
}

absl::Status Backups::ReadBackup(Caller& caller, const v1::ReadBackupRequest& request,
                                 v1::ReadBackupResponse& response) {
  RETURN_IF_ERROR(AuthorizeSomeBackup(caller));
  const std::shared_ptr<Session> session = Find(caller, request.backup_id());
  if (session == nullptr) {
    return Error(reason::kBackupNotFound, "this backup has been dropped, by a restart, a seal, ",
                 "newer backups or five idle minutes: begin it again");
  }
  const std::lock_guard lock(session->mutex);
  if (request.piece() == session->next_piece && session->source != nullptr) {
    session->latest = session->source->NextPiece();
    ++session->next_piece;
    const bool finished = session->latest.ok() && session->latest->last();
    if (finished || !session->latest.ok()) session->source.reset();
    if (finished) {
      last_finished_ = absl::ToUnixSeconds(keyring_.Now());
      keyring_.Log(LogLevel::kInfo, caller.Name(), " took a backup of ",
                   session->latest->keys_saved(), " keys");
    }
  } else if (session->next_piece == 0 || request.piece() != session->next_piece - 1) {
    return Error(reason::kInvalidArgument, "piece ", request.piece(),
                 " is out of turn: read them in order from 0, up to the last");
  }
  ASSIGN_OR_RETURN(response, session->latest);
  return absl::OkStatus();
}

std::shared_ptr<Backups::Session> Backups::Find(const Caller& caller, const std::string& id) {
  const std::lock_guard lock(mutex_);
  const auto found = sessions_.find(id);
  if (found == sessions_.end() || found->second->owner != caller.Name()) return nullptr;
  found->second->last_use = Session::Clock::now();
  return found->second;
}

void Backups::DropIdle() {
  uploads_.DropIdleFor(kBackupIdleLimit);
  Sessions dropped;
  const std::lock_guard lock(mutex_);
  for (auto next = sessions_.begin(); next != sessions_.end();) {
    const auto session = next++;
    if (Session::Clock::now() - session->second->last_use < kBackupIdleLimit) continue;
    dropped.insert(sessions_.extract(session));
  }
}

void Backups::OnSeal() {
  uploads_.DropIdleFor({});
  Sessions dropped;
  const std::lock_guard lock(mutex_);
  dropped.swap(sessions_);
}

}  // namespace mortise::keystore
